import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { choose, clientFor, pendingAsks, reply } from "../support/people.ts";
import { startProcess, startServer, tempFolder } from "../support/server.ts";
import { describeOpenApi } from "./openapi.ts";
import { describeSocket } from "./sdk-socket.ts";

const server = await startServer({ flags: ["--allow-private-webhooks"] });
const toolPolicy = [
  { tool: "read_*", verdict: "allow" },
  { tool: "wipe", verdict: "deny" },
];
const agent = await server.addAgent("builder", { toolPolicy, mayAnswerChildren: true });
const hp = clientFor(server, agent.key);
const ada = clientFor(server, server.token);

const database = { question: "Which database?", options: ["Postgres", "SQLite"] };
const deliveryOf = async ({ id }) => (await ada.asks.get(id)).delivery;
const deciding = (decision) => ({ onAsk: (ask) => ada.asks.answer(ask.id, decision) });

describe("asking", () => {
  it("returns the answer, and sends the receipt only when told to", async () => {
    const result = await hp.ask(database, { onAsk: (ask) => choose(ada, ask, "o2") });
    expect(result).toMatchObject({ status: "answered", answer: "SQLite", by: { name: "Ada" } });
    expect(await deliveryOf(result)).toBe("unconfirmed");
    await result.confirm();
    expect(await deliveryOf(result)).toBe("consumed");
  });

  it("sends the receipt after `handle` returns, and not if it throws", async () => {
    const ask = await hp.asks.create(database);
    await choose(ada, ask, "o1");
    await expect(hp.wait(ask, { handle: () => Promise.reject(new Error("Disk full")) })).rejects.toThrow(
      "Disk full",
    );
    expect(await deliveryOf(ask)).toBe("unconfirmed");
    await hp.wait(ask, { handle: () => {} });
    expect(await deliveryOf(ask)).toBe("consumed");
  });

  it("asks once for a replayed key, in any script", async () => {
    const [first, second] = await Promise.all([1, 2].map(() => hp.asks.create(database, { key: "手順 1" })));
    expect(second.id).toBe(first.id);
  });

  it.each([
    [false, "pending"],
    [true, "cancelled"],
  ])("with withdrawOnAbort %s, an abort leaves the ask %s", async (withdrawOnAbort, status) => {
    const stop = new AbortController();
    const onAsk = vi.fn(() => stop.abort(new Error("Enough")));
    await expect(hp.ask(database, { signal: stop.signal, onAsk, withdrawOnAbort })).rejects.toThrow("Enough");
    expect((await ada.asks.get(onAsk.mock.calls[0][0].id)).status).toBe(status);
  });

  it("gives a secret's value to its caller, and not to a log", async () => {
    const result = await hp.secret(
      { name: "DB_PASS", needs: "To migrate" },
      deciding({ action: "provide", value: "open sesame" }),
    );
    expect(result.value).toBe("open sesame");
    expect(JSON.stringify(result)).not.toContain("sesame");
    await expect(hp.asks.release(result.id, result.ask.session.id)).rejects.toMatchObject({
      code: "already_released",
    });
  });
});

describe("what was approved is what runs", () => {
  it("follows the policy without asking", async () => {
    const tool = vi.fn(() => "text");
    expect(await hp.guard("read_file", tool)({ path: "a" })).toMatchObject({
      ran: true,
      output: "text",
      ask: null,
    });
    expect(await hp.guard("wipe", tool)({})).toMatchObject({ ran: false, reason: "denied" });
    expect(tool).toHaveBeenCalledOnce();
  });

  it("does not run arguments that changed after they were shown", async () => {
    const args = { paths: ["tmp"] };
    const running = hp.guard("remove", (approved) => approved.paths)(args, {
      key: "call-1",
      ...deciding({ action: "approve" }),
    });
    args.paths.push("home");
    expect((await running).output).toEqual(["tmp"]);
    const tool = vi.fn();
    await expect(hp.guard("remove", tool)(args, { key: "call-1" })).rejects.toMatchObject({
      code: "key_reused",
    });
    expect(tool).not.toHaveBeenCalled();
  });

  it("runs an edit, and tells the model of it and of the comment", async () => {
    const scale = hp.guard("scale", ({ to }) => to, { allowEdit: true });
    const result = await scale(
      { to: 50 },
      deciding({ action: "approve", arguments: { to: 5 }, comment: "Start small" }),
    );
    expect(result).toMatchObject({
      ran: true,
      output: 5,
      message: expect.stringMatching(/\{"to":5\}.*Start small/s),
    });
  });

  it.each([
    ["rejected", deciding({ action: "reject", comment: "Not today" }), "Not today"],
    ["expired", { expiresIn: 1 }, "Nobody decided"],
    [
      "steered",
      { onAsk: (ask) => ada.sessions.steer(ask.session.id, "Write tests first") },
      "Write tests first",
    ],
  ])("runs nothing that was %s", async (_name, options, said) => {
    const tool = vi.fn();
    expect(await hp.guard("deploy", tool)({}, options)).toMatchObject({
      ran: false,
      message: expect.stringContaining(said),
    });
    expect(tool).not.toHaveBeenCalled();
  });

  it("runs the tool once when two processes hold one approval", async () => {
    const log = join(tempFolder(), "runs");
    writeFileSync(log, "");
    const script = `
      import { appendFileSync } from "node:fs";
      import { Holdpoint } from "holdpoint";
      const pay = new Holdpoint().guard("pay", () => appendFileSync(process.argv[1], "paid\\n"));
      const result = await pay({ cents: 100 }, { key: "invoice-7", onAsk: ({ id }) => console.error(id) });
      console.log(result.ran ? "ran" : result.reason);`;
    const start = () =>
      startProcess(process.execPath, ["--input-type=module", "-e", script, log], {
        env: agent.env,
        cwd: process.cwd(),
      });
    const replicas = [start(), start()];
    const [[id]] = await Promise.all(replicas.map((replica) => replica.waitFor(/ask_\w+/)));
    await ada.asks.answer(id, { action: "approve" });
    const exits = await Promise.all(replicas.map(({ exited }) => exited));
    expect(exits.map(({ stdout }) => stdout.trim()).sort()).toEqual(["claimed", "ran"]);
    expect(readFileSync(log, "utf8")).toBe("paid\n");
  });
});

