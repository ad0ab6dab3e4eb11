import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join, resolve } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { phoneOf } from "../support/phone.ts";
import { BIN, runCli, startProcess, startServer, tempFolder } from "../support/server.ts";

import { describeGate } from "./mcp-gate.ts";

const server = await startServer();
const shipIt = { question: "Ship it?", options: ["Yes", "No"] };

const transports = {
  "/mcp": (agent) =>
    new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), {
      requestInit: { headers: { Authorization: `Bearer ${agent.key}` } },
    }),
  "the bridge": (agent, env) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, "mcp"],
      cwd: tempFolder(),
      env: { ...agent.env, HOME: tempFolder(), ...env },
    }),
};

async function connect(way, revision = "2025-11-25", env = {}) {
  const agent = await server.addAgent();
  const mode = revision === "2025-11-25" ? "legacy" : { pin: revision };
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transports[way](agent, env));
  onTestFinished(() => client.close());
  const call = async (name, args, options) =>
    (await client.callTool({ name, arguments: args }, options)).structuredContent;
  return { agent, client, call, ada: phoneOf(server, agent) };
}

describe.each(Object.keys(transports))("the official client, through %s", (way) => {
  it.each(["2025-11-25", "2026-07-28"])(
    "asks, is told to wait, waits and is answered in %s",
    async (revision) => {
      const { client, call, ada } = await connect(way, revision);
      expect(client.getNegotiatedProtocolVersion()).toBe(revision);
      expect((await client.listTools()).tools).toHaveLength(10);

      const asked = await client.callTool({
        name: "ask_question",
        arguments: { ...shipIt, wait: 1, mood: "calm" },
      });
      expect(asked.isError).toBeFalsy();
      expect(asked.structuredContent.status).toBe("pending");
      expect(asked.content[0].text).toContain("mood: Ignored");
      const waiting = call("wait", { id: asked.structuredContent.id });
      await ada.answer(asked.structuredContent, { selected: ["o1"] });
      expect(await waiting).toMatchObject({
        status: "answered",
        answers: { q1: { labels: ["Yes"] } },
        warnings: [expect.stringContaining("mood")],
      });
    },
  );

  it("is told to explain when a person asked back", async () => {
    const { call, ada } = await connect(way);
    const { id } = await call("request_approval", { tool: { name: "deploy", arguments: {} }, wait: 0 });
    await ada.askBack({ id }, "Why?");
    expect((await call("wait", { id })).message).toMatch(/Do not run.*Why\?.*ask again/s);
  });

  it("is told not to run a call whose approval was revoked", async () => {
    const { call, ada } = await connect(way);
    const { id, claim } = await call("request_approval", {
      tool: { name: "deploy", arguments: {} },
      wait: 0,
    });
    await ada.say(await ada.approve({ id }), "Fix the tests first", true);
    expect(await call("wait", { id, claim })).toMatchObject({
      status: "revoked",
      message: expect.stringContaining("Fix the tests first"),
    });
  });

  it("cancels nothing by giving up on a call, and can still take the approval", async () => {
    const { client, call, ada } = await connect(way);
    const giveUp = new AbortController();
    const asking = call(
      "request_approval",
      { tool: { name: "deploy", arguments: {} } },
      { signal: giveUp.signal },
    );
    const card = await ada.nextCard();
    giveUp.abort();
    await expect(asking).rejects.toThrow();
    // The bridge reads in order, so it has seen the cancellation by the time that it replies to this.
    await client.ping();
    await ada.approve(card);
    expect((await call("wait", { id: card.id })).status).toBe("approved");
    expect((await call("wait", { id: card.id })).status).toBe("already_used");
  });
});

