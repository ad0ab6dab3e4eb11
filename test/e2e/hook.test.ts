import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { phoneOf } from "../support/phone.ts";
import { runCli, startCli, startServer, tempFolder } from "../support/server.ts";

const server = await startServer();
const cwd = join(tempFolder(), "shop");
execFileSync("git", ["init", "--quiet", "--initial-branch", "fix-login", cwd]);

const bash = { tool_name: "Bash", tool_input: { command: "rm -rf dist" } };
const permission = { hook_event_name: "PermissionRequest", ...bash };
const preToolUse = { hook_event_name: "PreToolUse", tool_use_id: "toolu_1", ...bash };
const postToolUse = { hook_event_name: "PostToolUse", tool_use_id: "toolu_1", tool_response: {}, ...bash };
const stop = (said) => ({ hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: said });
const option = (label) => ({ label, description: `About ${label}` });
const questions = [
  {
    question: "Which database?",
    header: "Storage",
    multiSelect: false,
    options: ["Postgres (Recommended)", "SQLite"].map(option),
  },
  {
    question: "Which checks?",
    header: "CI",
    multiSelect: true,
    options: ["Lint", "Other", "Types"].map(option),
  },
  { question: "Which name?", header: "Name", multiSelect: false, options: ["A", "B"].map(option) },
];
const askUser = { ...preToolUse, tool_name: "AskUserQuestion", tool_input: { questions } };

async function setUp(host = "claude") {
  const agent = await server.addAgent();
  // These tests may themselves be run by a coding agent, whose variables the hook would read.
  const env = { ...agent.env, HOME: tempFolder(), CLAUDE_CODE_SESSION_ATTENDED: "1" };
  /** Starts the hook as the host would. `reply` is what it prints, or null. */
  function fire(event, { flags = [], more = {} } = {}) {
    const common = { session_id: "0b1c", transcript_path: "/dev/null", cwd };
    const stdin = typeof event === "string" ? event : JSON.stringify({ ...common, ...event });
    const hook = startCli(["hook", host, ...flags], { env: { ...env, ...more }, stdin });
    const reply = hook.exited.then(({ code, stdout }) => {
      expect(code).toBe(0);
      return stdout ? JSON.parse(stdout) : null;
    });
    return { ...hook, reply };
  }
  return { agent, env, fire, ada: phoneOf(server, agent) };
}

