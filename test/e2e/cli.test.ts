import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { choose, clientFor, eventually } from "../support/people.ts";
import { BIN, runCli, startCli, startProcess, startServer, tempFolder } from "../support/server.ts";
import { describePolicyCommand } from "./cli-policy.ts";
import { describeRoutingCommands } from "./cli-routing.ts";

const server = await startServer();
const agent = await server.addAgent();
const hp = clientFor(server, agent.key);
const ada = clientFor(server, server.token);

const asAgent = (args, stdin) => runCli(args, { env: agent.env, stdin });
const asAda = (args, stdin) => runCli(args, { env: server.owner.env, stdin });
const database = { question: "Which database?", options: ["Postgres", "SQLite"] };
const deploy = { kind: "approval", tool: { name: "deploy", arguments: { to: "production" } } };

async function asking(args, stdin) {
  const started = startCli(["ask", ...args], { env: agent.env, stdin });
  return { id: (await started.waitFor(/ask_\w+/))[0], exited: started.exited };
}

function fileWith(content) {
  const file = join(tempFolder(), "input");
  writeFileSync(file, content);
  return file;
}

describe.concurrent("holdpoint ask", () => {
  it("prints the answer that a person gives from their own terminal, and confirms it", async () => {
    const { id, exited } = await asking(["Which database?", "--option", "Postgres", "--option", "SQLite"]);
    const answered = await asAda(["answer", id, "--choice", "2", "--comment", "For now"]);
    expect(answered).toMatchObject({ code: 0, stderr: expect.stringContaining("Idempotency key") });
    expect(await exited).toMatchObject({ code: 0, stdout: "SQLite\nComment: For now\n" });
    expect((await ada.asks.get(id)).delivery).toBe("consumed");
  });

  it("exits 3 on a rejection, 4 on an expiry, and 75 when it stops waiting", async () => {
    const { id, exited } = await asking([], JSON.stringify(deploy));
    await asAda(["reject", id, "--comment", "Not on a Friday"]);
    expect(await exited).toMatchObject({ code: 3, stdout: expect.stringContaining("Not on a Friday") });
    const [expired, timedOut] = await Promise.all(
      ["--expires-in", "--timeout"].map((flag) => asAgent(["ask", "Now?", flag, "1s"])),
    );
    expect([expired.code, timedOut.code]).toEqual([4, 75]);
  });

  it("shows what the server ignored, as does a later wait", async () => {
    const asked = await asAgent(["ask", "--no-wait"], JSON.stringify({ ...database, mood: "calm" }));
    const waited = await asAgent(["wait", asked.stdout.trim(), "--timeout", "1s"]);
    for (const { stderr } of [asked, waited]) expect(stderr.match(/mood: Ignored/g)).toHaveLength(1);
  });

  it("exits 4 on an approval that was revoked, for the agent and for a member", async () => {
    const { id, session } = await hp.asks.create(deploy);
    await ada.asks.answer(id, { action: "approve" });
    await ada.sessions.steer(session.id, "Fix the tests first");
    for (const waited of await Promise.all([asAgent(["wait", id]), asAda(["wait", id])]))
      expect(waited).toMatchObject({ code: 4, stdout: expect.stringContaining("Do not run") });
  });

  it("remembers an approval, lists it and revokes it", async () => {
    const call = { name: "Bash", arguments: { command: "make build" } };
    const ask = () => hp.asks.create({ kind: "approval", tool: call });
    const { id } = await ask();
    expect((await asAda(["show", id])).stdout).toMatch(
      /--remember command +Any command like “make build \*”/,
    );
    const { stderr } = await asAda(["answer", id, "--remember", "command", "--for", "1h"]);
    const [standingId] = /sta_\w+/.exec(stderr);
    expect(await hp.tools.authorize(call)).toMatchObject({
      allowed: true,
      ask: { outcome: { standing: standingId } },
    });
    expect((await asAda(["standing"])).stdout).toContain(standingId);
    expect((await asAda(["standing", "revoke", standingId])).code).toBe(0);
    expect((await ada.asks.cancel((await ask()).id)).status).toBe("cancelled");
  });

  it("exits 0 on an approval only once", async () => {
    const id = (await asAgent(["ask", "--no-wait"], JSON.stringify(deploy))).stdout.trim();
    await asAda(["approve", id]);
    expect((await asAgent(["wait", id])).code).toBe(0);
    expect(await asAgent(["wait", id])).toMatchObject({ code: 1, stdout: "" });
  });

  it("reads a file that Windows saved, and lets flags win over it", async () => {
    const text = `\uFEFF${JSON.stringify({ question: "Café?", task_id: "OLD" }, null, 2).replaceAll("\n", "\r\n")}`;
    const file = fileWith(Buffer.from(text, "utf16le"));
    const { stdout } = await asAgent([
      "ask",
      "--from-file",
      file,
      "--task",
      "NEW",
      "--no-block",
      "--no-wait",
      "--json",
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      questions: [{ question: "Café?" }],
      task: "NEW",
      blocking: false,
      warnings: [],
    });
  });

  it.each([
    ['{\n  "question": "A"\n  "options": []\n}', "line 3, column 3"],
    [
      '{"kind": "approval", "tool": {"name": "pay", "arguments": {"to": 9007199254740993}}}',
      "tool.arguments.to",
    ],
  ])("refuses a file that it cannot send unchanged, and says where", async (text, where) => {
    expect(await asAgent(["ask", "--from-file", fileWith(text)])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(where),
    });
  });

  it("says what to set when nothing is", async () => {
    const { code, stderr } = await runCli(["ask", "Ship it?"]);
    expect(code).toBe(1);
    expect(stderr).toContain("export HOLDPOINT_URL=http://127.0.0.1:8787 HOLDPOINT_KEY=");
  });

  it("takes text that starts with a dash, and still refuses an unknown flag", async () => {
    const [asked, mistaken] = await Promise.all([
      asAgent(["ask", "- or +?", "--no-wait", "--json"]),
      asAgent(["ask", "--no-wiat"]),
    ]);
    expect(JSON.parse(asked.stdout).questions[0].question).toBe("- or +?");
    expect(mistaken).toMatchObject({ code: 2, stderr: expect.stringContaining("unknown option") });
  });

  it("leaves a note from standard input", async () => {
    const { stdout } = await asAgent(
      ["note", "-", "--json"],
      "\uFEFF\u001b[32mHalf way\u001b[0m\r\nthere\r\n",
    );
    expect(JSON.parse(stdout)).toMatchObject({ kind: "note", text: "Half way\nthere" });
  });
});

