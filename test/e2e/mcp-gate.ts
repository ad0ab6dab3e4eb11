import { once } from "node:events";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { phoneOf } from "../support/phone.ts";
import { BIN, runCli, startCli, tempFolder } from "../support/server.ts";

const FILESYSTEM = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-filesystem/dist/index.js",
);

/** A server that repeats each line that it gets, and replies to a call with the result in its arguments. */
const ECHO = `
  const say = (message) => console.log(JSON.stringify(message));
  say({ pid: process.pid, key: process.env.HOLDPOINT_KEY ?? null });
  let rest = "";
  process.stdin.setEncoding("utf8").on("data", (chunk) => {
    const lines = (rest + chunk).split("\\n");
    rest = lines.pop();
    for (const line of lines) {
      say({ method: "got", line });
      const { id, params } = JSON.parse(line);
      if (params?.name === "crash") process.exit(7);
      if (params?.arguments?.result) say({ id, result: params.inputResponses ?? params.arguments.result });
    }
  });`;

const callLine = (id, name, args = {}, more) =>
  JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args, ...more } });

export function describeGate(server) {
  async function connect(env, ...flags) {
    const folder = realpathSync(tempFolder());
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "legacy" } });
    const args = [BIN, "gate", ...flags, "--", process.execPath, FILESYSTEM, folder];
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args,
        env: { ...env, HOME: tempFolder() },
        stderr: "ignore",
      }),
    );
    onTestFinished(() => client.close());
    const call = (name, args, options) => client.callTool({ name, arguments: args }, options);
    return { client, call, file: (name) => join(folder, name) };
  }

  async function echoing(toolPolicy) {
    const agent = await server.addAgent("gated", { toolPolicy });
    const gate = startCli(["gate", "--", process.execPath, "-e", ECHO], { env: agent.env, stdin: null });
    const started = JSON.parse((await gate.waitFor(/^\{"pid".*\n/))[0]);
    const output = () =>
      gate.stdout
        .split("\n")
        .slice(1, -1)
        .map((line) => JSON.parse(line));
    return {
      gate,
      started,
      ada: phoneOf(server, agent),
      send: (...lines) => gate.child.stdin.write(`${lines.join("\n")}\n`),
      got: () => output().flatMap(({ method, line }) => (method === "got" ? line : [])),
      replies: () => output().filter(({ method }) => !method),
    };
  }

  describe("holdpoint gate", () => {
    it("puts the policy and a person between the official client and a published server", async () => {
      const toolPolicy = [
        { tool: "mcp__files__read_*", verdict: "allow" },
        { tool: "mcp__files__move_file", verdict: "deny", reason: "Nothing moves." },
      ];
      const agent = await server.addAgent("gated", { toolPolicy });
      const ada = phoneOf(server, agent);
      const { client, call, file } = await connect(agent.env, "--name", "files");
      const { title, inputSchema } = (await client.listTools()).tools.find(
        ({ name }) => name === "write_file",
      );

      const beats = [];
      const path = file("a.txt");
      const onprogress = (beat) => beats.push(beat);
      const writing = call("write_file", { path, content: "draft" }, { onprogress });
      const card = await ada.nextCard();
      expect(card.tool).toMatchObject({ name: "mcp__files__write_file", title, schema: inputSchema });
      await expect
        .poll(() => beats.filter(({ message }) => message.includes(card.id)).length)
        .toBeGreaterThan(1);
      expect(beats[1].progress).toBeGreaterThan(beats[0].progress);
      expect(existsSync(path)).toBe(false);
      const content = "final\u2028text";
      await ada.approve(card, { arguments: { path, content } });
      expect((await writing).content.at(-1).text).toContain("Ada edited the call");
      expect(readFileSync(path, "utf8")).toBe(content);
      await expect.poll(async () => (await ada.read(card)).result).toMatchObject({ ok: true });

      expect((await call("read_text_file", { path })).content).toEqual([{ type: "text", text: content }]);
      expect(await call("move_file", { source: path, destination: file("b.txt") })).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining("Nothing moves.") }],
      });

      const rejected = call("write_file", { path, content: "again" });
      await ada.reject(await ada.nextCard(), "Leave it.");
      expect(await rejected).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining("Leave it.") }],
      });

      const failing = call("write_file", { path: file("missing/c.txt"), content: "" });
      const failed = await ada.approve(await ada.nextCard());
      const { text } = (await failing).content[0];
      await expect
        .poll(async () => (await ada.read(failed)).result)
        .toMatchObject({ ok: false, summary: text });

      const giveUp = new AbortController();
      const cancelled = call("write_file", { path, content: "never" }, { signal: giveUp.signal }).catch(
        () => null,
      );
      const withdrawn = await ada.nextCard();
      giveUp.abort();
      await cancelled;
      await expect.poll(async () => (await ada.read(withdrawn)).outcome?.reason).toBe("withdrawn");

      call("write_file", { path, content: "never" }).catch(() => null);
      const last = await ada.nextCard();
      await client.close();
      await expect.poll(async () => (await ada.read(last)).status).toBe("cancelled");
      expect(readFileSync(path, "utf8")).toBe(content);
    });

    it("refuses a call when Holdpoint cannot be reached, and passes the rest", async () => {
      const down = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
      onTestFinished(() => void down.close());
      await once(down, "listening");
      const url = `http://127.0.0.1:${down.address().port}`;
      const { client, call, file } = await connect({ HOLDPOINT_URL: url, HOLDPOINT_KEY: "hpa_made_up" });
      expect((await client.listTools()).tools.length).toBeGreaterThan(5);
      expect(await call("write_file", { path: file("a.txt"), content: "" })).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining(url) }],
      });
      expect(existsSync(file("a.txt"))).toBe(false);
    });

    it("passes no line that a server could read as another call, and all else as it was written", async () => {
      const { gate, started, send, got, replies, ada } = await echoing([{ tool: "look", verdict: "allow" }]);
      expect(started.key).toBeNull();
      const look = (params, id = "1") =>
        `{"id":${id},"method":"tools/call","params":{"name":"look"${params}}}`;
      const refused = [
        `[{"id":1,"method":"ping"},${look("", "2")}]`,
        `[[${look("")}]]`,
        look("", "null"),
        look("", "{}"),
        look(',"name":"look"').replace("look", "erase"),
        look(',"Name":"erase"'),
        look(',"argumentſ":{"path":"/"}'),
        look(',"arguments":{"path":"/","p\\u0061th":"/tmp"}'),
        look(',"arguments":{"n":9007199254740993}'),
        look(',"arguments":"{}"'),
        '{"id":1,"method":"tools/call","method":"ping","params":{"name":"erase"}}',
        '{"id":1,"Method":"tools/call","params":{"name":"erase"}}',
        '{"id":1,"method":["tools/call"],"params":{"name":"erase"}}',
        '{"id":1,"method":"Tools/Call ","params":{"name":"erase"}}',
        `{"id":1,"method":"ping"} ${look("")}`,
        '{"id":1,"method":',
      ];
      const passed = [
        '{ "id": 12345678901234567890, "method": "ping", "params": {"x": 1.50, "s": "\u2028"} }',
        '[{"id":1,"method":"ping"},{"id":"r","result":{}}]',
      ];
      const allowed = look(',"arguments":{"n":1.0}', "12345678901234567891");
      const asNotification = callLine(undefined, "look");
      send(...refused, asNotification, ...passed, `{"x":\r${callLine(3, "erase")}\r}`, allowed);
      await expect.poll(got).toEqual([...passed, `{"x": ${callLine(3, "erase")} }`, allowed]);
      expect(
        replies()
          .flat()
          .map(({ error }) => Boolean(error)),
      ).toEqual([true, ...refused.map(() => true)]);

      send(callLine("a", "look", { path: "/tmp", PATH: "/" }), callLine("a", "look"));
      await ada.reject(await ada.nextCard());
      await expect
        .poll(() => replies().slice(-2))
        .toMatchObject([
          { id: "a", error: { code: -32600 } },
          { id: "a", result: { isError: true } },
        ]);
      gate.child.stdin.end();
      expect((await gate.exited).code).toBe(0);
      expect(got()).toHaveLength(4);
    });

    it("asks once for a call that the server wants again with more input, and passes a cancellation on", async () => {
      const { gate, started, send, got, replies, ada } = await echoing([]);
      const args = { result: { resultType: "input_required", requestState: "s1" } };
      const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
      const again = (id) =>
        callLine(id, "book", args, { _meta, requestState: "s1", inputResponses: { content: [] } });
      send(callLine(1, "book", args));
      const card = await ada.approve(await ada.nextCard());
      await expect.poll(replies).toHaveLength(1);
      send(again(2));
      await expect.poll(async () => (await ada.read(card)).result).toMatchObject({ ok: true });
      send(again(3));
      await ada.reject(await ada.nextCard());
      await expect.poll(() => replies()[2]?.result).toMatchObject({ isError: true, resultType: "complete" });

      send(callLine(4, "slow"));
      await ada.approve(await ada.nextCard());
      await expect.poll(got).toHaveLength(3);
      const cancel = JSON.stringify({ method: "notifications/cancelled", params: { requestId: 4 } });
      send(cancel, callLine(5, "slow"));
      const open = await ada.nextCard();
      await expect.poll(() => got().at(-1)).toBe(cancel);
      gate.child.kill("SIGTERM");
      expect((await gate.exited).code).toBe(143);
      expect((await ada.read(open)).status).toBe("cancelled");
      expect(() => process.kill(started.pid, 0)).toThrow("ESRCH");
    });

    it("the page tells the truth: a gate that is killed leaves no card open", async () => {
      const { gate, send, ada } = await echoing([]);
      send(callLine(1, "slow", {}, { _meta: { progressToken: 1 } }));
      const card = await ada.nextCard();
      await gate.waitFor(new RegExp(card.id));
      gate.child.kill("SIGKILL");
      await expect.poll(async () => (await ada.read(card)).outcome?.reason).toBe("withdrawn");
    });

    it("ends with its server, replying to each open call", async () => {
      const { gate, send, replies, ada } = await echoing([]);
      send(callLine(1, "slow"));
      const waiting = await ada.nextCard();
      send(callLine(2, "crash"));
      const crashed = await ada.approve(await ada.nextCard());
      expect((await gate.exited).code).toBe(7);
      expect(replies()).toMatchObject([1, 2].map((id) => ({ id, result: { isError: true } })));
      expect([await ada.read(waiting), await ada.read(crashed)]).toMatchObject([
        { status: "cancelled" },
        { result: { ok: false } },
      ]);
      const { env } = await server.addAgent();
      expect(await runCli(["gate", "--", join(tempFolder(), "missing")], { env })).toMatchObject({
        code: 127,
        stderr: expect.stringContaining("no such command"),
      });
    });
  });
}
