import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { audit } from "../support/audit.ts";
import { describeInBrowser, PHONE } from "../support/browser.ts";
import {
  decide,
  firstOption,
  launchPlan,
  must,
  progress,
  raise,
  stageMorning,
  storage,
  stripeKey,
  stuck,
} from "../support/scene.ts";
import { button, cardOf, openCard, sharedWeb, textOf, unfold } from "../support/web.ts";

const MARKUP = '"><img src=/leak onerror=alert(1)><hx-partial hx-get=/leak hx-trigger=load>';
const MARKDOWN = "[a](javascript:alert(1)) ![b](/leak) <script>alert(1)</script>";
const AWKWARD = `${MARKUP} ${MARKDOWN} שלום עולם مرحبا ${"W".repeat(90)}`;

describeInBrowser("every page", () => {
  const web = sharedWeb({ flags: ["--ask-rate", "0"] });
  async function faultsAt(path, page = web.page) {
    await page.goto(new URL(path, web.server.url).href);
    return (await audit(page)).map((fault) => `${path}: ${fault}`);
  }

  it("passes the audit before anyone is signed in, and the setup link fills in its token", async () => {
    const page = await web.browser.newPage(PHONE);
    for (const path of [
      "/sign-in",
      await web.server.owner.signInUrl(),
      "/nowhere",
      `/setup#${web.server.setupToken}`,
    ])
      expect(await faultsAt(path, page)).toEqual([]);
    expect(page.url()).toBe(`${web.server.url}/setup`);
    await button(page, "Continue").tap();
    await page.getByText("Connect your first agent").waitFor();
    expect(await audit(page)).toEqual([]);
  });

  it("passes the audit with every kind of card", async () => {
    const { builder, session, approval, rejected } = await stageMorning(web.server);
    const held = await raise(await web.server.addAgent("watched", { review: "answers" }), storage);
    await decide(web.server.owner, held, firstOption);
    const plan = await raise(builder, launchPlan);
    for (const body of [{ ...stuck, task: "INV-1" }, stripeKey, progress]) await raise(builder, body);
    await web.page.goto(web.server.url);
    await expect.poll(() => web.page.locator(".card").count()).toBe(8);
    expect(await audit(web.page)).toEqual([]);
    for (const id of await web.page.locator(".card").evaluateAll((cards) => cards.map((card) => card.id)))
      await openCard(web.page, { id });
    for (const _ of [1, 2, 3]) await button(cardOf(web.page, plan), "Next").tap();
    await unfold(cardOf(web.page, approval), "Edit");
    expect(await audit(web.page)).toEqual([]);
    for (const path of [rejected.url, session.url, "/runs", "/tasks", "/tasks/SHOP-142"])
      expect(await faultsAt(path)).toEqual([]);
  });

  it("keeps hostile, unbroken and right-to-left text inert and within the screen", async () => {
    const text = AWKWARD;
    const member = await web.server.addMember(MARKUP);
    const agent = await web.server.addAgent(MARKUP, { responders: [member.id] });
    const page = await web.pageFor(member);
    const strays = [];
    page.on("dialog", (dialog) => strays.push(dialog.message()));
    page.on("request", (request) => request.url().endsWith("/leak") && strays.push(request.url()));

    const taskPath = `/tasks/${encodeURIComponent(text)}`;
    const context = `# ${text}\n\n| ${text} | b |\n|-|-|\n| c | d |\n\n${"> - ".repeat(12)}deep\n\n\`\`\`\n${text}\n\`\`\``;
    await must(agent, "PUT", `/v1${taskPath}`, { title: text, description: context });
    const session = await must(agent, "POST", "/v1/sessions", {
      name: text,
      title: text,
      task: text,
      stage: text,
      branch: text,
    });
    const question = { header: MARKUP, question: text, options: [{ label: text, description: text }, "b"] };
    const ask = (body) => raise(agent, { session: text, context, ...body });
    await decide(member, await ask({ questions: [question] }), {
      action: "answer",
      answers: { q1: { text } },
      comment: text,
    });
    await must(member, "POST", `/v1/sessions/${session.id}/messages`, { text });
    await must(member, "POST", `/v1${taskPath}/comments`, { text });
    const open = await ask({ questions: [question] });
    await ask({
      kind: "approval",
      tool: { name: text, arguments: { command: text, [text]: text, old_string: text, new_string: "" } },
    });
    await ask({ kind: "note", text });
    await ask({ kind: "secret", name: "W".repeat(90), needs: text });
    await ask({
      kind: "assist",
      session: "stuck",
      task: text,
      tried: [{ command: text, exitCode: 1, output: text }],
      needs: text,
      unblocks: text,
    });

    // These reached the open inbox as live updates, and the pages after it are loaded whole.
    await expect.poll(() => page.locator(".card").count()).toBe(5);
    await page.locator(".ask-row > details").evaluateAll((rows) => {
      for (const row of rows) row.open = false;
    });
    await unfold(page, "Filter");
    expect(await audit(page)).toEqual([]);
    await page.locator(".ask-row > details").evaluateAll((rows) => {
      for (const row of rows) row.open = true;
    });
    for (const path of [null, open.url, session.url, "/tasks", taskPath]) {
      expect(path ? await faultsAt(path, page) : await audit(page)).toEqual([]);
      expect(await page.locator("main").innerText()).toContain(MARKUP);
      expect(
        await page
          .locator("main")
          .locator('img, script, hx-partial, [hx-get], [onerror], [href^="javascript"]')
          .count(),
      ).toBe(0);
    }
    expect(strays).toEqual([]);
  });

  it("loads an inbox of 1,000 open asks in under 60 KB, all from its own server, and can work through it", async () => {
    const ask = (index) =>
      raise(web.agent, {
        ...storage,
        context: randomBytes(400).toString("hex"),
        session: `bulk-${index % 12}`,
      });
    for (let from = 0; from < 1000; from += 50)
      await Promise.all(Array.from({ length: 50 }, (_, index) => ask(from + index)));
    await web.page.goto(web.server.url);
    await expect
      .poll(async () => Number(await web.page.locator("#count").getAttribute("data-count")))
      .toBeGreaterThanOrEqual(1000);

    // Without the service worker, the page's own timings count every byte.
    const cold = { ...PHONE, storageState: await web.page.context().storageState(), serviceWorkers: "block" };
    const page = await web.browser.newPage(cold);
    await page.goto(web.server.url);
    const loaded = () =>
      page.evaluate(() =>
        performance
          .getEntries()
          .filter((entry) => "transferSize" in entry)
          .map((entry) => entry.toJSON()),
      );
    await expect
      .poll(async () => (await loaded()).some(({ initiatorType }) => initiatorType === "fetch"))
      .toBe(true);
    const entries = await loaded();
    expect(entries.filter(({ name }) => !name.startsWith(web.server.url))).toEqual([]);
    let bytes = entries.reduce((sum, { transferSize }) => sum + transferSize, 0);
    for (const path of ["/sw.js", "/manifest.webmanifest"])
      bytes += (await (await fetch(web.server.url + path)).text()).length;
    console.log(`First load: ${bytes} bytes`);
    expect(bytes).toBeLessThan(60_000);

    const firstPage = await page.locator(".card").evaluateAll((cards) => cards.map(({ id }) => id));
    await page.getByRole("link", { name: "Next page" }).tap();
    await page.waitForURL("**/?from=20");
    const id = await page.locator(".card").first().getAttribute("id");
    expect([firstPage.length, firstPage.includes(id)]).toEqual([20, false]);
    await (await openCard(page, { id })).getByLabel("SQLite").tap();
    await button(cardOf(page, { id }), "Submit answer").tap();
    await textOf(cardOf(page, { id })).toContain("Ada answered");
  });
});
