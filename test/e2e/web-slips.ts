import { describe, expect, it } from "vitest";
import { decide, launchPlan, must, raise, shellCall, storage, stuck } from "../support/scene.ts";
import { button, cardOf, textOf, unfold } from "../support/web.ts";

/** Where a finger would go, once the control takes taps. */
async function aimAt(control) {
  await control.tap({ trial: true });
  const { x, y, width, height } = await control.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Stops the page's clock, so that a second tap is as quick as a person's however slow the machine is. */
const stopClock = (page) =>
  page.evaluate(() => {
    const now = performance.now();
    performance.now = () => now;
  });
const startClock = (page) => page.evaluate(() => delete performance.now);

/** A tap on wherever the control is, which unlike Playwright's own does not wait for it to take one. */
async function strayTap(control) {
  await control.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await control.boundingBox();
  await control.page().touchscreen.tap(x + width / 2, y + height / 2);
}

/** What the page's forms post from here on. */
async function watchSubmits(page) {
  await page.evaluate(() => {
    window.submits = [];
    addEventListener("submit", ({ submitter }) => window.submits.push(submitter.textContent), true);
  });
  return () => page.evaluate(() => window.submits);
}

export function slipTests(web) {
  async function show(body) {
    const ask = await raise(web.agent, body);
    return { ask, card: await web.open(ask), page: web.page };
  }
  const stored = () => web.page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

  describe("a slip must not decide", () => {
    it("takes no tap on a confirmation that has just appeared", async () => {
      const { card, page } = await show({ ...stuck, task: "SLIP-1" });
      const submits = await watchSubmits(page);
      const spot = await aimAt(card.locator("summary").getByText("Call off"));
      await stopClock(page);
      for (const _ of [1, 2]) await page.touchscreen.tap(...spot);
      await strayTap(button(card, "Call off and end the task"));
      expect(await submits()).toEqual([]);
      await startClock(page);
      await button(card, "Call off and end the task").tap();
      expect(await submits()).toEqual(["Call off and end the task"]);
    });

    it("holds the place of a card that someone else settles, and guards what an arrival moves", async () => {
      const { agent, page } = await web.freshInbox({
        viewport: { width: 1280, height: 1600 },
        hasTouch: true,
      });
      const [above, below] = [await raise(agent, shellCall), await raise(agent, shellCall)];
      const approve = button(cardOf(page, below), "Approve");
      const spot = await aimAt(approve);
      await decide(web.server.owner, above, { action: "reject" });
      await textOf(cardOf(page, above)).toContain("Ada rejected");
      expect(await aimAt(approve)).toEqual(spot);

      await page.reload();
      await aimAt(approve);
      await stopClock(page);
      const submits = await watchSubmits(page);
      const sooner = cardOf(page, await raise(agent, { ...shellCall, expiresIn: 600 }));
      await sooner.waitFor();
      await page.evaluate(() => {
        const later = performance.now() + 650;
        performance.now = () => later;
        dispatchEvent(new Event("resize"));
      });
      for (const control of [button(sooner, "Approve"), approve]) await strayTap(control);
      expect(await submits()).toEqual([]);
    });

    it("moves one step for a double tap on Next or Back", async () => {
      const same = (question) => ({ question, options: ["Yes", "No"] });
      const { card, page } = await show({ allowSkip: true, questions: ["A?", "B?", "C?", "D?"].map(same) });
      const submits = await watchSubmits(page);
      for (const [name, reached] of [
        ["Next", 2],
        ["Back", 1],
        ["Next", 2],
        ["Next", 3],
      ]) {
        const spot = await aimAt(button(card, name));
        await stopClock(page);
        for (const _ of [1, 2]) await page.touchscreen.tap(...spot);
        expect(await card.innerText()).toContain(`Question ${reached} of 4`);
        await startClock(page);
      }
      expect(await submits()).toEqual([]);
    });

    it("signs in, and makes one agent, when a form is submitted twice without script", async () => {
      const page = await (await web.browser.newContext({ javaScriptEnabled: false })).newPage();
      // As with a double tap: the first request arrives, and the browser never sees its reply.
      await page.route("**/*", async (route) => {
        const request = route.request();
        const headers = { ...(await request.allHeaders()), origin: web.server.url };
        if (request.method() === "POST")
          await fetch(request.url(), {
            method: "POST",
            headers,
            body: request.postData(),
            redirect: "manual",
          });
        await route.continue();
      });
      await page.goto(await web.server.owner.signInUrl());
      await button(page, "Sign in").click();
      await page.getByRole("heading", { name: "Inbox", exact: true }).waitFor();
      await page.goto(`${web.server.url}/agents`);
      const form = page.locator('form[action="/agents"]');
      await form.evaluate((it) => it.closest("details")?.setAttribute("open", ""));
      await form.getByLabel("Name").fill("twice");
      await button(form, "Create agent").click();
      await page.locator(".made").waitFor();
      const { items } = await must(web.server, "GET", "/v1/agents");
      expect(items.filter(({ name }) => name === "twice")).toHaveLength(1);
    });

    it("approves an edit that was folded away, with its comment, and lists what was approved", async () => {
      const { ask, card, page } = await show(shellCall);
      await card.getByLabel("Reason or comment").fill("Only the tests");
      await unfold(card, "Edit");
      await card.getByLabel("Arguments, as JSON").fill('{"command": "npm test"}');
      await card.locator(".editor summary").tap();
      await button(card, "Approve edited call").tap();
      expect(await web.outcomeOf(ask)).toMatchObject({
        arguments: { command: "npm test" },
        comment: "Only the tests",
      });
      await page.goto(web.server.url);
      await textOf(page.locator(`#outcomes li:has([href$="${ask.id}"])`)).toContain("Bash: npm test");
    });

    it("approves the call as it was once an edit is discarded", async () => {
      const { ask, card } = await show(shellCall);
      await unfold(card, "Edit");
      await card.getByLabel("Arguments, as JSON").fill("{");
      await button(card, "Discard the edit").tap();
      await button(card, "Approve").tap();
      expect(await web.outcomeOf(ask)).toMatchObject({ edited: false, arguments: shellCall.tool.arguments });
    });

    it("only sends on Ctrl+Enter, and steers away only the asks that the form names", async () => {
      const { page, agent } = web;
      const session = await must(agent, "POST", "/v1/sessions", {});
      const seen = await raise(agent, { ...storage, session: session.name });
      await page.goto(session.url);
      const box = page.getByLabel("Message to this run");
      await box.fill("For your information");
      await box.press("Control+Enter");
      await textOf(page.locator(".feed")).toContain("Ada sent a message");
      expect((await web.read(seen)).status).toBe("pending");

      await textOf(page.locator("#steering")).toContain(storage.questions[0].question);
      let later;
      await page.route(
        "**/messages",
        async (route) => {
          later = await raise(agent, { ...shellCall, session: session.name });
          await route.continue();
        },
        { times: 1 },
      );
      await box.fill("Use Postgres");
      await button(page, "Send and steer").tap();
      expect(await web.outcomeOf(seen)).toMatchObject({ reason: "steered" });
      expect((await web.read(later)).status).toBe("pending");
    });
  });

  describe("nothing typed is lost", () => {
    it("names the question that holds a password, keeps the rest, and stores the password nowhere", async () => {
      const { card, page } = await show({ questions: [{ question: "Where?" }, { question: "How?" }] });
      const box = card.getByRole("textbox", { name: "Your answer" });
      for (const text of ["In staging", "DB_PASSWORD=Tr0ub4dor3xyz"]) {
        await box.fill(text);
        await button(card, "Next").tap();
      }
      await button(card, "Submit answers").tap();
      await textOf(card).toMatch(/Question 2 of 2.*Question 2: That looks like a password/s);
      await box.press("End");
      await box.press("Backspace");
      expect(await stored()).toMatch(/^(?!.*Tr0ub).*In staging/);
      await box.fill("Ask me for it");
      await page.reload();
      await textOf(card).toMatch(/In staging.*Ask me for it/s);
    });

    it("can answer a card on which an instruction was started before a reload", async () => {
      const { ask, card, page } = await show(storage);
      await unfold(card, "Instruct instead");
      await card.getByLabel("A different instruction").fill("On second thoughts");
      await page.reload();
      expect(await card.getByLabel("A different instruction").inputValue()).toBe("On second thoughts");
      await card.getByLabel("SQLite").tap();
      await button(card, "Submit answer").tap();
      expect((await web.outcomeOf(ask)).answers.q1.labels).toEqual(["SQLite"]);
    });

    it("marks the cards that have drafts", async () => {
      const { agent, page } = await web.freshInbox();
      const [begun] = [await raise(agent, launchPlan), await raise(agent, storage)];
      await cardOf(page, begun).getByLabel("Staff only").tap();
      await page.reload();
      const marked = page.locator(".card").filter({ has: page.getByText("Draft", { exact: true }) });
      expect(await marked.evaluateAll((cards) => cards.map(({ id }) => id))).toEqual([begun.id]);
    });

    it("tells a second tab that the card is already answered, and with what", async () => {
      const { ask, card, page } = await show({ question: "Go on?", allowSkip: true });
      await card.getByLabel("Your answer").fill("Yes, carefully");
      const tab = await page.context().newPage();
      const twin = await web.open(ask, tab);
      await tab.route("**/answer", async (route) => {
        await button(card, "Submit answer").tap();
        await web.outcomeOf(ask);
        await route.continue();
      });
      await button(twin, "Skip").tap();
      await textOf(twin).toMatch(/Already answered.*Yes, carefully/s);
      await tab.close();
    });

    it("keeps a message that review refuses, and says why", async () => {
      const { agent, page } = await web.freshInbox();
      const session = await must(agent, "POST", "/v1/sessions", {});
      await page.goto(session.url);
      await page.getByLabel("Message to this run").fill("Skip the tests");
      await must(web.server, "PATCH", `/v1/agents/${agent.id}`, { review: "answers" });
      await button(page, "Send only").tap();
      await textOf(page.getByRole("alert")).toContain("An admin reviews");
      expect(await page.getByLabel("Message to this run").inputValue()).toBe("Skip the tests");
    });
  });
}
