import { expect, it } from "vitest";
import { refund } from "../rules/fixtures/refund.ts";
import { PHONE } from "../support/browser.ts";
import { runCli } from "../support/cli.ts";
import { launchPlan, must, raise, stuck } from "../support/scene.ts";
import { button, cardOf, textOf, unfold } from "../support/web.ts";

export function decidingTests(web) {
  /** An inbox whose member has time enough to undo, however slow the machine. */
  async function withUndo(options, undoSeconds = 30) {
    const inbox = await web.freshInbox(options);
    await must(inbox.member, "PATCH", `/v1/members/${inbox.member.id}`, { undoSeconds });
    return inbox;
  }

  it.each([true, false])(
    "edits in fields, and undo brings the edit back (script: %s)",
    async (javaScriptEnabled) => {
      const { agent, member, page } = await withUndo({ ...PHONE, javaScriptEnabled });
      const ask = await raise(agent, refund);
      const card = await web.open(ask, page);
      await textOf(card).toMatch(/Allow refund_v2\?.*Refund a customer/s);
      const approve = card.getByRole("button", { name: /^Approve/ });
      await unfold(card, "Edit");
      await card.getByLabel("amount.cents").fill("90");
      // Were this to approve, the fields below would be gone.
      await card.getByLabel("amount.cents").press("Enter");
      await card.getByLabel("amount.cents").fill("9000");
      await card.getByLabel("Email the customer").selectOption("No");
      await card.getByLabel("Reason or comment").fill("Half only");
      await approve.tap();
      await textOf(card).toContain("amount.cents: 9000 is greater than 5000.");
      await card.getByLabel("amount.cents").fill("2100");
      await approve.tap();
      await textOf(card).toMatch(/Ben approved.*It takes effect in/s);

      await page.goto(ask.url);
      await button(card, "Undo").tap();
      await textOf(card).toContain("Undone.");
      const boxes = ["amount.cents", "Email the customer", "Reason or comment"];
      const typed = await Promise.all(boxes.map((label) => card.getByLabel(label).inputValue()));
      expect(typed).toEqual(["2100", "false", "Half only"]);
      if (javaScriptEnabled) expect(await approve.innerText()).toBe("Approve edited call");

      await member.turnUndoOff();
      await approve.tap();
      const { arguments: args } = refund.tool;
      expect(await web.outcomeOf(ask)).toMatchObject({ edited: true, comment: "Half only" });
      expect((await web.outcomeOf(ask)).arguments).toEqual({
        ...args,
        amount: { ...args.amount, cents: 2100 },
        notify: false,
      });
      await button(card, "Take back").waitFor();
      await button(card, "Take back").tap();
      await textOf(card).toContain("the approval was revoked");
    },
  );

  it("gives back every answer on an undo, and takes the next reply after the tab has closed", async () => {
    const { agent, member, page } = await withUndo();
    const ask = await raise(agent, launchPlan);
    const answers = {
      q1: { selected: ["o2"] },
      q2: { selected: ["o1"], text: "Mars" },
      q3: { text: "Soon" },
    };
    await must(member, "POST", `/v1/asks/${ask.id}/answer`, { action: "answer", answers, undoSeconds: 30 });
    await page.goto(`${web.server.url}/settings`);
    await page.getByLabel("Time to undo").selectOption("3 s");
    await button(page, "Save undo time").tap();
    await page.getByText("Saved.").waitFor();
    const card = await web.open(ask, page);
    await button(card, "Undo").tap();
    await textOf(card).toContain("Undone.");
    while (await button(card, "Next").isVisible()) await button(card, "Next").tap();
    const accepted = page.waitForResponse(/\/answer$/);
    await button(card, "Submit answers").tap();
    expect((await accepted).status()).toBe(202);
    await page.close();
    expect((await web.outcomeOf(ask)).answers).toMatchObject(answers);
  });

  it("says that it is too late to take back a claimed approval", async () => {
    const { agent, member, page } = await web.freshInbox({ ...PHONE, javaScriptEnabled: false });
    const ask = await raise(agent, refund);
    const card = await web.open(ask, page);
    await button(card, "Approve").tap();
    const { digest, edited } = await web.outcomeOf(ask);
    expect(edited).toBe(false);
    await button(card, "Take back").waitFor();
    await must(agent, "POST", `/v1/asks/${ask.id}/consumed`, { digest, claim: "mine" });
    await button(card, "Take back").tap();
    await textOf(card).toContain("already claimed this approval");
    expect((await runCli(["revoke", ask.id], { env: member.env })).stderr).toContain("already claimed");
  });

  it("asks back, and shows the exchange on the next card and in the terminal", async () => {
    const { agent, member, page } = await web.freshInbox();
    const call = { ...refund, session: "refunds" };
    const ask = await raise(agent, call);
    const card = await web.open(ask, page);
    await unfold(card, "Ask back");
    await card.getByLabel("What do you want to know first?").fill("Why in full?");
    await button(card, "Ask the agent").tap();
    await textOf(card).toMatch(/Why in full\?.*Ben asked back/s);
    const next = await raise(agent, { ...call, context: "It never arrived." });
    const exchange = /Ben asked back.*Why in full\?.*It never arrived\./s;
    await textOf(await web.open(next, page)).toMatch(exchange);
    expect((await runCli(["show", next.id], { env: member.env })).stdout).toMatch(exchange);
    await runCli(["ask-back", next.id, "Since when?"], { env: member.env });
    expect((await web.outcomeOf(next)).summary).toMatch(/Since when\?.*ask again/s);
  });

  async function blockedRuns(agent, member, names) {
    const asks = [];
    for (const name of names)
      asks.push(await raise(agent, { ...stuck, session: name, task: `${agent.id}-${name}` }));
    const alike = async () => (await must(member, "GET", `/v1/asks/${asks[0].id}/alike`)).items.length;
    await expect.poll(alike).toBeGreaterThanOrEqual(names.length - 1);
    return asks;
  }

  it("sends one answer to the runs that it lists and no other, reports each, and undoes them all", async () => {
    const { agent, member, page } = await withUndo();
    const [first, second, third] = await blockedRuns(agent, member, ["one", "two", "three"]);
    const card = await web.open(first, page);
    await card.getByLabel("Your answer").fill("Access granted");
    await card.getByRole("checkbox", { name: /2 other runs.*three.*two/ }).tap();
    const [late] = await blockedRuns(agent, member, ["late"]);
    await must(web.server, "POST", `/v1/asks/${third.id}/answer`, { action: "answer", text: "Mine" });
    await button(card, "Submit answer").tap();
    await textOf(card).toMatch(/three.*Ada got there first.*two.*: sent/s);
    await button(card, "Undo").tap();
    await textOf(card).toMatch(/two.*: undone/s);
    expect((await web.read(second)).undoable).toBeUndefined();
    await must(member, "PATCH", `/v1/members/${member.id}`, { undoSeconds: 1 });
    await button(card, "Submit answer").tap();
    expect((await web.outcomeOf(second)).text).toBe("Access granted");
    await textOf(card).toMatch(/two.*: sent.*Unconfirmed|two.*: sent.*Interrupted/s);
    expect((await web.read(late)).status).toBe("pending");
  });

  it("offers one answer for alike runs in the inbox, and Take back among the recent outcomes", async () => {
    const { agent, member, page } = await web.freshInbox();
    const [first, second] = await blockedRuns(agent, member, ["one", "two"]);
    await page.reload();
    const card = cardOf(page, first);
    await card.getByLabel("Your answer").fill("Access granted");
    await card.getByRole("checkbox", { name: /1 other run.*two/ }).tap();
    await cardOf(page, second).getByLabel("Your answer").fill("Not this one");
    await button(card, "Submit answer").tap();
    await textOf(card).toContain("another of these runs has a draft");
    await cardOf(page, second).getByLabel("Your answer").fill("");
    await button(card, "Submit answer").tap();
    expect((await web.outcomeOf(second)).text).toBe("Access granted");
    const call = await raise(agent, refund);
    await must(member, "POST", `/v1/asks/${call.id}/answer`, { action: "approve" });
    await button(page.locator("#outcomes"), "Take back").tap();
    await textOf(page.locator("main")).toContain("Revoked before builder claimed it");
  });

  it("does the same from the command line", async () => {
    const member = await web.server.addMember("Cy");
    const agent = await web.server.addAgent("builder", { responders: [member.id] });
    const cli = (...args) => runCli(args, { env: member.env });
    const [first, second] = await blockedRuns(agent, member, ["one", "two"]);
    const call = await raise(agent, refund);
    expect((await cli("undo-time")).stdout).toContain("3 s");
    expect((await cli("alike", first.id)).stdout).toContain(`${second.id}  builder · two`);
    const answer = (also) => cli("answer", first.id, "--text", "Fixed", "--also", also);
    expect(await answer(call.id)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("something else"),
    });
    expect((await answer(second.id)).stdout).toMatch(/✓ .*two.*: answered/);
    expect((await cli("reject", call.id, "--undo-seconds", "30")).stdout).toContain(
      `holdpoint undo ${call.id}`,
    );
    expect((await cli("undo", call.id)).stdout).toContain("Undone");
    await cli("approve", call.id);
    await cli("revoke", call.id);
    expect(await web.read(call)).toMatchObject({ status: "approved", revokedAt: expect.any(String) });
  });
}