describe("the bridge", () => {
  it("passes on its session and task, and confirms what the client was told", async () => {
    const env = { HOLDPOINT_SESSION: "run 100% é", HOLDPOINT_TASK: "org/repo#7" };
    const { call, ada } = await connect("the bridge", "2026-07-28", env);
    const asking = call("ask_question", shipIt);
    const card = await ada.nextCard();
    expect(card).toMatchObject({ task: "org/repo#7", session: { name: "run 100% é" } });
    await ada.say(card, "Use pnpm");
    await ada.answer(card, { text: "Later" });
    expect((await asking).message).toMatch(/Answer: Later.*Ada says: Use pnpm/s);
    expect((await call("leave_note", { text: "Done" })).message).not.toContain("News");
    expect((await ada.nextCard()).noteScope).toBe("session");
    expect((await ada.read(card)).delivery).toBe("consumed");
  });

  it.each(["2025-11-25", "2026-07-28"])(
    "takes an approval for a client that is waiting, in %s",
    async (revision) => {
      const { call, ada } = await connect("the bridge", revision);
      const asking = call("request_approval", { tool: { name: "deploy", arguments: { env: "production" } } });
      const card = await ada.nextCard();
      await ada.approve(card, { comment: "Watch the logs" });
      expect(await asking).toMatchObject({
        status: "approved",
        arguments: { env: "production" },
        comment: "Watch the logs",
      });
      expect((await call("wait", { id: card.id })).status).toBe("already_used");
    },
  );

  it("requests a secret that reaches the repeated command, and no result", async () => {
    const agent = await server.addAgent();
    const ada = phoneOf(server, agent);
    const cwd = tempFolder();
    const tool = (name, args) => {
      const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
      return `echo '${JSON.stringify(message)}' | "$0" "$1" mcp >> results`;
    };
    const script = `
      if [ -z "$DB_PASS" ]; then ${tool("request_secret", { name: "DB_PASS", needs: "To migrate" })}; exit; fi
      printf %s "$DB_PASS" > received
      ${tool("read_task_answers", {})}`;
    const command = ["sh", "-c", script, process.execPath, BIN];
    const running = runCli(["run", "--task", "MIGRATE", "--", ...command], { env: agent.env, cwd });
    await ada.decide(await ada.nextCard(), { action: "provide", value: "open sesame" });
    expect((await running).code).toBe(0);
    expect(readFileSync(join(cwd, "received"), "utf8")).toBe("open sesame");
    const results = readFileSync(join(cwd, "results"), "utf8");
    expect(results).toMatch(/DB_PASS.*"status":"read"/s);
    expect(results).not.toContain("sesame");
  });

  it("rides out a crash of the server without asking twice", async () => {
    const { call, ada } = await connect("the bridge");
    const asking = call("ask_question", shipIt);
    const card = await ada.nextCard();
    await server.kill9();
    await server.restart();
    await ada.answer(card, { selected: ["o2"] });
    expect(await asking).toMatchObject({ id: card.id, status: "answered" });
    expect(await ada.list()).toHaveLength(1);
  });

  it("changes no number, and names a broken line and a wrong key", async () => {
    const agent = await server.addAgent();
    const params =
      '{"name":"request_approval","arguments":{"tool":{"name":"pay","arguments":{"to":9007199254740993}}}}';
    const stdin = `{oops\n{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}\n`;
    const replies = async (env) =>
      (await runCli(["mcp"], { env, stdin })).stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
    const [broken, refused] = await replies(agent.env);
    expect(broken.error.code).toBe(-32700);
    expect(refused.result.content[0].text).toContain("Send it as a string");
    expect((await replies({ ...agent.env, HOLDPOINT_KEY: "hpa_wrong" }))[1].error.message).toContain(
      "unknown",
    );
  });
});

describe("the conformance suite", () => {
  /** The suite cannot send a key, so this adds one and passes everything else on. */
  async function withKey() {
    const { key } = await server.addAgent();
    const proxy = createServer((incoming, outgoing) => {
      const headers = { ...incoming.headers, authorization: `Bearer ${key}` };
      const passed = request(`${server.url}/mcp`, { method: incoming.method, headers }, (reply) => {
        reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      });
      incoming.pipe(passed.on("error", () => outgoing.destroy()));
    });
    await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));
    onTestFinished(() => proxy.close().closeAllConnections());
    return `http://127.0.0.1:${proxy.address().port}/mcp`;
  }

  // These checks, like the scenarios left out, need the suite's own fixture tools, or prompts and resources.
  const inapplicable = {
    "server-stateless": [
      "ServerRejectsUndeclaredCapability",
      "MissingCapabilityHttp400",
      "HttpServerNoIndependentRequestsOnStream",
      "ServerNoLogWithoutLogLevel",
    ],
    caching: ["PromptsListCachingHints", "ResourcesListCachingHints", "ResourcesTemplatesListCachingHints"],
  };

  it.each([
    ["server-initialize", "2025-11-25"],
    ["ping", "2025-11-25"],
    ["tools-list", "2025-11-25"],
    ["dns-rebinding-protection", "2025-11-25"],
    ["server-sse-multiple-streams", "2026-07-28"],
    ["tools-list", "2026-07-28"],
    ["dns-rebinding-protection", "2026-07-28"],
    ["server-stateless", "2026-07-28"],
    ["caching", "2026-07-28"],
    ["http-header-validation", "2026-07-28"],
  ])("passes %s in %s", async (scenario, revision) => {
    const suite = resolve("node_modules/@modelcontextprotocol/conformance/dist/index.js");
    const args = [
      suite,
      "server",
      "--url",
      await withKey(),
      "--scenario",
      scenario,
      "--spec-version",
      revision,
    ];
    const { stdout } = await startProcess(process.execPath, args).exited;
    const excused = inapplicable[scenario] ?? [];
    expect(stdout).toMatch(new RegExp(`Passed: [1-9]\\d*/\\d+, ${excused.length} failed`));
    for (const check of excused) expect(stdout).toContain(`  - ${check}: `);
  });
});

describeGate(server);