describe.concurrent("a person's commands for runs", () => {
  const jsonOf = async (args) => JSON.parse((await asAda([...args, "--json"])).stdout);
  const own = async (name) => clientFor(server, (await server.addAgent(name)).key);

  it("lists runs, those that need someone first, with an agent's control characters as text", async () => {
    const lister = await own("lister");
    const asking = await lister.asks.create({ ...deploy, session: "asking", task: "RUNS-1" });
    const title = "Evil\u001b[2J\nses_forged  Working";
    const busy = await lister.sessions.reportActivity({ session: "busy", activity: "working", title });
    await lister.asks.create(database);
    await eventually(async () => expect((await lister.sessions.list()).items).toHaveLength(3));
    const { code, stdout, stderr } = await asAda(["runs", "--agent", "Lister"]);
    expect([code, stderr]).toEqual([0, expect.stringContaining("Other asks are waiting too")]);
    expect(stdout.split("\n")).toEqual([
      expect.stringContaining(`${asking.session.id}  Needs you · lister · task RUNS-1 · last heard`),
      "  │ asking",
      expect.stringContaining(`  ${asking.id} │ deploy`),
      expect.stringContaining(`${busy.id}  Working · lister · last heard`),
      "  │ Evil\\u001b[2J ses_forged Working",
      "",
    ]);
    expect((await jsonOf(["runs", "--task", "RUNS-1"])).items).toMatchObject([{ id: asking.session.id }]);
  });

  it("steers a run, calls off an ask and stops the run", async () => {
    const first = await hp.asks.create({ ...database, session: "steered" });
    const { id } = first.session;
    expect((await jsonOf(["steer", id, "For later", "--send-only"])).data.cancelled).toEqual([]);
    const steered = await asAda(["steer", `${server.url}/sessions/${id}`, "- use neither"]);
    expect(steered).toMatchObject({ code: 0, stdout: `Sent. It closed ${first.id}.\n` });
    expect((await hp.asks.get(first.id)).outcome.message).toBe("- use neither");

    const second = await hp.asks.create({ ...deploy, session: "steered" });
    expect(await asAda(["cancel", second.url, "--comment", "Not today"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Not today"),
    });
    expect((await hp.asks.get(second.id)).outcome).toMatchObject({ reason: "by_member" });

    expect(await asAda(["stop", id])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Stopped by Ada"),
    });
    const late = await asAda(["steer", id, "Too late", "--json"]);
    expect([late.code, JSON.parse(late.stdout).code]).toEqual([1, "session_ended"]);
  });

  it("starts a run of an agent by name, says that nothing listens, and guesses no agent", async () => {
    const starter = await own("starter");
    const twins = [await server.addAgent("twin"), await server.addAgent("twin")];
    expect(await asAda(["start", "--agent", "starter", "--task", "START-1", "Fix the build"])).toMatchObject({
      code: 0,
      stdout: "A run of starter is due on START-1.\n",
      stderr: expect.stringContaining("No free worker and no webhook is listening"),
    });
    expect(await starter.tasks.brief("START-1")).toContain("Fix the build");
    const unsure = await asAda(["start", "--agent", "twin", "--task", "START-1"]);
    expect([unsure.code, twins.every(({ id }) => unsure.stderr.includes(id))]).toEqual([1, true]);
    expect(await jsonOf(["start", "--agent", twins[0].id, "--task", "START-1"])).toMatchObject({
      agent: { id: twins[0].id },
      asks: [],
    });
    expect((await asAda(["start", "--agent", "starter"])).code).toBe(2);
  });
});