/** The environment of a process in which SIGUSR2 fires the timers due in the minute before `seconds`. */
function skippingTo(seconds) {
  const preload = `
    const real = setTimeout;
    globalThis.setTimeout = (fire, ms, ...rest) => {
      if (ms > ${(seconds - 60) * 1000} && ms <= ${seconds * 1000}) process.once("SIGUSR2", () => fire(...rest));
      return real(fire, ms, ...rest);
    };`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}` };
}

const decided = (decision) => ({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
const continuation = (reply) => reply.reason ?? reply.hookSpecificOutput.additionalContext;
const denied = (reason) => ({
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining(reason),
  },
});

describe("Claude Code", () => {
  it("gets AskUserQuestion's answers under its own labels, from a card titled by folder and branch", async () => {
    const { ada, fire } = await setUp();
    const { reply } = fire(askUser);
    const card = await ada.nextCard();
    expect(card.session.title).toBe("shop · fix-login");
    const answers = {
      q1: { selected: ["o1"], text: "Version 17" },
      q2: { selected: ["o1", "o3"] },
      q3: { text: "Zed" },
    };
    await ada.decide(card, { action: "answer", answers, comment: "Thanks" });
    expect((await reply).hookSpecificOutput).toEqual({
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      updatedInput: {
        questions,
        answers: {
          "Which database?": "Postgres (Recommended)",
          "Which checks?": "Lint, Types",
          "Which name?": "Zed",
        },
        annotations: { "Which database?": { notes: "Version 17\n\nThanks" } },
      },
    });
    expect((await ada.read(card)).delivery).toBe("consumed");
  });

  it.each([
    [{}, { ok: true, summary: null }],
    [
      { hook_event_name: "PostToolUseFailure", error: "Exit code 1" },
      { ok: false, summary: "Exit code 1" },
    ],
    [{ tool_response: { backgroundTaskId: "b1" } }, undefined],
  ])("reports how an approved call went: %j", async (ending, result) => {
    const { ada, fire } = await setUp();
    const { reply } = fire(permission);
    const card = await ada.approve(await ada.nextCard());
    await reply;
    await fire({ ...postToolUse, ...ending }).reply;
    expect((await ada.read(card)).result).toEqual(result && { ...result, at: expect.any(String) });
  });

  it("gets two decisions for two identical calls, and the edit and comment from the next hook", async () => {
    const { ada, fire } = await setUp();
    const first = fire(permission);
    const edit = { command: "rm -rf dist/tmp" };
    await ada.approve(await ada.nextCard(), { arguments: edit, comment: "Only tmp" });
    expect(await first.reply).toEqual(decided({ behavior: "allow", updatedInput: edit }));
    expect((await fire(postToolUse).reply).hookSpecificOutput.additionalContext).toMatch(/edited.*Only tmp/s);

    const second = fire(permission);
    await ada.reject(await ada.nextCard(), "Not again");
    expect(await second.reply).toEqual(
      decided({ behavior: "deny", message: expect.stringContaining("Not again") }),
    );
  });

  it("tells the model to explain when a person asked back", async () => {
    const { ada, fire } = await setUp();
    const { reply } = fire(preToolUse);
    await ada.askBack(await ada.nextCard(), "Why?");
    expect(await reply).toEqual(denied("Why?\n\nAnswer that first: then ask again"));
  });

  it("hears a steering message in place of the call, and any other in the next hook, once", async () => {
    const { ada, fire } = await setUp();
    const { reply } = fire(preToolUse);
    const card = await ada.nextCard();
    await ada.say(card, "Fix the tests first", true);
    expect(await reply).toEqual(denied("Fix the tests first"));

    await ada.say(card, "Use pnpm");
    expect(await fire({ ...postToolUse, agent_id: "subagent" }).reply).toBeNull();
    const { additionalContext } = (await fire(postToolUse).reply).hookSpecificOutput;
    expect(additionalContext).toBe("News for you, from Holdpoint:\n\nAda says: Use pnpm");
    await ada.say(card, "Then the docs");
    expect(continuation(await fire(stop("Done.")).reply)).toMatch(/Holdpoint:\n\nAda says: Then the docs$/);
    expect(await fire(stop("Done.")).reply).toBeNull();
    await ada.say(card, "Keep the table");
    const reason = continuation(await fire(stop("Question for the operator: Drop the table?")).reply);
    expect(reason).toMatch(/Keep the table.*has not been sent/s);
  });

  it("follows the operator's policy without a card", async () => {
    const { ada, agent, fire } = await setUp();
    const toolPolicy = [
      { tool: "Read", verdict: "allow" },
      { tool: "Bash", verdict: "deny" },
    ];
    await server.request("PATCH", `/v1/agents/${agent.id}`, { toolPolicy });
    const allowed = await fire({ ...permission, tool_name: "Read" }).reply;
    expect(allowed.hookSpecificOutput.decision.behavior).toBe("allow");
    expect((await fire(permission).reply).hookSpecificOutput.decision.behavior).toBe("deny");
    expect(await ada.list()).toEqual([]);
  });

  it("can still ask after someone has ended its session", async () => {
    const { ada, fire } = await setUp();
    const first = fire(preToolUse);
    await server.request("POST", `/v1/sessions/${(await ada.nextCard()).session.id}/end`, {
      reason: "cancelled",
    });
    expect(await first.reply).toMatchObject({ continue: false, ...denied("Ada stopped this run") });
    const second = fire(preToolUse);
    await ada.approve(await ada.nextCard());
    expect((await second.reply).hookSpecificOutput.permissionDecision).toBe("allow");
  });

  it("does not run a call whose approval a steer revoked before the hook claimed it", async () => {
    const { ada, fire } = await setUp();
    const hook = fire(permission);
    const card = await ada.nextCard();
    hook.child.kill("SIGSTOP");
    await ada.approve(card);
    await ada.say(card, "Wait, no", true);
    hook.child.kill("SIGCONT");
    expect(await hook.reply).toEqual(
      decided({ behavior: "deny", message: expect.stringContaining("did not run") }),
    );
    expect((await fire(postToolUse).reply).hookSpecificOutput.additionalContext).toContain("Wait, no");
  });

  it("stays stopped, for subagents and timers too, until the user's next prompt", async () => {
    const { agent, fire } = await setUp();
    const prompt = { hook_event_name: "UserPromptSubmit", prompt: "Go" };
    await fire(prompt).reply;
    const { body } = await agent.request("POST", "/v1/sessions/activity", {
      session: "claude-0b1c",
      activity: "working",
    });
    await server.request("POST", `/v1/sessions/${body.id}/end`, { reason: "cancelled" });
    for (const event of [
      { ...postToolUse, agent_id: "a" },
      postToolUse,
      { ...prompt, source: "loop_wakeup" },
    ])
      expect(await fire(event).reply).toEqual({
        continue: false,
        stopReason: "Ada stopped this run from Holdpoint.",
      });
    expect([await fire(prompt).reply, await fire(postToolUse).reply]).toEqual([null, null]);
  });

  it("keeps open the card of a call when its twin, which was approved, finishes", async () => {
    const { ada, fire } = await setUp();
    const first = fire(permission);
    const approved = await ada.nextCard();
    const second = fire(permission);
    const twin = await ada.nextCard();
    await ada.approve(approved);
    await first.reply;
    await fire(postToolUse).reply;
    expect((await ada.read(twin)).status).toBe("pending");
    await fire(stop("Done.")).reply;
    expect([await second.reply, (await ada.read(twin)).status]).toEqual([null, "cancelled"]);
  });

  it("asks where it cannot write its state", async () => {
    const { ada, fire } = await setUp();
    const { reply } = fire(permission, { more: { XDG_CONFIG_HOME: join(cwd, ".git/HEAD") } });
    await ada.approve(await ada.nextCard());
    expect(await reply).toEqual(decided({ behavior: "allow" }));
  });

  it("says once that the terminal waits on a prompt that fires only a notification, until the call ends", async () => {
    const { ada, fire } = await setUp();
    const message = "A sandboxed command needs network access";
    for (const notification_type of ["idle_prompt", "permission_prompt", "permission_prompt"])
      await fire({ hook_event_name: "Notification", notification_type, message }).reply;
    const note = await ada.nextCard();
    expect(note.text).toBe(`Claude Code is waiting in its terminal: ${message}`);
    const activity = async () =>
      (await server.request("GET", `/v1/sessions/${note.session.id}`)).body.activity;
    expect(await activity()).toBe("needs_you");
    await fire(postToolUse).reply;
    expect([await activity(), (await ada.read(note)).status]).toEqual(["working", "cancelled"]);
    expect(await ada.list()).toHaveLength(1);
  });

  it("leaves no note for a notification about a prompt that is on a card, or has just been answered", async () => {
    const { ada, fire } = await setUp();
    const notification = {
      hook_event_name: "Notification",
      notification_type: "permission_prompt",
      message: "Hi",
    };
    const { reply } = fire(permission);
    const card = await ada.nextCard();
    await fire(notification).reply;
    const late = fire(notification);
    late.child.kill("SIGSTOP");
    await ada.approve(card);
    await reply;
    late.child.kill("SIGCONT");
    await late.reply;
    expect(await ada.list()).toHaveLength(1);
  });

  it("says that a turn ended on an error, and withdraws that note at the first prompt that reaches the server", async () => {
    const { ada, fire } = await setUp();
    await fire({ hook_event_name: "StopFailure", error: "rate_limit" }).reply;
    const note = await ada.nextCard();
    expect(note.text).toContain("turn ended on an error (rate_limit)");
    const prompt = { hook_event_name: "UserPromptSubmit", prompt: "Again" };
    await fire(prompt, { more: { HOLDPOINT_KEY: "hpa_wrong" } }).reply;
    expect((await ada.read(note)).status).toBe("pending");
    await fire(prompt).reply;
    expect((await ada.read(note)).status).toBe("cancelled");
  });

  it("tells two conversations in one folder apart", async () => {
    const { ada, fire } = await setUp();
    const titles = [];
    for (const session_id of ["one", "two"]) {
      const { reply } = fire({ ...permission, session_id });
      const card = await ada.nextCard();
      titles.push(card.session.title);
      await ada.approve(card);
      await reply;
    }
    expect(titles).toEqual(["shop · fix-login", "shop · fix-login · 2"]);
  });

  it("raises no card for the fork that suggests prompts, under `holdpoint run`, or while a subagent runs", async () => {
    const { ada, fire } = await setUp();
    const flags = ["--follow-up"];
    const hooks = [
      fire({ ...askUser, agent_id: "fork" }),
      fire(stop("Done."), { flags, more: { HOLDPOINT_BRIEF: "brief.md" } }),
      fire({ ...stop("Waiting."), background_tasks: [{ type: "subagent" }] }, { flags }),
    ];
    for (const { reply } of hooks) expect(await reply).toBeNull();
    expect(await ada.list()).toEqual([]);
  });
});

it.each(["claude", "codex"])("a %s turn that ends with a marker goes on with the answer", async (host) => {
  const { ada, fire } = await setUp(host);
  const taught = (await fire({ hook_event_name: "SessionStart", source: "startup" }).reply)
    .hookSpecificOutput;
  const ending = stop(
    `I added the table.\n\n${taught.additionalContext.split("\n").at(-1).replace("<your question>", "Drop the old one?")}`,
  );
  const { reply } = fire(ending);
  const card = await ada.nextCard();
  expect(card).toMatchObject({
    questions: [{ question: "Drop the old one?" }],
    context: expect.stringContaining("I added"),
  });
  await ada.answer(card, { text: "Keep it a week" });
  const text = expect.stringContaining("Answer: Keep it a week");
  expect(await reply).toEqual(
    host === "codex"
      ? { decision: "block", reason: text }
      : { hookSpecificOutput: { hookEventName: "Stop", additionalContext: text } },
  );
});

it("Codex gets a bare allow, on a card that cannot be edited", async () => {
  const { ada, fire } = await setUp("codex");
  const { reply } = fire({ ...permission, turn_id: "1", model: "m", permission_mode: "default" });
  const card = await ada.nextCard();
  expect(card.allowEdit).toBe(false);
  await ada.approve(card);
  expect(await reply).toEqual(decided({ behavior: "allow" }));
});

it("Codex's call is asked about unless its transcript shows that it stays in the sandbox", async () => {
  const { ada, agent, fire } = await setUp("codex");
  await server.request("PATCH", `/v1/agents/${agent.id}`, {
    toolPolicy: [{ tool: "Bash", verdict: "allow" }],
  });
  const called = (cmd, more) => ({
    payload: { type: "function_call", arguments: JSON.stringify({ cmd, ...more }) },
  });
  const plain = called(bash.tool_input.command);
  const leaving = called(bash.tool_input.command, { sandbox_permissions: "require_escalated" });
  function request(...lines) {
    const path = join(tempFolder(), "transcript.jsonl");
    writeFileSync(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    return fire({ ...permission, transcript_path: path }).reply;
  }
  expect(await request(plain)).toEqual(decided({ behavior: "allow" }));
  for (const [lines, shown] of [
    [[leaving, plain], "require_escalated"],
    [[called("ls")], "unknown"],
  ]) {
    const reply = request(...lines);
    const card = await ada.nextCard();
    expect(card.tool.arguments.sandbox_permissions).toBe(shown);
    await ada.reject(card, "No");
    await reply;
  }
});

describe.each([
  ["PreToolUse denies", preToolUse, denied("Nobody decided")],
  ["PermissionRequest falls back to the terminal", permission, null],
])("%s", (_name, event, expected) => {
  it("on a signal, having withdrawn its ask", async () => {
    const { ada, fire } = await setUp();
    const hook = fire(event);
    const card = await ada.nextCard();
    hook.child.kill("SIGTERM");
    expect(await hook.reply).toEqual(expected);
    expect((await ada.read(card)).outcome.reason).toBe("withdrawn");
  });

  it("30 seconds before the host's timeout, having withdrawn its ask", async () => {
    const { ada, fire } = await setUp();
    const hook = fire(event, { flags: ["--timeout", "1h"], more: skippingTo(3570) });
    const card = await ada.nextCard();
    hook.child.kill("SIGUSR2");
    expect(await hook.reply).toEqual(expected);
    expect((await hook.exited).stderr).toContain("time ran out");
    expect((await ada.read(card)).outcome.reason).toBe("withdrawn");
  });

  it("with no key, a wrong one, a broken event or a number that parsing would change", async () => {
    const { ada, fire } = await setUp();
    const whole = JSON.stringify({ session_id: "s", ...event });
    const hooks = [
      fire(event, { more: { HOLDPOINT_KEY: undefined } }),
      fire(event, { more: { HOLDPOINT_KEY: "hpa_wrong" } }),
      fire(whole.slice(0, -5)),
      fire(whole.replace('"rm -rf dist"', "9007199254740993")),
    ];
    for (const { reply } of hooks) expect(await reply).toEqual(expected);
    expect(await ada.list()).toEqual([]);
  });
});

it("`away off` hands a waiting prompt, and every later one, to the terminal", async () => {
  const { ada, env, fire } = await setUp();
  const waiting = fire(askUser);
  const card = await ada.nextCard();
  expect((await runCli(["away", "off", "--json"], { env })).stdout).toBe('{"away":false}\n');
  expect(await waiting.reply).toBeNull();
  expect((await ada.read(card)).outcome.reason).toBe("withdrawn");
  expect(await fire(preToolUse).reply).toBeNull();

  await runCli(["away", "on"], { env });
  const again = fire(permission);
  await ada.approve(await ada.nextCard());
  expect((await again.reply).hookSpecificOutput.decision.behavior).toBe("allow");
});

it("PreToolUse denies when the server is down", async () => {
  const { fire } = await setUp();
  await server.stop();
  expect(await fire(preToolUse).reply).toEqual(denied("Cannot reach Holdpoint"));
});
