import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchBrowser, PHONE, signedInPage } from "./browser.ts";
import { must } from "./scene.ts";
import { startServer } from "./server.ts";

/** One server, one browser and Ada's phone for a group of tests. A script error or a policy breach fails the test. */
export function sharedWeb(serverOptions) {
  const errors = [];
  const web = {
    async pageFor(member, options = PHONE) {
      const page = await signedInPage(web.browser, member, options);
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && errors.push(line.text()));
      return page;
    },
    /** A plain member who answers for one new agent, and so has an inbox that no other test touches. */
    async freshInbox(options) {
      const member = await web.server.addMember("Ben");
      const agent = await web.server.addAgent("builder", { responders: [member.id] });
      return { member, agent, page: await web.pageFor(member, options) };
    },
    /** Opens an ask's own page, and gives its card. */
    async open(ask, page = web.page) {
      await page.goto(ask.url);
      return cardOf(page, ask);
    },
    read: (ask) => must(web.server, "GET", `/v1/asks/${ask.id}`),
    outcomeOf: async (ask) => (await must(web.server, "GET", `/v1/asks/${ask.id}?wait=30`)).outcome,
  };
  beforeAll(async () => {
    [web.server, web.browser] = await Promise.all([startServer(serverOptions), launchBrowser()]);
    web.agent = await web.server.addAgent();
    web.page = await web.pageFor(web.server.owner);
  });
  afterEach(async () => {
    for (const context of web.browser.contexts()) if (context !== web.page.context()) await context.close();
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(() => web.browser?.close());
  return web;
}

export const cardOf = (page, ask) => page.locator(`#${ask.id}`);
export const rowOf = (page, ask) => page.locator(`#row-${ask.id}`);

/** An ask's card in the inbox, where its row may be folded. */
export async function openCard(page, ask) {
  const folds = rowOf(page, ask).locator("> details");
  if (!(await folds.evaluate(({ open }) => open))) await folds.locator("> summary").click();
  return cardOf(page, ask);
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const unfold = (within, name) => within.locator("summary").getByText(name).click();
export const textOf = (locator) => expect.poll(() => locator.innerText());
