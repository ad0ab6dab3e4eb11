import { expect, it } from "vitest";
import { describeInBrowser, PHONE } from "../support/browser.ts";
import {
  fileEdit,
  launchPlan,
  must,
  progress,
  raise,
  shellCall,
  storage,
  stripeKey,
  stuck,
} from "../support/scene.ts";
import { button, sharedWeb, textOf, unfold } from "../support/web.ts";
import { decidingTests } from "./web-deciding.ts";
import { slipTests } from "./web-slips.ts";

describeInBrowser("cards", () => {
  const web = sharedWeb();
  slipTests(web);
  decidingTests(web);
  async function show(body, page) {
    const ask = await raise(web.agent, body);
    return { ask, card: await web.open(ask, page) };
  }
  const storedText = () =>
    web.page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

  it("marks a recommendation without choosing it, and says why Submit is disabled", async () => {
    const { ask, card } = await show(storage);
    const submit = button(card, "Submit answer");
    expect(await card.getByRole("radio", { name: /Postgres Recommended/ }).isChecked()).toBe(false);
    expect([await submit.isDisabled(), await card.getByText("Choose an answer first").isVisible()]).toEqual([
      true,
      true,
    ]);
    await card.getByRole("radio", { name: "Other" }).tap();
    await card.getByLabel("Your answer").fill("  ");
    expect([await submit.isDisabled(), await card.getByText("Write your answer first").isVisible()]).toEqual([
      true,
      true,
    ]);
    await card.getByLabel("Your answer").fill("DuckDB");
    await submit.tap();
    expect((await web.outcomeOf(ask)).answers.q1).toMatchObject({ selected: [], text: "DuckDB" });
    await textOf(card).toMatch(/DuckDB.*Ada answered/s);
  });

  it("steps through several questions to a review, from which each can be edited", async () => {
    const { ask, card } = await show(launchPlan);
    await textOf(card).toMatch(/Question 1 of 3(?!.*Which regions)/s);
    await card.getByLabel("Staff only").tap();
    await button(card, "Next").tap();
    await card.getByLabel("Europe").tap();
    await card.getByLabel("Asia").tap();
    await button(card, "Back").tap();
    expect(await card.getByLabel("Staff only").isChecked()).toBe(true);
    for (const _ of [1, 2, 3]) await button(card, "Next").tap();
    await textOf(card).toMatch(/Staff only.*Europe, Asia.*Not answered.*Answer question 3 to submit/s);
    expect(await button(card, "Submit answers").isDisabled()).toBe(true);
    await button(card, "Edit question 3").tap();
    await card.getByRole("checkbox", { name: "Skip this question" }).tap();
    await button(card, "Next").tap();
    await button(card, "Submit answers").tap();
    const { q1, q2, q3 } = (await web.outcomeOf(ask)).answers;
    expect([q1.labels, q2.labels, q3]).toEqual([["Staff only"], ["Europe", "Asia"], { skipped: true }]);
  });

  it("works by keyboard alone, where Enter steps on and never skips", async () => {
    const { ask, card } = await show({
      allowSkip: true,
      questions: [launchPlan.questions[0], launchPlan.questions[2]],
    });
    const { keyboard } = web.page;
    const tabTo = async (control) => {
      for (let tabs = 0; !(await control.evaluate((element) => element === document.activeElement)); tabs++) {
        expect(tabs).toBeLessThan(20);
        await keyboard.press("Tab");
      }
    };
    await tabTo(card.getByLabel("Staff only"));
    await keyboard.press("ArrowDown");
    await keyboard.press("Enter");
    await keyboard.press("Tab");
    await keyboard.type("Faster");
    await keyboard.press("Control+Enter");
    await tabTo(button(card, "Submit answers"));
    await keyboard.press("Enter");
    expect((await web.outcomeOf(ask)).answers).toMatchObject({
      q1: { labels: ["5% of customers"] },
      q2: { text: "Faster" },
    });
    await expect.poll(() => web.page.evaluate(() => document.activeElement.className)).toBe("card stack");
  });

  it("shows an edit as a diff, with its JSON one tap away, and rejects it with a reason", async () => {
    const { ask, card } = await show(fileEdit);
    expect(await card.locator("del").innerText()).toContain("attempts: 3");
    await unfold(card, "Raw JSON");
    expect(JSON.parse(await card.locator("details[open] pre").innerText())).toEqual(fileEdit.tool.arguments);
    await card.getByLabel("Reason or comment").fill("Three is enough");
    await web.page.keyboard.press("Control+Enter");
    await button(card, "Reject").tap();
    await web.outcomeOf(ask);
    expect(await web.read(ask)).toMatchObject({
      status: "rejected",
      outcome: { comment: "Three is enough" },
    });
  });

  it("remembers an offer, says why the next call was not asked, and revokes it", async () => {
    const { page, agent } = await web.freshInbox();
    await must(web.server, "PATCH", `/v1/agents/${agent.id}`, {
      toolPolicy: [{ name: "Reading", tool: "Read", verdict: "allow" }],
    });
    const call = (command) =>
      raise(agent, { kind: "approval", session: "work", tool: { name: "Bash", arguments: { command } } });
    const ask = await call("npm run build 2>&1 | tail -20");
    const card = await web.open(ask, page);
    await card.getByLabel("For how long").selectOption("3600");
    await button(card, "Any command like “npm run build *” or “tail *”").tap();
    await textOf(card).toContain("No longer asked");
    await textOf(await web.open(await call("npm run build"), page)).toContain(
      "Covered by a standing approval from Ben",
    );
    await agent.request("POST", "/v1/tools/classify", {
      name: "Read",
      arguments: { file_path: "/repo/a.ts" },
      session: "work",
      record: true,
    });
    await page.goto(`${web.server.url}/sessions/${ask.session.id}`);
    await textOf(page.locator("main")).toMatch(/Read ran unasked.*\/repo\/a.ts.*Rule: Reading/s);
    await page.goto(`${web.server.url}/agents/standing-approvals`);
    await textOf(page.locator("main")).toContain("1 use");
    await page.getByRole("button", { name: /^Revoke/ }).tap();
    await textOf(page.locator("main")).toContain("None in force");
    expect((await call("npm run build")).status).toBe("pending");
  });

  it("renames Approve while a call is being edited, and keeps an edit that was refused", async () => {
    const { ask, card } = await show(shellCall);
    await unfold(card, "Edit");
    expect(await button(card, "Approve").count()).toBe(0);
    await card.getByLabel("Arguments, as JSON").fill('{"command": "npm test"');
    await button(card, "Approve edited call").tap();
    await textOf(card.getByRole("alert")).toContain("JSON");
    await card.getByLabel("Arguments, as JSON").focus();
    await web.page.keyboard.press("Control+End");
    await web.page.keyboard.type("}");
    await button(card, "Approve edited call").tap();
    expect(await web.outcomeOf(ask)).toMatchObject({ edited: true, arguments: { command: "npm test" } });
    await textOf(card).toMatch(/npm test.*Ada edited and approved/s);
  });

  it("shows all of a 2,000-character command, and what is invisible in it", async () => {
    const command = `echo ${"x".repeat(2000)} \u202e\u200b; rm -rf ~`;
    const { card } = await show({ kind: "approval", tool: { name: "Bash", arguments: { command } } });
    const shown = card.locator(".command");
    expect(await shown.innerText()).toBe(command.replace("\u202e\u200b", "U+202EU+200B"));
    const fits = (pre) => pre.scrollWidth <= pre.clientWidth && pre.scrollHeight <= pre.clientHeight;
    expect(await shown.evaluate(fits)).toBe(true);
    const [box, approve] = [await shown.boundingBox(), await button(card, "Approve").boundingBox()];
    expect([box.x + box.width <= 360, box.y + box.height < approve.y]).toEqual([true, true]);
  });

  it("sends a different instruction in place of an approval", async () => {
    const { ask, card } = await show(shellCall);
    await unfold(card, "Instruct instead");
    await card.getByLabel("A different instruction").fill("Use staging");
    await button(card, "Send instruction").tap();
    expect(await web.outcomeOf(ask)).toMatchObject({ reason: "steered", message: "Use staging" });
    await textOf(card).toContain("Ada sent a different instruction");
  });

  it("lays out an assist, and warns that calling it off ends the task", async () => {
    const run = await must(web.agent, "POST", "/v1/sessions", {
      task: "INV-1",
      branch: "invoices",
      leaseSeconds: 600,
    });
    const { card } = await show({ ...stuck, session: run.name });
    await textOf(card).toMatch(
      /What it needs, in the agent’s own words.*Exit code 1.*npm run migrate.*permission denied/s,
    );
    await card.getByLabel("Your answer").fill("Half a thought");
    await must(web.agent, "POST", `/v1/sessions/${run.id}/end`, { reason: "inconclusive", saved: true });
    await textOf(card).toMatch(/Work saved.*invoices/s);
    expect(
      await card.getByLabel("Your answer").evaluate((box) => box === document.activeElement && box.value),
    ).toBe("Half a thought");
    await unfold(card, "Call off");
    await textOf(card).toContain("This ends the task");
    await button(card, "Call off and end the task").tap();
    await expect
      .poll(async () => (await must(web.server, "GET", "/v1/tasks/INV-1")).status)
      .toBe("cancelled");
  });

  it("keeps a draft across a reload, and drops it once it is sent", async () => {
    const { ask, card } = await show(launchPlan);
    await card.getByRole("radio", { name: "Other" }).tap();
    await card.getByRole("textbox", { name: "Your answer" }).fill("Beta testers");
    await web.page.reload();
    await textOf(card).toContain("Question 2 of 3");
    await button(card, "Back").tap();
    expect(await card.getByRole("textbox", { name: "Your answer" }).inputValue()).toBe("Beta testers");
    await button(card, "Skip all").tap();
    await textOf(card).toMatch(/^(?!.*Your draft).*Ada skipped it/s);
    expect(await storedText()).not.toContain(ask.id);
  });

  it("keeps no secret, and no refused credential, in the browser", async () => {
    const value = `Tr0ub4dor${Date.now()}`;
    const secret = await show(stripeKey);
    await secret.card.getByLabel("Secret value").fill(value);
    await unfold(secret.card, "It has several lines");
    await secret.card.getByLabel("All of its lines").fill(value);
    expect(await storedText()).not.toContain(value);

    const { card } = await show({ question: "How do I connect?" });
    await card.getByLabel("Your answer").fill(`DB_PASSWORD=${value}`);
    await button(card, "Submit answer").tap();
    await textOf(card.getByRole("alert")).toContain("must ask for a secret");
    expect((await web.page.content()) + (await storedText())).not.toContain(value);
  });

  it("submits nothing when Enter confirms Japanese input", async () => {
    const { ask, card } = await show(stripeKey);
    const devtools = await web.page.context().newCDPSession(web.page);
    await card.getByLabel("Secret value").fill("にほん");
    await web.page.evaluate(() =>
      addEventListener("submit", () => document.body.setAttribute("data-sent", "")),
    );
    const enter = { type: "keyDown", key: "Enter", text: "\r" };
    await devtools.send("Input.dispatchKeyEvent", { ...enter, windowsVirtualKeyCode: 229 });
    expect(await web.page.locator("[data-sent]").count()).toBe(0);
    await devtools.send("Input.dispatchKeyEvent", { ...enter, windowsVirtualKeyCode: 13 });
    expect((await web.outcomeOf(ask)).by.name).toBe("Ada");
  });

  it("lets an admin pass a held question, then a held answer", async () => {
    const ask = await raise(await web.server.addAgent("watched", { review: "both" }), storage);
    const card = await web.open(ask);
    await button(card, "Pass").tap();
    await card.getByLabel("SQLite").tap();
    await button(card, "Submit answer").tap();
    await textOf(card).toContain("The agent does not have it yet");
    await button(card, "Pass").tap();
    expect((await web.outcomeOf(ask)).answers.q1.labels).toEqual(["SQLite"]);
  });

  it("settles every kind with JavaScript off", async () => {
    const page = await web.pageFor(web.server.owner, { ...PHONE, javaScriptEnabled: false });
    async function settle(body, fill, name) {
      const { ask, card } = await show(body, page);
      await fill(card);
      await button(card, name).click();
      await card.locator(".decided").waitFor();
      return (await web.read(ask)).status;
    }
    const answerAll = async (card) => {
      await card.getByRole("radio", { name: "Other" }).click();
      await card.getByLabel("Asia").click();
      for (const box of await card.getByRole("textbox").all()) await box.fill("Typed");
    };
    expect([
      await settle(launchPlan, answerAll, "Submit answers"),
      await settle(shellCall, () => {}, "Approve"),
      await settle(
        { ...stuck, task: "INV-2" },
        (card) => card.getByLabel("Your answer").fill("Done"),
        "Submit answer",
      ),
      await settle(stripeKey, (card) => card.getByLabel("Secret value").fill("value"), "Provide secret"),
      await settle(progress, () => {}, "Acknowledge"),
    ]).toEqual(["answered", "approved", "answered", "answered", "acknowledged"]);
  });
});
