import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeEach, describe, expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { codex, escalated, NO_DAEMON } from "./support/codex.ts";
import { textOf } from "./support/model.ts";
import { programOf } from "./support/packages.ts";
import { connectedProject, releasedHooks, writeFile } from "./support/project.ts";
import { sharedCases } from "./support/shared-cases.ts";

const server = await startServer();
const asking = (command) => ["exec_command", escalated(command)];
const free = ["exec_command", { cmd: "pwd" }];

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
    project = await connectedProject(server, codex);
    terminal = await project.interactive(NO_DAEMON);
  });
  afterAll(() => terminal?.close());

  /** A hook cannot end a turn of Codex's, so a model that carries on must get nothing done. */
  async function turnStops() {
    const { files, model } = project;
    expect(await model.heard()).toContain("Ada stopped this run");
    await model.call("exec_command", { cmd: "touch regardless" });
    expect(await model.heard()).toContain("Ada stopped this run");
    await model.say("Question for the operator: May I go on?");
    await expect.poll(terminal.screen).not.toMatch(/esc to interrupt/);
    expect(files()).not.toContain("regardless");
  }

  sharedCases(server, () => ({ ...project, terminal, turnStops }), { asking, free });

  it("guarantee 11, doubt asks: a rule that allows a command does not let it leave the sandbox", async () => {
    const { ada, agent, files, finishTurn, model } = project;
    const rule = {
      tool: "Bash",
      when: [{ path: "command", op: "command", value: "mkdir *" }],
      verdict: "allow",
    };
    expect((await server.request("PATCH", `/v1/agents/${agent.id}`, { toolPolicy: [rule] })).status).toBe(
      200,
    );
    await terminal.enter("Get out");
    await model.call(...asking("mkdir outside"));
    const card = await ada.nextCard();
    expect(card.tool.arguments).toMatchObject({ sandbox_permissions: "require_escalated" });
    await ada.reject(card, "Stay in");
    await finishTurn(terminal);
    expect(files()).not.toContain("outside");
  });

  it("has its MCP tools from the first turn, in the hooks' session", async () => {
    const { ada, finishTurn, model, sessions } = project;
    await terminal.enter("Leave a note");
    await model.call("leave_note", { text: "Halfway" }, { namespace: "mcp__holdpoint" });
    const note = await ada.nextCard();
    expect(note.session.name).toMatch(/^codex-/);
    await finishTurn(terminal);
    await expect
      .poll(async () => (await sessions()).filter(({ status }) => status !== "ended"))
      .toMatchObject([{ id: note.session.id }]);
  });

  it("carries `request_user_input` in plan mode", async () => {
    const { ada, becomes, finishTurn, model } = project;
    await terminal.enter("/plan");
    await terminal.shows("Plan mode");
    await terminal.enter("Think first");
    const options = ["Postgres (Recommended)", "SQLite"].map((label) => ({
      label,
      description: "A database",
    }));
    const questions = [{ id: "database", header: "Storage", question: "Which database?", options }];
    await model.call("request_user_input", { questions }, { namespace: "message_user" });
    const card = await ada.nextCard();
    await ada.decide(card, { action: "answer", answers: { database: { selected: ["o2"] } } });
    expect(await model.heard()).toMatch(/The user answered.*Which database\?.*SQLite/s);
    await becomes(card, { delivery: "consumed" });
    await finishTurn(terminal);
  });

  it("ends its session on quitting, and goes on in a new one when it is resumed", async () => {
    const { ada, files, finishTurn, interactive, model, sessions } = project;
    await terminal.enter("/quit");
    await terminal.exited();
    await expect.poll(async () => (await sessions()).filter(({ status }) => status !== "ended")).toEqual([]);
    terminal.close();
    terminal = await interactive(["resume", "--last", ...NO_DAEMON]);
    await terminal.enter("Carry on");
    await model.call(...asking("touch resumed"));
    await ada.approve(await ada.nextCard());
    await finishTurn(terminal);
    expect(files()).toContain("resumed");
  });

  it("never holds the turn of `codex exec`", async () => {
    const { ada, headless, model, sessions } = project;
    const before = [(await ada.list()).length, (await sessions()).length];
    const run = headless(["exec", "Go"]);
    expect(await model.heard()).toContain("Question for the operator");
    await model.say("Done.");
    expect(await run.exited).toMatchObject({ code: 0 });
    await expect.poll(sessions).toHaveLength(before[1] + 1);
    expect(await ada.list()).toHaveLength(before[0]);
  });
});

it("keeps its sandbox under the resume command in the docs", async () => {
  const { ada, agent, holdpoint, home, model } = await connectedProject(server, codex);
  const config = join(home, ".codex/config.toml");
  writeFile(config, `sandbox_mode = "read-only"\n${readFileSync(config, "utf8")}`);
  const docs = readFileSync(join(import.meta.dirname, "../../docs/run.md"), "utf8");
  const [, resume] = docs.match(/--resume-command '(codex .*)'/);
  const first = ["codex", "exec", "--sandbox", "workspace-write", "Go. {brief}"];
  const PATH = `${dirname(programOf("codex"))}:${dirname(process.execPath)}:/usr/bin:/bin`;
  const run = holdpoint(["run", "--task", "SHOP-1", "--resume-command", resume, "--", ...first], {
    ...agent.env,
    PATH,
  });
  await model.say("Question for the operator: Which colour?");
  await ada.answer(await ada.nextCard(), { text: "Teal" });
  const { body, heard } = await model.request();
  expect(heard).toContain("Teal");
  expect(
    textOf(body.input)
      .match(/`sandbox_mode` is `[\w-]+`/g)
      .at(-1),
  ).toContain("workspace-write");
  await model.say("Done.");
  expect(await run).toMatchObject({ code: 0 });
});

it("works with the hook file that 0.1.0 wrote", async () => {
  const { ada, cwd, files, interactive, model } = await connectedProject(server, codex);
  writeFile(join(cwd, ".codex/hooks.json"), releasedHooks("codex"));
  const terminal = await interactive(NO_DAEMON);
  await terminal.enter("As before");
  await model.call(...asking("touch released"));
  await ada.approve(await ada.nextCard());
  await model.say("Question for the operator: Anything else?");
  await ada.answer(await ada.nextCard(), { text: "Nothing else" });
  expect(await model.heard()).toContain("Nothing else");
  await model.say("Goodbye.");
  await terminal.shows("Goodbye.");
  await expect.poll(terminal.screen).not.toMatch(/esc to interrupt/);
  expect([files(), (await ada.list()).length]).toEqual([["released"], 2]);
  terminal.close();
});