describe("a run", () => {
  it("keeps its lease while another, detached, is lost", async () => {
    const kept = await hp.sessions.start({ leaseSeconds: 6 });
    const dropped = await hp.sessions.start({ leaseSeconds: 7 });
    dropped.detach();
    await expect.poll(async () => (await ada.sessions.get(dropped.id)).endReason).toBe("lost");
    expect((await kept.end()).endReason).toBe("completed");
  });

  it("hears messages, mentions, non-blocking answers and its children", async () => {
    const run = await hp.sessions.start({ task: "org/repo#7" });
    const events = run.events();
    const next = async () => (await events.next()).value;

    await ada.sessions.message(run.id, "Mind the cache");
    expect(await next()).toMatchObject({ type: "message", text: "Ada says: Mind the cache" });
    await ada.tasks.comment("org/repo#7", "@builder see the new spec");
    expect(await next()).toMatchObject({ type: "mention" });
    const aside = await run.asks.create({ question: "Tabs?", blocking: false });
    await reply(ada, aside, "Spaces");
    expect(await next()).toMatchObject({ type: "answer", result: { answer: "Spaces" } });

    const child = await hp.sessions.start({ parentId: run.id });
    const asking = child.ask({ question: "Which port?" });
    const { ask } = await next();
    expect(await deliveryOf(aside)).toBe("consumed");
    await run.answerChild(ask.id, { action: "answer", answers: { q1: { text: "8080" } } });
    expect(await asking).toMatchObject({ answer: "8080", by: { type: "agent" } });

    await Promise.all([child.end(), run.end()]);
    expect(await deliveryOf(ask)).toBe("consumed");
    expect((await events.next()).done).toBe(true);
  });
});

describeSocket(server, agent);

it("has types that narrow by kind and status, and that need none of Node's", async () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --lib es2023,dom".split(
    " ",
  );
  const args = ["node_modules/typescript/bin/tsc", ...flags, "test/client/narrowing.ts"];
  expect(await startProcess(process.execPath, args, { cwd: process.cwd() }).exited).toMatchObject({
    code: 0,
    stdout: "",
  });
});

describeOpenApi(server);

describeInBrowser("in a browser", () => {
  it("asks, and gets its answer", async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.route("**/app", (route) => route.fulfill({ contentType: "text/html", body: "" }));
    await page.route("**/sdk/*", (route) =>
      route.fulfill({ path: `dist/client/${route.request().url().split("/").at(-1)}` }),
    );
    await page.goto(`${server.url}/app`);
    const options = JSON.stringify({ url: server.url, key: agent.key, task: "BROWSER" });
    const asking = page.evaluate(`import("/sdk/index.js")
      .then(({ Holdpoint }) => new Holdpoint(${options}).ask({ question: "Which?" }))
      .then(({ answer }) => answer)`);
    await reply(ada, (await pendingAsks(ada, { task: "BROWSER" }))[0], "This one");
    expect(await asking).toBe("This one");
  });
});

describe("nothing acknowledged is lost", () => {
  it("waits through kill -9 and a restart, while a deadline passes with no request", async () => {
    const onRetry = vi.fn();
    const asking = clientFor(server, agent.key, { onRetry, retrySeconds: 0 }).ask({
      ...database,
      task: "CRASH-1",
    });
    const [ask] = await pendingAsks(ada, { task: "CRASH-1" });
    const hurried = await hp.asks.create({ question: "Quick?", expiresIn: 2, task: "CRASH-2" });

    await server.kill9();
    await expect
      .poll(() => onRetry.mock.calls.length > 0 && Date.now() > Date.parse(hurried.expiresAt))
      .toBe(true);
    await server.restart();

    // A list reads the records and never wakes the ask's session, so only its alarm can have done this.
    await expect
      .poll(async () => (await ada.asks.list({ task: "CRASH-2" })).items[0]?.status)
      .toBe("expired");
    await choose(ada, ask, "o1");
    expect(await asking).toMatchObject({ id: ask.id, answer: "Postgres" });
  });
});
