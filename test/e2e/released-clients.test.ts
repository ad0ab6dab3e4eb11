import { globSync, readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse as parseToml } from "smol-toml";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { buildClients } from "../releases/build-clients.mjs";
import { listen } from "../support/listener.ts";
import { phoneOf } from "../support/phone.ts";
import { BIN, startProcess, startServer, tempFolder } from "../support/server.ts";

const versions = globSync(join(import.meta.dirname, "../releases/*/data.tar.gz")).map((file) =>
  basename(dirname(file)),
);
const server = await startServer({ flags: ["--allow-private-webhooks"] });
const database = { question: "Which database?", options: ["Postgres", "SQLite"] };

describe.each(versions)("the release %s, against this server", (version) => {
  let bin;
  let sdk;

  beforeAll(() => {
    const built = buildClients(version, tempFolder());
    bin = built.bin;
    // Node's own loader, so that Vitest does not transform what was built.
    sdk = createRequire(import.meta.url)(built.sdk);
  });

  async function scene(settings) {
    const agent = await server.addAgent("builder", settings);
    const cwd = tempFolder();
    const cli = (env) => (args, stdin) =>
      startProcess(process.execPath, [bin, ...args], { cwd, env, stdin }).exited;
    return {
      agent,
      cwd,
      ada: phoneOf(server, agent),
      hp: new sdk.Holdpoint({ url: server.url, key: agent.key, session: null, task: null }),
      asAgent: cli(agent.env),
      asAda: cli(server.owner.env),
    };
  }

  describe("its SDK", () => {
    it("asks, waits, is answered by a member's client, and confirms", async () => {
      const { hp, ada } = await scene();
      const member = new sdk.Holdpoint({ url: server.url, token: server.token });
      const asking = hp.ask(database);
      const card = await ada.nextCard();
      await member.asks.answer(card.id, { action: "answer", answers: { q1: { selected: ["o2"] } } });
      const result = await asking;
      expect(result).toMatchObject({ status: "answered", answer: "SQLite" });
      await result.confirm();
      expect((await hp.wait(card.id)).ask.delivery).toBe("consumed");
    });

    it("guards a tool: by the policy, an edit and a rejection", async () => {
      const toolPolicy = [
        { tool: "drop", arguments: { table: "users" }, verdict: "deny" },
        { tool: "drop", arguments: { table: "tmp" }, verdict: "allow" },
      ];
      const { hp, ada } = await scene({ toolPolicy });
      const drop = hp.guard("drop", ({ table }) => `Dropped ${table}`, { allowEdit: true });
      expect(await drop({ table: "users" })).toMatchObject({ ran: false, reason: "denied" });
      expect(await drop({ table: "tmp" })).toMatchObject({ ran: true, output: "Dropped tmp" });
      const edited = drop({ table: "orders" });
      await ada.approve(await ada.nextCard(), { arguments: { table: "orders_old" } });
      expect(await edited).toMatchObject({ ran: true, output: "Dropped orders_old" });
      const rejected = drop({ table: "orders" });
      await ada.reject(await ada.nextCard(), "Keep it");
      expect(await rejected).toMatchObject({ ran: false, reason: "rejected" });
    });

    it("stops at a task's gate, verifies the webhook that resumes it, and starts with the answer", async () => {
      const { hp, ada, agent } = await scene();
      const task = `GATE-${version}`;
      const received = [];
      const receiver = await listen(({ headers }, body, response) => {
        received.push({ headers, body });
        response.end();
      });
      const webhook = { url: receiver.url, agentId: agent.id, events: ["task.resume"] };
      const { secret } = (await server.request("POST", "/v1/webhooks", webhook)).body;
      const run = await hp.sessions.start({ task });
      await run.assist({
        tried: [{ command: "make", exitCode: 2, output: "403" }],
        needs: "Access",
        unblocks: "The build",
      });
      await run.end("inconclusive");
      await expect(hp.sessions.start({ task })).rejects.toMatchObject({ code: "task_blocked" });

      await ada.decide(await ada.nextCard(), { action: "answer", text: "Granted" });
      await expect.poll(() => received).toHaveLength(1);
      const event = await sdk.verifyWebhook({ ...received[0], secret });
      const resumed = await hp.sessions.start({ task, resume: event.data.id });
      expect(resumed.brief).toContain("Granted");
      await resumed.end("completed");
    });
  });

  describe("its CLI", () => {
    it("asks, lists, answers and waits", async () => {
      const { asAgent, asAda, ada } = await scene();
      const id = (
        await asAgent(["ask", database.question, "-o", "Postgres", "-o", "SQLite", "--no-wait"])
      ).stdout.trim();
      await ada.nextCard();
      expect((await asAda(["list"])).stdout).toContain(id);
      expect((await asAda(["answer", id, "--choice", "2"])).code).toBe(0);
      expect(await asAgent(["wait", id])).toMatchObject({ code: 0, stdout: "SQLite\n" });
    });

    it.each([
      ["approve", 0],
      ["reject", 3],
    ])("gives `%s` the exit code %i", async (command, code) => {
      const { asAgent, asAda, ada } = await scene();
      const asking = asAgent(
        ["ask"],
        JSON.stringify({ kind: "approval", tool: { name: "deploy", arguments: {} } }),
      );
      expect((await asAda([command, (await ada.nextCard()).id])).code).toBe(0);
      expect((await asking).code).toBe(code);
    });

    it("stops a run at a question, and its worker resumes it with the answer", async () => {
      const { asAgent, ada } = await scene();
      const script = `grep -q Postgres "$HOLDPOINT_BRIEF" && echo "Using Postgres" || echo "Question for the operator: Which database?"`;
      const command = ["--", "sh", "-c", script];
      expect((await asAgent(["run", "--task", `RUN-${version}`, "--no-wait", ...command])).code).toBe(75);
      const card = await ada.nextCard();
      await ada.answer(card, { text: "Postgres" });
      // The list of resumes is a moment behind the answer.
      await expect
        .poll(() => asAgent(["worker", "--once", ...command]))
        .toMatchObject({ code: 0, stdout: expect.stringContaining("Using Postgres") });
      expect((await ada.read(card)).delivery).toBe("consumed");
    });

    it("exports the workspace as one stream", async () => {
      const { asAda, agent } = await scene();
      const lines = (await asAda(["export"])).stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
      expect(lines).toContainEqual({ type: "agent", data: expect.objectContaining({ id: agent.id }) });
      expect(lines.at(-1)).toEqual({ type: "end", data: { lines: lines.length - 1 } });
    });
  });

  // The files name `holdpoint` on the PATH, so an upgrade puts the new CLI behind them unchanged.
  describe.each([
    ["claude", "its own CLI"],
    ["claude", "this CLI"],
    ["codex", "its own CLI"],
    ["codex", "this CLI"],
  ])("the files that its `connect %s` wrote, run by %s", (host, runner) => {
    async function connected() {
      const { agent, ada, cwd } = await scene();
      const HOME = tempFolder();
      const withCli = (target) => {
        const folder = tempFolder();
        symlinkSync(target, join(folder, "holdpoint"));
        return { HOME, PATH: `${folder}:${dirname(process.execPath)}:/usr/bin:/bin` };
      };
      const setUp = startProcess("sh", ["-c", `holdpoint connect ${host} && holdpoint away on`], {
        cwd,
        env: { ...withCli(bin), ...agent.env },
      });
      expect((await setUp.exited).code).toBe(0);
      const env = withCli(runner === "this CLI" ? BIN : bin);
      return { ada, cwd, env, read: (file) => readFileSync(join(cwd, file), "utf8") };
    }

    it("put a permission prompt to a person, and let the rest of a turn pass", async () => {
      const { ada, cwd, env, read } = await connected();
      const { hooks } = JSON.parse(read(host === "claude" ? ".claude/settings.json" : ".codex/hooks.json"));
      async function fire(name, fields) {
        const stdin = JSON.stringify({ hook_event_name: name, session_id: "0b1c", cwd, ...fields });
        const hook = startProcess("sh", ["-c", hooks[name][0].hooks[0].command], { cwd, env, stdin });
        const { code, stdout, stderr } = await hook.exited;
        expect(code, stderr).toBe(0);
        return JSON.parse(stdout || "{}");
      }
      const call = { tool_name: "Bash", tool_input: { command: "rm -rf dist" } };

      await fire("SessionStart", { source: "startup" });
      const allowed = fire("PermissionRequest", call);
      await ada.approve(await ada.nextCard(), { comment: "Only dist" });
      expect((await allowed).hookSpecificOutput.decision.behavior).toBe("allow");
      const told = await fire("PostToolUse", { ...call, tool_use_id: "toolu_1", tool_response: {} });
      expect(told.hookSpecificOutput.additionalContext).toContain("Only dist");
      const denied = fire("PermissionRequest", call);
      await ada.reject(await ada.nextCard(), "Not again");
      expect((await denied).hookSpecificOutput.decision).toMatchObject({
        behavior: "deny",
        message: expect.stringContaining("Not again"),
      });
      const stopped = fire("Stop", { stop_hook_active: false, last_assistant_message: "Done." });
      if (host === "claude" && hooks.Stop[0].hooks[0].command.includes("--follow-up"))
        await ada.decide(await ada.nextCard(), { action: "skip" });
      expect(await stopped).toEqual({});
    });

    it("start a bridge through which an MCP client asks and is answered", async () => {
      const { ada, cwd, env, read } = await connected();
      const { command, args } =
        host === "claude"
          ? JSON.parse(read(".mcp.json")).mcpServers.holdpoint
          : parseToml(read(".codex/config.toml")).mcp_servers.holdpoint;
      const client = new Client({ name: "test", version: "1" });
      await client.connect(new StdioClientTransport({ command, args, cwd, env }));
      onTestFinished(() => client.close());
      const asking = client.callTool({ name: "ask_question", arguments: database });
      await ada.answer(await ada.nextCard(), { selected: ["o1"] });
      expect((await asking).structuredContent).toMatchObject({
        status: "answered",
        answers: { q1: { labels: ["Postgres"] } },
      });
    });
  });
});
