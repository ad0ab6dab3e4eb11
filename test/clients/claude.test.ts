import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { claude, MANUAL } from "./support/claude.ts";
import { connectedProject, releasedHooks, writeFile } from "./support/project.ts";
import { sharedCases } from "./support/shared-cases.ts";

const server = await startServer();
const bash = (command) => ["Bash", { command, description: "A step" }];
const questions = (options) => ({
  questions: [{ question: "Which database?", header: "Storage", multiSelect: false, options }],
});
const plain = ["Postgres", "SQLite"].map((label) => ({ label, description: `About ${label}` }));

describe("in one terminal", () => {
  let project;
  let terminal;

  // A client is slow to start, so these share one until a test fails and leaves it in the middle of a turn.
  beforeEach(async ({ onTestFailed }) => {
    onTestFailed(() => {
      project = undefined;
    });
    if (project) return;
    terminal?.close();
    const files = { ".claude/settings.json": { permissions: { ask: ["Bash(mkdir *)"] } } };
    project = await connectedProject(server, claude, { files });
    terminal = await project.interactive(MANUAL);
  });
  afterAll(() => terminal?.close());

  async function turnStops() {
    await expect.poll(terminal.screen).not.toMatch(/esc to (interrupt|cancel)/);
    expect(project.model.isAsked()).toBe(false);
  }

  sharedCases(server, () => ({ ...project, terminal, turnStops }), { asking: bash, free: bash("pwd") });

  it("runs an approved command that has an `ask` rule, and says so when an edit must be confirmed", async () => {
    const { activityIs, ada, becomes, files, finishTurn, model } = project;
    await terminal.enter("Make folders");
    await model.call(...bash("mkdir ruled"));
    await ada.approve(await ada.nextCard());
    await model.call(...bash("mkdir original"));
    expect(files()).toContain("ruled");
    await ada.approve(await ada.nextCard(), { arguments: { command: "mkdir edited" } });

    const note = await ada.nextCard();
    expect(note).toMatchObject({ kind: "note", text: expect.stringContaining("waiting in its terminal") });
    await activityIs("needs_you");
    expect(files()).not.toContain("edited");
    terminal.press("Enter");
    await becomes(note, { status: "cancelled" });
    await finishTurn(terminal);
    expect(files()).toContain("edited");
    expect(files()).not.toContain("original");
  });

  it("guarantee 12, the page tells the truth: Yes in the terminal closes the card", async () => {
    const { ada, becomes, files, finishTurn, model } = project;
    await terminal.enter("Ask me here");
    await model.call(...bash("touch in-terminal"));
    const card = await ada.nextCard();
    await terminal.shows("Do you want to proceed?");
    terminal.press("Enter");
    await model.request();
    await becomes(card, { status: "cancelled", outcome: { comment: "Answered in the terminal." } });
    expect(files()).toContain("in-terminal");
    await finishTurn(terminal);
  });

  it("carries a question, a plan and a marker", async () => {
    const { ada, finishTurn, model } = project;
    await terminal.enter("Plan it");
    await model.call("AskUserQuestion", questions(plain));
    const question = await ada.nextCard();
    await ada.answer(question, { selected: ["o2"] });
    expect(await model.heard()).toMatch(/Which database\?.*SQLite/);

    await model.call("ToolSearch", { query: "select:EnterPlanMode,ExitPlanMode" });
    await model.call("EnterPlanMode", {});
    const [file_path] = (await model.heard()).match(/\/\S+\.md/);
    await model.call("Write", { file_path, content: "# Plan\n\n1. Add the table" });
    await model.call("ExitPlanMode", {});
    const plan = await ada.nextCard();
    expect(plan.tool.arguments.plan).toContain("Add the table");
    await ada.approve(plan);
    expect(await model.heard()).toContain("approved your plan");

    await model.say("Question for the operator: Drop the old table?");
    await ada.answer(await ada.nextCard(), { text: "Keep it a week" });
    expect(await model.heard()).toMatch(/additional context:.*Keep it a week/s);
    await finishTurn(terminal);
  });

  it("lets a prompt typed in the terminal through, during the turn or after it", async () => {
    const { ada, becomes, finishTurn, model } = project;
    await terminal.enter("First thing");
    await model.request();
    await terminal.enter("Second thing");
    await terminal.shows(/queued/);
    await model.say("Did the first.");
    expect(await model.heard()).toContain("Second thing");
    await model.say("Did the second.");
    const card = await ada.nextCard();
    expect(card.conversation.lastMessage).toBe("Did the second.");
    await terminal.enter("Third thing");
    expect(await model.heard()).toContain("Third thing");
    await becomes(card, { status: "cancelled" });
    await finishTurn(terminal);
  });

  it("offers no ninth reply in a row, which the client would drop", async () => {
    const { ada, model } = project;
    await terminal.enter("Just talk");
    for (let turn = 1; turn <= 8; turn++) {
      await model.say(`Thought ${turn}.`);
      await ada.answer(await ada.nextCard(), { text: `Reply ${turn}` });
      expect(await model.heard()).toContain(`Reply ${turn}`);
    }
    await model.say("Thought 9.");
    expect(await ada.nextCard()).toMatchObject({ kind: "note", text: expect.stringContaining("8 replies") });
    await turnStops();
    expect(terminal.screen()).not.toContain("overriding");
  });
});

