import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkouts, git } from "../support/git.ts";
import { clientFor, eventually, pendingAsks, reply } from "../support/people.ts";
import { BIN, startCli, startProcess, startServer, tempFolder } from "../support/server.ts";

const server = await startServer();
const ada = clientFor(server, server.token);

const HOLDPOINT = `'${process.execPath}' '${BIN}'`;
/** An agent with no tools: it asks until its brief holds the answer. */
const ASKS = `grep -q Postgres "$HOLDPOINT_BRIEF" && echo "Using Postgres" || echo "Question for the operator: Which database?"`;
const WAITS_FOR_GO = "until [ -e go ]; do sleep 0.05; done";
const ASSIST = JSON.stringify({
  kind: "assist",
  tried: [{ command: "make", exitCode: 2, output: "403" }],
  needs: "Access",
  unblocks: "The build",
});
const SECRET = JSON.stringify({ kind: "secret", name: "DB_PASS", needs: "To migrate" });

/** An agent and a task of their own, so that no test's worker takes another's resume. */
async function scene(task) {
  const agent = await server.addAgent(task);
  const folder = tempFolder();
  const start = (args, { cwd = folder, env } = {}) => startCli(args, { cwd, env: { ...agent.env, ...env } });
  return {
    task,
    start,
    hp: clientFor(server, agent.key),
    run: (flags, script, options) =>
      start(["run", "--task", task, ...flags, "--", "sh", "-c", script], options),
    worker: (flags, script, options) => start(["worker", ...flags, "--", "sh", "-c", script], options),
    shell: (script, cwd) =>
      startProcess("sh", ["-c", script], { cwd, env: { ...agent.env, HOLDPOINT_TASK: task } }),
    open: (count) => pendingAsks(ada, { task }, count),
    state: () => ada.tasks.get(task),
    read: (file) => readFileSync(join(folder, file), "utf8"),
    go: () => writeFileSync(join(folder, "go"), ""),
  };
}

/** A scene whose run has stopped at a question that is now answered. */
async function resumable(task) {
  const stopped = await scene(task);
  await stopped.run(["--no-wait"], ASKS).exited;
  const [ask] = await stopped.open();
  await reply(ada, ask, "Postgres");
  await eventually(async () => expect(await stopped.hp.tasks.resumes()).toHaveLength(1));
  return { ...stopped, ask };
}

const deliveryOf = async ({ id }) => (await ada.asks.get(id)).delivery;

/** Gone, or dead and not yet reaped. */
const untilGone = (pid) =>
  eventually(() =>
    expect(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout).toMatch(/^\s*(Z|$)/),
  );

/** Asks leave to deploy and stops. Once its brief says how, it claims the approval, deploys and reports. */
const DEPLOYS = `id=$(grep -o 'holdpoint wait ask_[a-z0-9_]*' "$HOLDPOINT_BRIEF" | cut -d' ' -f3)
  [ -n "$id" ] || { echo '{"tool": {"name": "deploy", "arguments": {}}}' | ${HOLDPOINT} ask --blocks-task --no-wait; exit; }
  ${HOLDPOINT} wait "$id" --claim $$ && echo once >> deployed && ${HOLDPOINT} result "$id" --claim $$ --ok "Live"
  if ${HOLDPOINT} wait "$id" --claim $$; then echo twice >> deployed; fi`;