describe.concurrent("a person's commands", () => {
  it("log in once, keep the token private, and send it to no other server", async () => {
    const env = { HOME: tempFolder() };
    expect((await runCli(["login", await server.owner.signInUrl()], { env })).stdout).toContain(
      "as Ada, with the scope answer",
    );
    expect(statSync(join(env.HOME, ".config/holdpoint/config.json")).mode & 0o777).toBe(0o600);
    const approval = await hp.asks.create(deploy);
    expect((await runCli(["approve", approval.id], { env })).stderr).toContain("scope");
    const elsewhere = await runCli(["list"], { env: { ...env, HOLDPOINT_URL: `${server.url}/other` } });
    expect(elsewhere.stderr).toContain("not signed in");
  });

  it("list and show an agent's text without its control sequences", async () => {
    const hostile = "\u001b]0;x\u0007\u009b2J\u202e";
    const ask = await hp.asks.create({
      question: `Hi${hostile}`,
      context: hostile,
      options: [hostile + 1, "B"],
      session: "odd",
      task: "ODD",
    });
    await eventually(async () => expect((await ada.asks.list({ task: "ODD" })).items).toHaveLength(1));
    const commands = [
      ["list", "--agent", "builder", "--session", "odd"],
      ["inbox", "--task", "ODD"],
      ["show", ask.url],
      ["show", ask.id, "--json"],
      ["task", "show", "ODD"],
    ];
    for (const { code, stdout } of await Promise.all(commands.map((args) => asAda(args)))) {
      expect(code).toBe(0);
      expect(stdout).toContain(ask.id);
      expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    }
  });

  it("answer by task and wording, retry by key, and learn who was first", async () => {
    await hp.asks.create({ question: "Which queue should retries use?", task: "Q-1" });
    const args = ["answer", "--task", "Q-1", "--question", "which queue", "--text", "The slow one"];
    expect((await asAda([...args, "--key", "k1"])).code).toBe(0);
    await eventually(async () =>
      expect((await ada.asks.list({ task: "Q-1" })).items[0]?.status).toBe("answered"),
    );
    expect((await asAda([...args, "--key", "k1"])).code).toBe(0);
    expect(await asAda(args)).toMatchObject({ code: 1, stderr: expect.stringContaining("Ada answered") });
  });

  it("answer once when the reply is lost on its way back", async () => {
    const keys = [];
    const proxy = createServer(async (request, response) => {
      const key = request.headers["idempotency-key"];
      const sent = key && (await buffer(request)).toString();
      const { status, body } = await server.request(
        request.method,
        request.url,
        sent,
        key && { "idempotency-key": key },
      );
      if (key && keys.push(key) === 1) response.destroy();
      else response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    });
    await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
    const env = { ...server.owner.env, HOLDPOINT_URL: `http://127.0.0.1:${proxy.address().port}` };
    const { id } = await hp.asks.create(database);
    const { code, stderr } = await runCli(["answer", id, "--choice", "1"], { env });
    proxy.close();
    const [, printed] = /Idempotency key: (\w+)/.exec(stderr);
    expect([code, keys]).toEqual([0, [printed, printed]]);
  });

  it("list the API's own page, which says when there is more", async () => {
    for (const question of ["One?", "Two?"]) await hp.asks.create({ question, task: "PAGED" });
    await eventually(async () => expect((await ada.asks.list({ task: "PAGED" })).items).toHaveLength(2));
    const { stdout } = await asAda(["list", "--task", "PAGED", "--limit", "1", "--json"]);
    expect(JSON.parse(stdout)).toEqual(await ada.asks.list({ task: "PAGED", status: "pending", limit: 1 }));
  });

  it("refuse no answer, two answers and a choice that is not there", async () => {
    const { id } = await hp.asks.create(database);
    const mistakes = [[], ["--choice", "1", "--skip"], ["--choice", "3"], ["--choice", "1,2"]];
    for (const { code } of await Promise.all(mistakes.map((flags) => asAda(["answer", id, ...flags]))))
      expect(code).toBe(2);
    expect((await ada.asks.get(id)).status).toBe("pending");
  });

  it("export every record", async () => {
    const { id } = await hp.asks.create({ ...database, task: "EXPORT" });
    await eventually(async () => expect((await ada.asks.list({ task: "EXPORT" })).items).toHaveLength(1));
    const file = join(tempFolder(), "all.jsonl");
    expect((await asAda(["export", "--output", file])).code).toBe(0);
    const lines = readFileSync(file, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual({ type: "ask", data: expect.objectContaining({ id }) });
    expect(lines.map(({ type }) => type)).not.toContain("next");
    expect(lines.at(-1)).toEqual({ type: "end", data: { lines: lines.length - 1 } });
  });
});

// util-linux's `script` lends the terminal. macOS has another, with other flags.
describe.runIf(process.platform === "linux")("holdpoint inbox in a terminal", () => {
  it("chooses by number, takes Other, skips, leaves on a blank, and hides a secret", async () => {
    const inputs = [
      database,
      database,
      { ...database, allowSkip: true },
      database,
      database,
      { kind: "secret", name: "PIN", needs: "To sign" },
    ];
    const asks = [];
    for (const input of inputs) asks.push(await hp.asks.create({ ...input, task: "INBOX" }));
    await eventually(async () => expect((await ada.asks.list({ task: "INBOX" })).items).toHaveLength(6));
    const command = `'${process.execPath}' '${BIN}' inbox --task INBOX`;
    const inbox = startProcess("script", ["-qec", command, "/dev/null"], {
      env: server.owner.env,
      stdin: null,
    });
    const type = async (prompt, line) => {
      await inbox.waitFor(prompt);
      inbox.stdout = "";
      inbox.child.stdin.write(`${line}\r`);
    };

    await type(/1 of 6.*> /s, "7");
    await type(/not one of the choices.*> /s, "2: it is small");
    await type(/2 of 6.*> /s, "o");
    await type(/Other: /, "DuckDB");
    await type(/3 of 6.*> /s, "s");
    await type(/4 of 6.*> /s, "");
    await inbox.waitFor(/5 of 6.*> /s);
    await choose(ada, asks[4], "o1");
    await type(/> /, "2");
    await type(/Yours was not recorded.*6 of 6.*> /s, "1");
    await type(/hidden/, "open sesame");

    const { code, stdout } = await inbox.exited;
    expect([code, stdout.includes("sesame"), stdout.includes("1 left for later")]).toEqual([0, false, true]);
    const after = await Promise.all(asks.map(({ id }) => ada.asks.get(id)));
    expect(after.map(({ status }) => status)).toEqual([
      "answered",
      "answered",
      "skipped",
      "pending",
      "answered",
      "answered",
    ]);
    expect(after[0].outcome.answers.q1).toMatchObject({ labels: ["SQLite"], text: "it is small" });
    expect(after[1].outcome.answers.q1.text).toBe("DuckDB");
    expect((await hp.asks.release(asks[5].id, asks[5].session.id)).value).toBe("open sesame");
  });
});

describePolicyCommand(server);
describeRoutingCommands(server);
