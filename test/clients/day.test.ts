import { join } from "node:path";
import { expect, it } from "vitest";
import { describeInBrowser, launchBrowser, signedInPage } from "../support/browser.ts";
import { startServer } from "../support/server.ts";
import { button, cardOf, textOf, unfold } from "../support/web.ts";
import { claude, MANUAL } from "./support/claude.ts";
import { codex, escalated } from "./support/codex.ts";
import { connectedProject } from "./support/project.ts";

const server = await startServer();
const bash = (command) => ["Bash", { command, description: "A step" }];
const exec = (command) => ["exec_command", escalated(command)];

describeInBrowser("a day away from the terminal", () => {
  it("guarantee 12, the page tells the truth: Claude Code and Codex are run from a phone", {
    timeout: 480_000,
  }, async ({ onTestFinished }) => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await signedInPage(browser, server.owner);
    const one = await connectedProject(server, claude);
    const two = await connectedProject(server, codex, { cwd: one.cwd });
    // They are on one machine, each with a key of its own.
    const XDG_CONFIG_HOME = join(one.home, ".config");
    const [first, second] = await Promise.all([
      one.interactive(MANUAL, { ...one.agent.env, XDG_CONFIG_HOME }),
      two.interactive([], { ...two.agent.env, XDG_CONFIG_HOME }),
    ]);
    onTestFinished(() => two.headless(["app-server", "daemon", "stop"]).exited.then(() => {}));

    /** The agent's next card, as it arrives in the open inbox. */
    async function next({ ada }) {
      const ask = await ada.nextCard();
      expect(ask.status).toBe("pending");
      const card = cardOf(page, ask);
      await card.waitFor();
      return { ask, card };
    }

    // Both agents want leave at once. She can tell them apart, approves one and rejects the other.
    await first.enter("Fix the login");
    await second.enter("Write the docs");
    await one.model.call(...bash("touch claude-approved"));
    await two.model.call(...exec("touch codex-rejected"));
    const [approval, refusal] = [await next(one), await next(two)];
    expect(approval.ask.session.title).not.toBe(refusal.ask.session.title);
    await unfold(approval.card, "Last prompt");
    await textOf(approval.card).toMatch(/acme\/shop.*fix-login.*Fix the login.*touch claude-approved/s);
    await button(approval.card, "Approve").tap();
    await refusal.card.getByLabel("Reason or comment").fill("The docs live elsewhere");
    await button(refusal.card, "Reject").tap();
    expect(await two.model.heard()).toContain("The docs live elsewhere");
    await two.model.call(...exec("touch codex-approved"));
    await button((await next(two)).card, "Approve").tap();

    // Passing the desk, she answers in the terminal instead.
    await one.model.call(...bash("touch claude-terminal"));
    const atDesk = await next(one);
    await first.shows("Do you want to proceed?");
    first.press("Enter");
    await one.becomes(atDesk.ask, { status: "cancelled" });

    // A question, and then a plan.
    const options = ["Cookies", "Tokens"].map((label) => ({ label, description: `Use ${label}` }));
    const questions = [{ question: "Which sessions?", header: "Login", multiSelect: false, options }];
    await one.model.call("AskUserQuestion", { questions });
    const question = await next(one);
    await question.card.getByRole("radio", { name: /^Tokens/ }).tap();
    await button(question.card, "Submit answer").tap();
    expect(await one.model.heard()).toMatch(/Which sessions\?.*Tokens/);
    await one.model.call("ToolSearch", { query: "select:EnterPlanMode,ExitPlanMode" });
    await one.model.call("EnterPlanMode", {});
    const [file_path] = (await one.model.heard()).match(/\/\S+\.md/);
    await one.model.call("Write", { file_path, content: "# Plan\n\n1. Issue tokens" });
    await one.model.call("ExitPlanMode", {});
    const plan = await next(one);
    await textOf(plan.card).toContain("Issue tokens");
    await button(plan.card, "Approve").tap();
    expect(await one.model.heard()).toContain("approved your plan");

    // Each finishes its turn, and she continues it.
    for (const agent of [one, two]) {
      await agent.model.say("That part is **done**.");
      const { card } = await next(agent);
      await textOf(card).toContain("That part is done.");
      await card.getByLabel("Your answer").fill("Now add tests");
      await button(card, "Reply").tap();
      expect(await agent.model.heard()).toContain("Now add tests");
    }

    // She steers Codex away from a call, and lets its turn end.
    await two.model.call(...exec("touch codex-steered"));
    const steered = await next(two);
    await unfold(steered.card, "Instruct instead");
    await steered.card.locator("[name=message]").fill("Leave that file alone");
    await button(steered.card, "Send instruction").tap();
    expect(await two.model.heard()).toContain("Leave that file alone");
    await two.model.say("Left alone.");
    await button((await next(two)).card, "Done").tap();

    // She stops Claude Code while it waits on a call.
    await one.model.call(...bash("touch claude-stopped"));
    const { ask: last } = await next(one);
    const board = await page.context().newPage();
    await board.goto(`${server.url}/runs`);
    const activityOn = ({ session }) =>
      expect.poll(() => board.locator(`#${session.id}`).getAttribute("data-activity"));
    await activityOn(last).toBe("needs_you");
    await activityOn(steered.ask).toBe("turn_over");
    const row = board.locator(`#${last.session.id}`);
    await unfold(row, "Stop");
    await button(row, "Stop this run").tap();
    for (const terminal of [first, second])
      await expect.poll(terminal.screen).not.toMatch(/esc to (interrupt|cancel)/);

    await activityOn(last).toBe("ended");
    await activityOn(steered.ask).toBe("turn_over");
    await page.bringToFront();
    await expect.poll(() => page.locator("article.open").count()).toBe(0);
    expect((await server.request("GET", "/v1/asks?status=pending")).body.items).toEqual([]);
    await expect.poll(one.sessions).toMatchObject([{ activity: "ended", endedBy: { name: "Ada" } }]);
    await expect.poll(two.sessions).toMatchObject([{ activity: "turn_over" }]);
    expect([one.model.isAsked(), two.model.isAsked()]).toEqual([false, false]);
    expect(one.files()).toEqual(["claude-approved", "claude-terminal", "codex-approved"]);
  });
});