describe.concurrent("holdpoint run", () => {
  it.for(["waits", "leaves it to a worker"])("%s, when an approval blocks the task", async (how) => {
    const { start, run, worker, open, read, hp } = await scene(`APPROVAL-${how.length}`);
    const running = run(how === "waits" ? [] : ["--no-wait"], DEPLOYS);
    await running.waitFor(/is waiting on a person/);
    if (how !== "waits") expect((await running.exited).code).toBe(75);
    const [ask] = await open();
    await ada.asks.answer(ask.id, { action: "approve" });
    if (how !== "waits") await eventually(async () => expect(await hp.tasks.resumes()).toHaveLength(1));
    expect((await (how === "waits" ? running : worker(["--once"], DEPLOYS)).exited).code).toBe(0);
    expect(read("deployed")).toBe("once\n");
    expect((await ada.asks.get(ask.id)).result).toMatchObject({ ok: true, summary: "Live" });
    expect((await start(["show", ask.id]).exited).stdout).toContain("the call succeeded.\n│ Live");
  });

  it("waits at a marker, repeats the command with the answer, and keeps the decisions", async () => {
    const { run, open, read, task, state } = await scene("WAIT");
    const running = run(["--decisions", "docs/decisions.md"], ASKS);
    const [ask] = await open();
    expect(ask).toMatchObject({
      blocking: true,
      humanOnly: true,
      expiresAt: null,
      questions: [{ question: "Which database?" }],
    });
    await reply(ada, ask, "Postgres");
    expect(await running.exited).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/database\?\nUsing Postgres\n$/),
    });
    expect(await deliveryOf(ask)).toBe("consumed");
    expect(await ada.sessions.get(ask.session.id)).toMatchObject({
      endReason: "completed",
      output: expect.stringContaining("Using"),
    });
    expect(read("docs/decisions.md")).toBe(await ada.tasks.decisions(task));
    expect((await state()).resumes).toEqual([]);
  });

  it("asks even if the command failed, runs nothing while blocked, and does not ask again once answered", async () => {
    const { run, open } = await scene("GATE");
    const asks = "echo 'Question for the operator: Use UTC?'";
    expect((await run(["--no-wait"], `${asks}; exit 9`).exited).code).toBe(75);
    const [ask] = await open();
    expect(await run([], "echo ran").exited).toMatchObject({
      code: 75,
      stdout: "",
      stderr: expect.stringContaining(ask.id),
    });
    await reply(ada, ask, "Yes");
    expect((await run(["--no-wait"], `echo {brief}; ${asks}`).exited).code).toBe(0);
    expect((await run(["--no-wait"], asks).exited).code).toBe(0);
    expect((await run(["--no-wait", "--stage", "other"], asks).exited).code).toBe(75);
  });

  it("gives a steering message to the resume command", async () => {
    const { run, open } = await scene("STEER");
    const running = run(["--resume-command", "printf 'again %s' {brief}"], ASKS);
    await ada.sessions.steer((await open())[0].session.id, "Use $(files) instead");
    expect(await running.exited).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/again .*Use \$\(files\) instead/s),
    });
  });

  it("exits 4 when its question is called off", async () => {
    const { run, open } = await scene("OFF");
    const running = run([], ASKS);
    await ada.asks.cancel((await open())[0].id);
    expect((await running.exited).code).toBe(4);
  });

  it("exits as its command did, and withholds what would let it answer itself", async () => {
    const { run, start, task } = await scene("EXIT");
    const env = {
      HOLDPOINT_TOKEN: server.token,
      HEADER: `Bearer ${server.token}`,
      HOLDPOINT_SETUP_TOKEN: "withheld".repeat(3),
      ALIAS: "withheld".repeat(3),
      HOLDPOINT_SECRET_KEY: "withheld",
    };
    const { code, stdout, stderr } = await run(["--json"], "env; exit 7", { env }).exited;
    expect([code, JSON.parse(stdout).endReason]).toEqual([7, "failed"]);
    expect(stderr).toContain("HOLDPOINT_TASK=EXIT");
    expect(stderr).not.toMatch(/hpm_|withheld/);
    expect((await start(["run", "--task", task, "--", "no-such-program"]).exited).code).toBe(127);
  });

  it("leaves the command its own flags when the -- is forgotten", async () => {
    const { start, task } = await scene("FLAGS");
    const { stdout } = await start(["run", "--task", task, "echo", "x", "--version", "--json"]).exited;
    expect(stdout).toBe("x --version --json\n");
  });

  it("passes a signal on, and ends as cancelled", async () => {
    const { run } = await scene("SIGNAL");
    const running = run(["--json"], "trap 'echo trapped; exit 0' TERM; echo ready; sleep 600 & wait");
    await running.waitFor(/ready/);
    running.child.kill("SIGTERM");
    const { code, stdout, stderr } = await running.exited;
    expect([code, JSON.parse(stdout).endReason, stderr]).toEqual([143, "cancelled", "ready\ntrapped\n"]);
  });

  it("is not held up by something that the command left running", async () => {
    const { run, go } = await scene("DAEMON");
    expect((await run([], `(${WAITS_FOR_GO}) & echo done`).exited).stdout).toBe("done\n");
    go();
  });

  /** Runs a script on a branch, once a person has provided its secret. */
  async function withSecret(task, script) {
    const { run, open } = await scene(task);
    const [remote, cwd] = checkouts(1);
    const onBranch = (text) => run(["--branch", "work"], text, { cwd }).exited;
    const exited = onBranch(
      `[ -z "$DB_PASS" ] && echo '${SECRET}' | ${HOLDPOINT} ask --no-wait && exit; ${script}`,
    );
    const [ask] = await open();
    await ada.asks.answer(ask.id, { action: "provide", value: "open sesame" });
    const output = await exited;
    const session = await ada.sessions.get(ask.session.id);
    return { ...output, session, onBranch, pushed: () => git(remote, "log", "--all", "--patch") };
  }

  it("hands a secret to the command, masks it, and keeps its file from a later run's commit", async () => {
    const { stdout, session, onBranch, pushed } = await withSecret(
      "SECRET",
      `echo "got $DB_PASS" | tee '[a] .env'`,
    );
    expect(stdout).toContain("got ***");
    expect(session.output).toContain("got ***");
    await onBranch("echo half > work.txt; exit 75");
    expect(pushed()).toContain("half");
    expect(pushed()).not.toContain("sesame");
  });

  it("pushes nothing if a tracked file holds a secret", async () => {
    const { stderr, session, pushed } = await withSecret(
      "TRACKED",
      'echo "$DB_PASS" > .env; git add .env; exit 75',
    );
    expect(stderr).toContain("NOT pushed");
    expect(session.saved).toBe(false);
    expect(pushed()).not.toContain("sesame");
  });

  it("saves the work and exits 75 after an assist", async () => {
    const { run, open } = await scene("ASSIST");
    const [remote, cwd] = checkouts(1);
    expect(
      (
        await run(["--branch", "work"], `echo half > work.txt; echo '${ASSIST}' | ${HOLDPOINT} ask`, { cwd })
          .exited
      ).code,
    ).toBe(75);
    expect((await open())[0].work).toEqual({ branch: "work", saved: true });
    expect(git(remote, "show", "work:work.txt")).toBe("half\n");
  });
});

