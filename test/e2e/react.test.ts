import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { Problem } from "../../src/contract/errors.ts";
import { refund } from "../rules/fixtures/refund.ts";
import { audit } from "../support/audit.ts";
import { describeInBrowser, launchBrowser, PHONE } from "../support/browser.ts";
import { must } from "../support/scene.ts";
import { startProcess, startServer } from "../support/server.ts";
import { startSupportApp } from "../support/support-app.ts";
import { button, cardOf, textOf, unfold } from "../support/web.ts";
import { startSite } from "./react/site.ts";

it("holdpoint/react is at most 20 KB, minified and gzipped with its styles, and imports only React", async () => {
  const { outputFiles } = await build({
    entryPoints: ["holdpoint/react", "holdpoint/react/styles.css"],
    external: ["react"],
    outdir: "out",
    ...{ bundle: true, minify: true, format: "esm", charset: "utf8", write: false },
  });
  const bytes = outputFiles.reduce((sum, { contents }) => sum + gzipSync(contents, { level: 9 }).length, 0);
  expect(outputFiles).toHaveLength(2);
  expect(bytes).toBeLessThanOrEqual(20_000);
  expect(new Set(readFileSync("dist/react/index.js", "utf8").match(/(?<=from ")[^"]+(?=";$)/gm))).toEqual(
    new Set(["react"]),
  );
});

const stuck = {
  kind: "assist",
  needs: "Access to the registry",
  unblocks: "The release",
  tried: [{ command: "npm publish", exitCode: 1, output: "E403" }],
};
const secret = { kind: "secret", name: "NPM_TOKEN", needs: "To publish" };
const survey = {
  allowSkip: true,
  questions: [
    { id: "db", question: "Which database?", options: [{ label: "Postgres", recommended: true }, "SQLite"] },
    { id: "regions", question: "Which regions?", type: "multi", options: ["EU", "US"] },
    { id: "why", question: "Why?" },
  ],
};

describeInBrowser("holdpoint/react", () => {
  let server;
  let browser;
  let context;
  let site;
  let ben;
  let agent;
  let runs = 0;
  const complaints = [];

  beforeAll(async () => {
    [server, browser, site] = await Promise.all([startServer(), launchBrowser(), startSite()]);
    // One for all, since each page has its own sessionStorage. It is in another place than the server.
    context = await browser.newContext({
      ...PHONE,
      deviceScaleFactor: 1,
      timezoneId: "Asia/Tokyo",
      locale: "ja",
    });
    ben = await server.addMember("Ben");
    await ben.turnUndoOff();
    agent = await server.addAgent("builder", { responders: [ben.id] });
    await must(server, "PATCH", "/v1/settings", { embedOrigins: [site.origin] });
  });

  afterEach(async () => {
    await Promise.all(context.pages().map((page) => page.close()));
    expect(complaints.splice(0)).toEqual([]);
  });

  afterAll(() => Promise.all([browser?.close(), site?.close()]));

  /** A script's error, or a warning from React, fails the test. */
  async function newPage() {
    const page = await context.newPage();
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (line) => {
      if (/error|warning/.test(line.type()) && !/Failed to load resource/.test(line.text()))
        complaints.push(line.text());
    });
    return page;
  }

  /** A new session with these asks, and the address of a page that the server renders with an embed link. */
  async function session(inputs, { member = ben, by = agent, ...props } = {}) {
    const name = `run-${++runs}`;
    const ask = (input) => must(by, "POST", "/v1/asks", { session: name, task: name, ...input });
    // A lease keeps the session running after an assist.
    await must(by, "POST", "/v1/sessions", { name, task: inputs[0].task ?? name, leaseSeconds: 600 });
    const asks = [];
    for (const input of inputs) asks.push(await ask(input));
    const { id } = asks[0].session;
    const links = [];
    async function newToken() {
      links.push(await must(server, "POST", `/v1/sessions/${id}/embed-links`, { memberId: member.id }));
      return links.at(-1).token;
    }
    const holder = { request: server.requestAs(await newToken()) };
    const cards = await must(holder, "GET", "/v1/cards");
    const timeline = await must(holder, "GET", `/v1/sessions/${id}/events`);
    return { asks, ask, links, url: site.add({ url: server.url, cards, timeline, ...props }, newToken) };
  }

  async function open(inputs, options) {
    const [made, page] = await Promise.all([session(inputs, options), newPage()]);
    await page.goto(made.url);
    return { ...made, page, cards: made.asks.map((ask) => cardOf(page, ask)) };
  }

  const outcomeOf = async ({ id }) => (await must(server, "GET", `/v1/asks/${id}?wait=30`)).outcome;
  const statusOf = async ({ id }) => (await must(server, "GET", `/v1/asks/${id}`)).status;
  const storageOf = (page) =>
    page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));
  const unfoldAll = (page) =>
    page.locator("details").evaluateAll((folds) => folds.map((fold) => fold.toggleAttribute("open", true)));

  it("renders every kind on a server, hydrates in another time and place, and settles each", async () => {
    const { asks, url } = await session([
      { ...survey, expiresIn: 600 },
      { kind: "approval", ...refund },
      secret,
      { kind: "note", text: "Deployed **v2**" },
      stuck,
    ]);
    const html = await (await fetch(url)).text();
    for (const text of ["Which database?", "4200", "npm publish", "NPM_TOKEN", "Deployed", "asked for help"])
      expect(html.slice(0, html.indexOf("<script>"))).toContain(text);

    const page = await newPage();
    await page.addInitScript(() => {
      const { now } = Date;
      Date.now = () => now() + 86_400_000;
    });
    await page.goto(url);
    const [question, call, provide, note, assist] = asks.map((ask) => cardOf(page, ask));
    await question.getByLabel("Postgres").check();
    await textOf(question).toMatch(/Expires in [5-9]\smin/);
    await unfoldAll(page);
    expect(await audit(page)).toEqual([]);

    await button(question, "Next").click();
    for (const label of ["EU", "Other"]) await question.getByLabel(label, { exact: true }).check();
    await question.getByLabel("Your answer").fill("Mars");
    await button(question, "Next").click();
    await button(question, "Next").click();
    await button(question, "Submit answers").click();
    await question.getByText("Question 3 still needs an answer.").waitFor();
    await button(question, "Edit question 3").click();
    await question.getByLabel("Skip this question").check();
    await button(question, "Next").click();
    await button(question, "Submit answers").click();
    expect((await outcomeOf(asks[0])).answers).toMatchObject({
      db: { labels: ["Postgres"] },
      regions: { labels: ["EU"], text: "Mars" },
      why: { skipped: true },
    });

    await call.getByLabel("amount.currency").selectOption("USD");
    for (const [cents, refusal] of [
      ["4,2", "amount.cents: Must be a number."],
      ["9007199254740993", "too large or too precise"],
      ["9000", "5000"],
    ]) {
      await call.getByLabel("amount.cents").fill(cents);
      await button(call, "Approve edited call").click();
      await textOf(call.getByRole("alert")).toContain(refusal);
    }
    await call.getByLabel("amount.cents").fill("2100");
    await button(call, "Approve edited call").click();
    const amount = { cents: 2100, currency: "USD", rounded: false };
    expect((await outcomeOf(asks[1])).arguments).toEqual({ ...refund.tool.arguments, amount });

    await assist.getByLabel("Your answer").fill("Granted");
    await button(assist, "Submit answer").click();
    expect((await outcomeOf(asks[4])).text).toBe("Granted");

    await provide.getByLabel("All of its lines").fill("first line\nsecond line");
    expect((await storageOf(page)) + (await page.content())).not.toMatch(/second.line/);
    await button(provide, "Provide secret").click();
    await outcomeOf(asks[2]);
    const released = await must(agent, "POST", `/v1/asks/${asks[2].id}/release`, {
      sessionId: asks[2].session.id,
    });
    expect(released.value).toBe("first line\nsecond line");

    await button(note, "Acknowledge").click();
    await page.getByRole("list", { name: "Timeline" }).getByText("Ben acknowledged").waitFor();
    expect(await storageOf(page)).toBe("[{},{}]");
    expect(await audit(page)).toEqual([]);
  });

  it("keeps a draft through live updates, a remount and a reload, and shows it if it comes too late", async () => {
    const { page, cards, asks, ask } = await open([{ question: "Which region?" }, secret]);
    const [box, password] = [cards[0].getByLabel("Your answer"), cards[1].getByLabel("Secret value")];
    await password.fill("hunter2-hunter2");
    await box.fill("Frankfurt");
    await cardOf(page, await ask({ question: "And the cache?" })).waitFor();
    await page.keyboard.type(", please");
    expect(await password.inputValue()).toBe("hunter2-hunter2");
    expect((await storageOf(page)) + (await page.content())).not.toContain("hunter2");

    await page.evaluate(() => window.changeProps({ shown: false }));
    await cards[0].waitFor({ state: "detached" });
    await page.evaluate(() => window.changeProps({ shown: true }));
    expect([await box.inputValue(), await password.inputValue()]).toEqual(["Frankfurt, please", ""]);
    await page.reload();
    await expect.poll(() => box.inputValue()).toBe("Frankfurt, please");

    await must(server, "POST", `/v1/asks/${asks[0].id}/answer`, {
      action: "answer",
      answers: { q1: { text: "Paris" } },
    });
    await textOf(cards[0]).toMatch(/Paris.*Ada answered.*was not sent\s+Frankfurt, please/s);
  });

  it("shows votes as they come, Undo and Take back while they are allowed, and how the call went", async () => {
    const cy = await server.addMember("Cy");
    await must(server, "PATCH", `/v1/members/${cy.id}`, { undoSeconds: 30 });
    const by = await server.addAgent("payer", { responders: [ben.id, cy.id] });
    const call = { kind: "approval", tool: refund.tool };
    const { page, cards, asks, ask } = await open(
      [{ ...call, route: { to: [ben.id, cy.id], quorum: 2 } }, call],
      {
        member: cy,
        by,
      },
    );
    await must(ben, "POST", `/v1/asks/${asks[0].id}/answer`, { action: "approve", comment: "Checked" });
    await textOf(cards[0]).toMatch(/Ben approved. 1 more approval is needed.*Checked/s);

    await cards[0].getByLabel("Reason or comment").fill("Too much");
    await button(cards[0], "Reject").click();
    await button(cards[0], "Undo").click();
    await cards[0].getByText("Undone.").waitFor();
    expect(await cards[0].getByLabel("Reason or comment").inputValue()).toBe("Too much");
    expect(await statusOf(asks[0])).toBe("pending");
    await must(ben, "POST", `/v1/asks/${asks[0].id}/answer`, { action: "reject" });
    await textOf(cards[0]).toContain("Ben rejected");
    expect(await cards[0].getByRole("alert").count()).toBe(0);

    await must(ben, "POST", `/v1/asks/${asks[1].id}/answer`, { action: "approve" });
    await button(cards[1], "Take back").click();
    await textOf(cards[1]).toContain("the approval was revoked");

    const failing = await ask(call);
    const { outcome } = await must(ben, "POST", `/v1/asks/${failing.id}/answer`, { action: "approve" });
    await must(by, "POST", `/v1/asks/${failing.id}/consumed`, { digest: outcome.digest, claim: "one" });
    await must(by, "POST", `/v1/asks/${failing.id}/result`, {
      claim: "one",
      ok: false,
      summary: "Card <b>declined",
    });
    await textOf(cardOf(page, failing)).toMatch(/the call failed\.\s+Card <b>declined/);
    expect(await button(cardOf(page, failing), "Take back").count()).toBe(0);
  });

  it("asks back, instructs and calls off", async () => {
    const call = { kind: "approval", tool: { name: "Bash", arguments: { command: "npm test" } } };
    const { cards, asks } = await open([call, call, call]);
    for (const [index, opener, label, send, said] of [
      [0, "Ask back", "What do you want to know", "Ask the agent", { askedBack: true, message: "Words" }],
      [
        1,
        "Instruct instead",
        "A different instruction",
        "Send instruction",
        { reason: "steered", message: "Words" },
      ],
      [2, "Call off", "Tell the agent why", "Call it off", { reason: "by_member", comment: "Words" }],
    ]) {
      await unfold(cards[index], opener);
      await cards[index].getByLabel(label).fill("Words");
      await button(cards[index], send).click();
      expect(await outcomeOf(asks[index])).toMatchObject(said);
    }
  });

  it("ignores a tap on a button that has just moved under it", async () => {
    const call = { kind: "approval", tool: { name: "deploy", arguments: {} } };
    const { page, cards, asks } = await open([{ question: "First?" }, call], { guarded: true });
    const approve = button(cards[1], "Approve");
    const sent = [];
    page.on("request", (request) => request.method() === "POST" && sent.push(request.url()));
    // Stopped, so that a slow machine cannot outlast the guard.
    async function tapOnceMoved(move) {
      await approve.click({ trial: true });
      await page.evaluate(() => {
        const stopped = performance.now();
        performance.now = () => stopped;
      });
      await move();
      await cards[1].locator("button[data-guarded]", { hasText: "Approve" }).waitFor();
      const { x, y } = await approve.boundingBox();
      await page.touchscreen.tap(x + 20, y + 20);
      await page.evaluate(() => delete performance.now);
    }
    await page.setViewportSize({ width: 360, height: 1600 });
    await tapOnceMoved(() => must(agent, "POST", `/v1/asks/${asks[0].id}/cancel`));
    await tapOnceMoved(() =>
      page.locator("h1").evaluate(({ style }) => style.setProperty("height", "200px")),
    );
    await cards[1].getByLabel("Reason or comment").press("Enter");
    await button(cards[1], "Reject").click();
    expect(await outcomeOf(asks[1])).toMatchObject({ by: { name: "Ben" } });
    expect([await statusOf(asks[1]), sent.length]).toEqual(["rejected", 1]);
  });

  it("keeps an agent's text as text, and shows what is invisible in a call", async () => {
    const markup = '<img src="x" onerror="alert(1)">';
    const context = `${markup} [bad](javascript:alert(1)) [good](https://example.com/a)\n\`\`\`\n${markup}\n\`\`\``;
    const { page, cards } = await open([
      { question: markup, options: [markup, "No"], context },

      { kind: "approval", tool: { name: "Bash", arguments: { command: "ls\u202e -l", [markup]: [markup] } } },
      {
        kind: "note",
        text: "# Delete `src/**/*.ts`\n```rm -r old``` runs first\n```sh\nls\n``` and then push",
      },
    ]);
    expect((await cards[0].innerText()).split(markup)).toHaveLength(5);
    await textOf(cards[1]).toMatch(/holds invisible characters.*lsU\+202E -l/s);
    await textOf(cards[2]).toMatch(/Delete src\/\*\*\/\*\.ts.*rm -r old.*runs first\s+ls\s+and then push/s);
    expect(await page.locator("#root img").count()).toBe(0);
    expect(await page.locator("#root a").evaluateAll((links) => links.map(({ href }) => href))).toEqual([
      "https://example.com/a",
    ]);
  });

  it("has no word that a translation cannot replace", async () => {
    const [member, lead] = [await server.addMember("Бен"), await server.addMember("Лида")];
    const by = await server.addAgent("агент", { responders: [member.id, lead.id] });
    const properties = { я: { type: "number" }, да: { type: "boolean" } };
    const tool = { name: "ы", title: "ы", arguments: { я: 1, ю: "\u200b" }, schema: { properties } };
    const call = { kind: "approval", tool, allowRemember: false };
    const options = [{ label: "да", recommended: true }, "нет"];
    const inputs = [
      {
        questions: [{ question: "что?", type: "multi", options }, { question: "как?" }],
        allowSkip: true,
        expiresIn: 900,
      },
      { ...call, allowEdit: true, workplace: { branch: "ы" }, conversation: { lastPrompt: "ы" } },
      { ...call, tool: { name: "ы", arguments: {} }, route: { to: [member.id, lead.id], quorum: 2 } },
      { kind: "assist", needs: "ы", unblocks: "ы", tried: [{ command: "ы", exitCode: 1, output: "ы" }] },
      { kind: "secret", name: "NPM_TOKEN", needs: "ы" },
      { kind: "note", text: "ы" },
    ];
    const { page, cards, asks } = await open(
      inputs.map((input) => ({ ...input, task: "задача" })),
      { member, by, pseudo: true },
    );
    async function latinWords() {
      await unfoldAll(page);
      const shown = await page.locator("#root").evaluate((root) => {
        const named = [...root.querySelectorAll("[aria-label], [placeholder], [title]")];
        return [
          root.textContent,
          ...named.flatMap(({ ariaLabel, placeholder, title }) => [ariaLabel, placeholder, title]),
        ].join(" ");
      });
      expect(shown).toContain("λλλ");
      return shown.replace(/NPM_TOKEN|U\+200B|\\u200B/g, "").match(/[a-z]+/gi) ?? [];
    }
    const primary = (card) => card.locator(".hp-actions [data-tone=primary]");
    expect(await latinWords()).toEqual([]);

    for (const _press of ["next", "next", "submit"]) await primary(cards[0]).click();
    await cards[1].locator("textarea").first().fill("ы");
    await primary(cards[1]).click();
    for (const card of cards.slice(0, 2)) await card.getByRole("alert").waitFor();
    expect(await latinWords()).toEqual([]);

    for (const who of [member, lead])
      await must(who, "POST", `/v1/asks/${asks[2].id}/answer`, { action: "approve", comment: "ы" });
    await must(member, "POST", `/v1/sessions/${asks[0].session.id}/messages`, { text: "ы" });
    await must(member, "POST", `/v1/sessions/${asks[0].session.id}/end`, { reason: "cancelled" });
    const { items } = await must(member, "GET", `/v1/sessions/${asks[0].session.id}/events`);
    await expect.poll(() => page.locator(".hp-timeline li").count()).toBe(items.length);
    expect(await latinWords()).toEqual([]);
  });

  it("takes a theme from CSS variables, and replacements for its parts", async () => {
    const { page, cards, asks } = await open(
      [
        { question: "Ship?", context: "quiet" },
        { kind: "note", text: "Done" },
      ],
      { own: true },
    );
    await page.addStyleTag({ content: "main { --hp-accent: rgb(1, 2, 3) }" });
    const submit = cards[0].locator("[data-own=button]", { hasText: "Submit answer" });
    expect(await submit.evaluate((element) => getComputedStyle(element).backgroundColor)).toBe(
      "rgb(1, 2, 3)",
    );
    expect(await cards[0].locator("[data-own=markdown]").innerText()).toBe("QUIET");
    await button(page, "Dismiss: Done").click();
    await outcomeOf(asks[1]);
    await page.locator('output[data-pending="1"]').waitFor({ state: "attached" });
  });

  it("renews a token that has stopped, and sends an answer again under the same key", async () => {
    const { page, cards, asks, links } = await open([{ question: "Which region?" }]);
    await cards[0].getByLabel("Your answer").fill("Frankfurt");
    await expect.poll(() => links.length).toBe(2);
    await must(ben, "DELETE", `/v1/me/credentials/${links[1].id}`);
    const keys = [];
    await page.route("**/answer", (route) => {
      keys.push(route.request().headers()["idempotency-key"]);
      return keys.length === 1 ? route.abort() : route.continue();
    });
    await button(cards[0], "Submit answer").click();
    await textOf(cards[0].getByRole("alert")).toContain("cannot be reached");
    await button(cards[0], "Submit answer").click();
    expect((await outcomeOf(asks[0])).answers.q1.text).toBe("Frankfurt");
    expect([new Set(keys).size, links.length]).toEqual([1, 3]);
  });

  it("decides once when a reply is lost, and then says only what is still true", async () => {
    const call = { kind: "approval", tool: { name: "deploy", arguments: {} } };
    const [{ asks, url }, page] = await Promise.all([session([call, call]), newPage()]);
    const cards = asks.map((ask) => cardOf(page, ask));
    const { promise: reconnected, resolve: reconnect } = Promise.withResolvers();
    await page.route("**/v1/cards?*", (route) => reconnected.then(() => route.continue()));
    let repliesToLose = 2;
    await page.route("**/answer", async (route) => {
      const response = await route.fetch();
      await (repliesToLose-- > 0 ? route.abort() : route.fulfill({ response }));
    });
    await page.goto(url);
    for (const card of cards) {
      await button(card, "Approve").click();
      await textOf(card.getByRole("alert")).toContain("cannot be reached");
    }
    await button(cards[1], "Reject").click();
    await textOf(cards[1].getByRole("alert")).toContain("Already answered, by you");
    reconnect();
    for (const card of cards) await textOf(card).toContain("Ben approved");
    expect(await page.getByRole("alert").allInnerTexts()).toEqual([
      "Already answered, by you. This second reply was not sent.",
    ]);
  });

  it("shows nothing of one reader once it has another's token, or another server", async () => {
    const [first, second] = [
      await session([{ question: "First's?" }]),
      await session([{ question: "Second's?" }]),
    ];
    const page = await newPage();
    const [{ token }] = second.links;
    const cards = await must({ request: server.requestAs(token) }, "GET", "/v1/cards");
    await page.goto(first.url);
    await page.getByLabel("Your answer").fill("Mine");
    // Cut off, so that no reply can be what replaces the cards.
    await page.route("**/v1/**", (route) => route.abort());
    for (const [props, questions] of [
      [{ token }, []],
      [{ token: first.links[0].token, url: `${server.url}/` }, []],
      [{ token, cards }, ["Second's?"]],
      [{ token, cards, url: `${server.url}/elsewhere` }, []],
    ]) {
      await page.evaluate((changed) => {
        window.cards ??= changed.cards;
        window.changeProps({ ...changed, ...(changed.cards && { cards: window.cards }) });
      }, props);
      await expect.poll(() => page.locator(".hp-prompt").allInnerTexts()).toEqual(questions);
      await textOf(page.locator("#root")).not.toMatch(/First's|Mine/);
    }
  });

  it("keeps the cards, and backs off, while the server has no room for a wait", async () => {
    const [{ url }, page] = await Promise.all([session([secret]), newPage()]);
    await page.addInitScript(() => {
      const later = setTimeout;
      window.pauses = [];
      window.setTimeout = (work, ms) =>
        later(work, ms % 1000 === 0 && ms > 0 && window.pauses.push(ms) < 5 ? 0 : ms);
    });
    await page.route(/cards\?.*seen=./, (route) =>
      route.fulfill({ status: 429, json: new Problem("too_many_watchers", "Wait.").body }),
    );
    await page.goto(url);
    await expect
      .poll(() => page.evaluate(() => window.pauses.slice(0, 5)))
      .toEqual([1000, 2000, 4000, 8000, 8000]);
    await textOf(page.locator("#root")).toMatch(/Try again in a moment.*NPM_TOKEN/s);
  });

  it("stores no draft that holds a credential, and sends none that has lost its box", async () => {
    const by = await server.addAgent("reviewed", { responders: [ben.id] });
    const { page, cards, asks } = await open([{ kind: "approval", ...refund }], { by });
    const comment = cards[0].getByLabel("Reason or comment");
    await comment.fill(`Use ghp_${"aB3dE5".repeat(6)}`);
    await button(cards[0], "Approve").click();
    await textOf(cards[0].getByRole("alert")).toContain("not sent or saved");
    await unfold(cards[0], "Edit");
    await cards[0].getByLabel("amount.cents").fill("2100");
    expect(await storageOf(page)).toBe("[{},{}]");

    await must(server, "PATCH", `/v1/agents/${by.id}`, { review: "answers" });
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await comment.waitFor({ state: "detached" });
    await button(cards[0], "Approve").click();
    await textOf(cards[0]).toContain("Ben approved");
    expect((await outcomeOf(asks[0])).arguments).toEqual(refund.tool.arguments);
  });

  it("refuses a key or a member's token without sending it, and says when a link has expired", async () => {
    const page = await newPage();
    const sent = [];
    page.on("request", (request) => request.url().startsWith(server.url) && sent.push(request.url()));
    for (const address of [
      site.add({ url: server.url, token: agent.key }),
      site.add({ url: server.url }, () => ben.token),
    ]) {
      await page.goto(address);
      await textOf(page.getByRole("alert")).toContain("Never put a key in a browser");
    }
    expect(sent).toEqual([]);
    await page.goto(site.add({ url: server.url, token: `hpe_${"a".repeat(40)}` }));
    await textOf(page.getByRole("alert")).toContain("This link has expired");
    const { links } = await session([{ question: "Renewed?" }]);
    await page.evaluate((token) => window.changeProps({ token }), links[0].token);
    await page.getByRole("article").getByText("Renewed?").waitFor();
  });

  it("says that its origin is not allowed, and starts once an admin allows it", async () => {
    const [{ url }, page] = await Promise.all([
      session([{ question: "Private?" }], { cards: undefined, timeline: undefined }),
      newPage(),
    ]);
    await must(server, "PATCH", "/v1/settings", { embedOrigins: ["https://app.example.com"] });
    await page.goto(url);
    await textOf(page.locator("#root")).toBe(
      `${site.origin} is not allowed to show this. An admin can add it to embedOrigins.`,
    );
    await must(server, "PATCH", "/v1/settings", { embedOrigins: [site.origin] });
    await page.getByRole("article").getByText("Private?").waitFor();
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  it("lets a customer answer and confirm in the support example, where another sees none of it", async () => {
    const toolPolicy = [{ tool: "refund", verdict: "ask", route: { to: ["guest"] } }];
    const assistant = await server.addAgent("Shop assistant", { toolPolicy });
    const app = await startSupportApp(server, assistant);
    const [page, other] = await Promise.all([newPage(), newPage()]);
    // Both wait at one address, since neither has a card. The first to wait must not hold up the second.
    for (const [tab, customer] of [
      [other, "cust_7"],
      [page, "cust_42"],
    ])
      await Promise.all([tab.waitForRequest(/seen=./), tab.goto(app.urlOf(customer))]);
    const script = startProcess(process.execPath, [resolve("examples/support/agent.mjs"), "cust_42"], {
      env: assistant.env,
    });

    await page.getByLabel("It arrived damaged").check();
    expect(await (await fetch(app.urlOf("cust_42"))).text()).toContain("1 waiting for you");
    await button(page, "Next").click();
    await page.getByLabel("A refund").check();
    await button(page, "Next").click();
    await button(page, "Send").click();
    await page.getByText("Refund €42.00 to your card").waitFor();
    expect(await audit(page)).toEqual([]);
    await button(page, "Approve").click();
    await page.getByText("Shop assistant reports that the call succeeded.").waitFor();
    expect(await script.exited).toMatchObject({ code: 0, stdout: "Refunded A-1042\n" });

    await other.reload();
    expect(await other.getByRole("article").count()).toBe(0);
    expect(await other.content()).not.toMatch(/A-1042|hp[gt]_/);
  });
});