it("keeps its MCP tools in the hooks' session after /clear and --continue, and ends a session on quitting", async () => {
  const { ada, finishTurn, interactive, model, sessions } = await connectedProject(server, claude);
  async function sessionOfBoth(terminal, prompt) {
    await terminal.enter(prompt);
    await model.call("ToolSearch", { query: "select:mcp__holdpoint__leave_note" });
    await model.call("mcp__holdpoint__leave_note", { text: prompt });
    const note = await ada.nextCard();
    await model.call(...bash("touch x"));
    const approval = await ada.nextCard();
    expect(note.session).toEqual(approval.session);
    await ada.approve(approval);
    await finishTurn(terminal);
    return note.session.id;
  }
  const first = await interactive(MANUAL);
  const ids = [await sessionOfBoth(first, "At the start")];
  await first.enter("/clear");
  await expect.poll(sessions).toHaveLength(2);
  ids.push(await sessionOfBoth(first, "After clearing"));
  await first.enter("/exit");
  await first.exited();
  await expect.poll(sessions).toMatchObject([{ activity: "ended" }, { activity: "ended" }]);

  const second = await interactive([...MANUAL, "--continue"]);
  ids.push(await sessionOfBoth(second, "After resuming"));
  expect(new Set(ids).size).toBe(3);
  second.close();
});

it("asks from `claude -p`, never holds its turn, and ends its session", async () => {
  const { ada, files, headless, model, sessions } = await connectedProject(server, claude);
  const run = headless(["-p", "Go", ...MANUAL]);
  await model.call(...bash("touch headless"));
  await ada.approve(await ada.nextCard());
  await model.say("Done.");
  expect(await run.exited).toMatchObject({ code: 0 });
  expect(files()).toEqual(["headless"]);
  expect(await ada.list()).toHaveLength(1);
  await expect.poll(sessions).toMatchObject([{ activity: "ended" }]);
});

it("works with the hook file that 0.1.0 wrote", async () => {
  const { ada, cwd, files, interactive, model } = await connectedProject(server, claude);
  writeFile(join(cwd, ".claude/settings.json"), releasedHooks("claude"));
  const terminal = await interactive(MANUAL);
  await terminal.enter("As before");
  await model.call(...bash("touch released"));
  await ada.approve(await ada.nextCard());
  await model.call("AskUserQuestion", questions(plain));
  await ada.answer(await ada.nextCard(), { selected: ["o1"] });
  await model.say("Question for the operator: Anything else?");
  await ada.answer(await ada.nextCard(), { text: "Nothing else" });
  expect(await model.heard()).toContain("Nothing else");
  await model.say("Goodbye.");
  await terminal.shows("Goodbye.");
  await expect.poll(terminal.screen).not.toMatch(/esc to interrupt/);
  expect([files(), (await ada.list()).length]).toEqual([["released"], 3]);
  terminal.close();
});