describe.concurrent("no answer is stranded", () => {
  it("resumes when the answer comes while the work is being pushed", async () => {
    const { run, open, state } = await scene("RACE");
    const [, cwd] = checkouts(1);
    writeFileSync(join(cwd, ".git/hooks/pre-push"), `#!/bin/sh\n${WAITS_FOR_GO}\n`, { mode: 0o755 });
    const running = run(["--no-wait", "--branch", "work"], ASKS, { cwd });
    const [ask] = await open();
    await reply(ada, ask, "Postgres");
    writeFileSync(join(cwd, "go"), "");
    expect((await running.exited).code).toBe(75);
    expect((await state()).resumes).toMatchObject([{ asks: [ask.id], branch: "work" }]);
  });

  it("runs the command again when it asked by itself and never read the answer", async () => {
    const { run, open, go } = await scene("UNREAD");
    const running = run(
      [],
      `grep -q Postgres "$HOLDPOINT_BRIEF" && echo read && exit; ${HOLDPOINT} ask Which? --no-wait; ${WAITS_FOR_GO}`,
    );
    const [ask] = await open();
    await reply(ada, ask, "Postgres");
    go();
    expect(await running.exited).toMatchObject({ code: 0, stdout: `${ask.id}\nread\n` });
    expect(await deliveryOf(ask)).toBe("consumed");
  });

  it("resumes when the run dies with the answer in hand", async () => {
    const { run, open, state } = await scene("DIES");
    const running = run(["--resume-command", "exit 1"], ASKS);
    await reply(ada, (await open())[0], "Postgres");
    expect((await running.exited).code).toBe(1);
    expect((await state()).resumes).toHaveLength(1);
  });

  it("still asks when its session was ended under it", async () => {
    const { run, open, go, hp, state } = await scene("LATE");
    const running = run(["--stage", "build"], `echo "in $HOLDPOINT_SESSION."; ${WAITS_FOR_GO}; ${ASKS}`);
    const [, name] = await running.waitFor(/in (.+)\./);
    await hp.sessions.end((await hp.sessions.byName(name)).id, { reason: "failed" });
    go();
    expect((await running.exited).code).toBe(75);
    await reply(ada, (await open())[0], "Postgres");
    expect((await state()).resumes).toMatchObject([{ stage: "build" }]);
  });
});

