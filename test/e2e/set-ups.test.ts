import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, it } from "vitest";
import { setups } from "../../src/pages/agents/snippets.ts";
import { BIN, startProcess, startServer, tempFolder } from "../support/server.ts";

const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

let server;
let snippets;
let PATH;

beforeAll(async () => {
  server = await startServer();
  const { key } = await server.addAgent();
  snippets = Object.fromEntries(setups(server.url, key).map(({ title, text }) => [title, text]));
  const bin = tempFolder();
  writeFileSync(join(bin, "holdpoint"), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, {
    mode: 0o755,
  });
  PATH = bin + delimiter + process.env.PATH;
});

const paste = (title, cwd) => startProcess("sh", ["-c", snippets[title]], { env: { PATH }, cwd }).exited;

it("asks, and prints the answer, from the agent page's set-ups for the CLI and the SDK", async () => {
  const sdk = startProcess(process.execPath, ["--input-type=module", "-e", snippets["TypeScript SDK"]], {
    cwd: PACKAGE,
  });
  const runs = [paste("Command line"), sdk.exited];
  const pending = async () => (await server.request("GET", "/v1/asks?status=pending")).body.items;
  await expect.poll(pending).toHaveLength(2);
  for (const { id } of await pending())
    await server.request("POST", `/v1/asks/${id}/answer`, {
      action: "answer",
      answers: { q1: { selected: ["o1"] } },
    });
  for (const run of await Promise.all(runs))
    expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("Yes") });
});

it("connects each coding agent from its set-up", async () => {
  const project = tempFolder();
  for (const title of ["Claude Code", "Codex", "Gemini CLI", "OpenCode", "Cursor"])
    expect((await paste(title, project)).code).toBe(0);
  expect(readdirSync(project).sort()).toEqual([
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".mcp.json",
    ".opencode",
  ]);
  expect(readFileSync(join(project, ".mcp.json"), "utf8")).toContain("holdpoint");
});

it("reaches the MCP server with the settings that the page gives", async () => {
  const { url, headers } = JSON.parse(snippets["Any MCP client"]).mcpServers.holdpoint;
  const reply = await fetch(url, {
    method: "POST",
    headers: {
      ...headers,
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  expect(await reply.text()).toContain('"tools":[{');
});