describe.concurrent("holdpoint worker", () => {
  const stage = (name, script) =>
    `${HOLDPOINT} run --stage ${name} --branch work --no-wait -- sh -c 'echo ${name} >> log; ${script}'`;
  const PIPELINE = [stage("plan", "true"), stage("build", ASKS), stage("review", "true")].join(" && ");

  it("finishes in another checkout a chain that stopped in its second stage", async () => {
    const { shell, open, worker, state } = await scene("CHAIN");
    const [, first, second] = checkouts(2);
    expect((await shell(PIPELINE, first).exited).code).toBe(75);
    const working = worker([], PIPELINE, { cwd: second });
    const [ask] = await open();
    await reply(ada, ask, "Postgres");
    await working.waitFor(/CHAIN: completed/);
    expect(readFileSync(join(second, "log"), "utf8")).toBe("plan\nbuild\nbuild\nreview\n");
    expect(git(second, "branch", "--show-current")).toBe("work\n");
    expect((await state()).stages.map(({ endReason }) => endReason)).toEqual([
      "completed",
      "completed",
      "completed",
    ]);
    expect(await deliveryOf(ask)).toBe("consumed");
    working.child.kill("SIGTERM");
    expect((await working.exited).code).toBe(0);
  });

  it("is not needed: the chain, run again by hand, also goes on from where it stopped", async () => {
    const { shell, open } = await scene("HAND");
    const [, cwd] = checkouts(1);
    await shell(PIPELINE, cwd).exited;
    await reply(ada, (await open())[0], "Postgres");
    expect((await shell(PIPELINE, cwd).exited).code).toBe(0);
    expect(readFileSync(join(cwd, "log"), "utf8")).toBe("plan\nbuild\nbuild\nreview\n");
  });

  it("never lets two workers run one resume", async () => {
    const { worker, read, ask } = await resumable("TWO");
    const exits = await Promise.all(
      [1, 2, 3].map(() => worker(["--once"], "echo $HOLDPOINT_TASK >> log").exited),
    );
    expect(exits.map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(read("log")).toBe("TWO\n");
    expect(await deliveryOf(ask)).toBe("consumed");
  });

  it.each(["SIGKILL", "SIGTERM"])(
    "gives the resume to another worker after %s, and stops the first one's command",
    async (signal) => {
      const { worker } = await resumable(signal);
      const doomed = worker(["--lease", "5s"], 'echo "pid $$."; sleep 600');
      const [, pid] = await doomed.waitFor(/pid (\d+)\./);
      doomed.child.kill(signal);
      await worker([], ASKS).waitFor(/Using Postgres/);
      await untilGone(pid);
    },
  );

  it("keeps the answer for a person to run again when the command fails", async () => {
    const { worker, state } = await resumable("FAILS");
    expect((await worker(["--once"], "exit 1").exited).code).toBe(1);
    expect(await state()).toMatchObject({ resumes: [], stalled: [{ name: "FAILS" }] });
  });
});

describe.concurrent("stopping a run", () => {
  /** Its shell dies at the first signal, and leaves behind a child that ignores it. */
  const STUBBORN = `echo "Question for the operator: Too late?"; sh -c 'trap "" TERM; echo "pid $$ in $HOLDPOINT_SESSION."; exec sleep 600' & wait`;
  const end =
    (reason) =>
    async ({ hp }, name) =>
      ada.sessions.end((await hp.sessions.byName(name)).id, { reason });
  const cancel = ({ task }) => server.request("PUT", `/v1/tasks/${task}`, { status: "cancelled" });

  it.each([
    ["run", "ends its session", end("cancelled"), "STOP-1"],
    ["run", "ends its session as completed", end("completed"), "STOP-2"],
    ["run", "cancels its task", cancel, "STOP-3"],
    ["worker", "ends its session", end("cancelled"), "STOP-4"],
    ["worker", "cancels its task", cancel, "STOP-5"],
  ])("%s stops all of its command and exits 4 when a person %s", async (command, _how, stop, task) => {
    const staged = await (command === "run" ? scene : resumable)(task);
    const running = staged[command](["--lease", "1h"], STUBBORN);
    const [, pid, name] = await running.waitFor(/pid (\d+) in (.+)\./);
    await stop(staged, name);
    expect(await running.exited).toMatchObject({ code: 4, stderr: expect.stringContaining("Ada stopped") });
    await untilGone(pid);
    const { blockedBy, resumes, failures } = await staged.state();
    expect([blockedBy, resumes, failures]).toEqual([[], [], undefined]);
  });

  it("exits 4 when it is stopped while it waits for an answer", async () => {
    const { run, open } = await scene("STOP-6");
    const running = run([], ASKS);
    await ada.sessions.end((await open())[0].session.id, { reason: "cancelled" });
    expect((await running.exited).code).toBe(4);
  });

  it("leaves a worker with --keep-going to take the next resume", async () => {
    const staged = await resumable("STOP-7");
    const working = staged.worker(["--keep-going"], `[ -e go ] && echo again && exit; ${STUBBORN}`);
    await end("cancelled")(staged, (await working.waitFor(/pid \d+ in (.+)\./))[1]);
    await working.waitFor(/Ada stopped/);
    staged.go();
    await server.request("POST", "/v1/tasks/STOP-7/run-again");
    await working.waitFor(/STOP-7: completed/);
    expect(working.stdout).toContain("again");
  });
});

describe.concurrent("no run fails silently", () => {
  const SAYS = `echo "DB_PASSWORD=hunter$((1+1))"; echo "out of disk" >&2`;
  const output = expect.stringMatching(/^(?=.*DB_PASSWORD=\*\*\*\n)(?=.*out of disk)/s);

  it.each(
    ["run", "worker"].flatMap((command) => [
      [
        command,
        "cannot start",
        ["no-such-program"],
        "Cannot run no-such-program: there is no such command.",
        null,
      ],
      [command, "crashes", ["sh", "-c", `${SAYS}; exit 7`], "The command exited with code 7.", output],
      [
        command,
        "is killed",
        ["sh", "-c", `${SAYS}; kill -9 $$`],
        "The command was killed by SIGKILL.",
        output,
      ],
    ]),
  )("%s shows on the task a command that %s", async (command, how, words, reason, shown) => {
    const { start, state, task } = await (command === "run" ? scene : resumable)(
      `${command}-${how.replace(" ", "-")}`,
    );
    await start([command, ...(command === "run" ? ["--task", task] : ["--once"]), "--", ...words]).exited;
    expect((await state()).failures).toMatchObject([{ agent: { name: task }, reason, output: shown }]);
  });

  it("shows a failure only to those who may see its run, until that stage runs again", async () => {
    const { run, state, task } = await scene("SHOWN");
    await run(["--stage", "build"], "echo '<b>no disk'; exit 1").exited;
    const stranger = await server.addAgent("stranger");
    expect(await clientFor(server, stranger.key).tasks.get(task)).not.toHaveProperty("failures");
    expect((await startCli(["task", "show", task], { env: server.owner.env }).exited).stdout).toMatch(
      /SHOWN, at build: The command exited with code 1\.\n.*no disk/,
    );
    await run(["--stage", "plan"], "true").exited;
    expect((await state()).failures).toMatchObject([{ stage: "build" }]);
    await run(["--stage", "build"], "true").exited;
    expect(await state()).not.toHaveProperty("failures");
  });

  it("shows a run that was itself killed, with what it had printed", async () => {
    const { run, state, hp } = await scene("LOST");
    const running = run(["--lease", "5s"], 'echo "in $HOLDPOINT_SESSION."; sleep 600');
    const [line, name] = await running.waitFor(/in (.+)\./);
    await eventually(async () => expect((await hp.sessions.byName(name)).output).toContain(line));
    await running.kill9();
    await eventually(async () =>
      expect((await state()).failures).toMatchObject([
        { reason: expect.stringContaining("lease"), output: `${line}\n` },
      ]),
    );
  });

  it("masks and shortens a reason from any client", async () => {
    const { hp, state, task } = await scene("REASON");
    const run = await hp.sessions.start({ task });
    await run.end("failed", { failure: `DB_PASSWORD=hunter${2} ${"refused ".repeat(1000)}` });
    const [{ reason }] = (await state()).failures;
    expect([reason.slice(0, 23), reason.length]).toEqual(["DB_PASSWORD=*** refused", 2048]);
  });
});

describe.concurrent("a proxy", () => {
  /** Whatever it is asked for, it connects to the test's server. */
  async function startProxy(onTestFinished) {
    const seen = [];
    const proxy = createServer().on("connect", (request, socket) => {
      seen.push(`${request.url} ${atob(request.headers["proxy-authorization"]?.slice(6) ?? "")}`.trim());
      const upstream = connect(new URL(server.url).port, "127.0.0.1");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      for (const side of [socket, upstream]) side.on("error", () => {});
      socket.pipe(upstream).pipe(socket);
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    return { seen, host: `127.0.0.1:${proxy.address().port}` };
  }

  const target = new URL(server.url).host;
  const unset = {
    HTTP_PROXY: "",
    HTTPS_PROXY: "",
    NO_PROXY: "",
    http_proxy: "",
    https_proxy: "",
    no_proxy: "",
  };
  const list = (env) => startCli(["list"], { env: { ...server.owner.env, ...unset, ...env } });

  it.for([
    ["HTTP_PROXY", (host) => ({ HTTP_PROXY: `http://ada:p%40ss@${host}` }), [`${target} ada:p@ss`]],
    ["http_proxy with no scheme", (host) => ({ http_proxy: host }), [target]],
    ["NO_PROXY", (host) => ({ HTTP_PROXY: host, NO_PROXY: "a.test, 127.0.0.1" }), []],
    ["HTTPS_PROXY for HTTPS alone", (host) => ({ HTTPS_PROXY: host }), []],
    ["one that is not on loopback", (host) => ({ HTTP_PROXY: host.replace("127.0.0.1", "0.0.0.0") }), []],
    ["one that Node cannot use", (host) => ({ HTTP_PROXY: host, https_proxy: `socks5://${host}` }), [target]],
  ])("follows %s", async ([, envFor, expected], { onTestFinished }) => {
    const { seen, host } = await startProxy(onTestFinished);
    expect((await list(envFor(host)).exited).code).toBe(0);
    expect([...new Set(seen)]).toEqual(expected);
  });

  // The hook has an HTTP client of its own.
  it.for(["list", "hook claude"])("tunnels `%s` through HTTPS_PROXY", async (command, { onTestFinished }) => {
    const { seen, host } = await startProxy(onTestFinished);
    const env = { ...unset, HTTPS_PROXY: host, HOLDPOINT_URL: `https://${target}`, HOLDPOINT_KEY: "hpa_any" };
    const stdin = JSON.stringify({ hook_event_name: "PostToolUse", session_id: "proxied" });
    const started = startCli(command.split(" "), { env, stdin });
    await eventually(() => expect(seen).toContain(target));
    await started.kill9();
  });
});
