// `node test/bench/start-up.mjs [ROUNDS]`: how long the built Worker takes to start, and to serve the first
// requests that need a large library or document, as on Cloudflare and self-hosted. It prints medians, in ms.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRuntime } from "../../src/cli/server/runtime.ts";
import { call } from "./http.mjs";
import { median } from "./statistics.mjs";

const rounds = Number(process.argv[2] ?? 7);
const secrets = { HOLDPOINT_SETUP_TOKEN: "setup", HOLDPOINT_SECRET_KEY: "k".repeat(43) };
const modes = { Cloudflare: secrets, "self-hosted": { ...secrets, HOLDPOINT_STARTED_AT: "1" } };

async function measure(vars) {
  const times = {};
  async function timed(name, work) {
    const began = performance.now();
    const result = await work();
    times[name] = performance.now() - began;
    return result;
  }
  const storage = mkdtempSync(join(tmpdir(), "holdpoint-bench-"));
  const runtime = await timed("start", () => startRuntime({ host: "127.0.0.1", port: 0, storage, vars }));
  try {
    const url = `http://127.0.0.1:${runtime.port}`;
    const read = async (path, init) => {
      const reply = await fetch(url + path, init);
      if (!reply.ok) throw new Error(`${path} answered ${reply.status}.`);
      await reply.arrayBuffer();
    };
    const { token } = await call(url, "POST", "/v1/setup", { body: { token: "setup", name: "Ada" } });
    const { key } = await call(url, "POST", "/v1/agents", { token, body: { name: "builder" } });
    const headers = {
      authorization: `Bearer ${key}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
    await read("/v1/me", { headers });
    for (const name of ["first MCP", "second MCP"])
      await timed(name, () => read("/mcp", { method: "POST", headers, body }));
    await timed("first OpenAPI", () => read("/openapi.json"));
    return times;
  } finally {
    await runtime.stop();
    rmSync(storage, { recursive: true, force: true });
  }
}

const runs = Object.fromEntries(Object.keys(modes).map((mode) => [mode, []]));
for (let round = 0; round < rounds; round++)
  for (const [mode, vars] of Object.entries(modes)) runs[mode].push(await measure(vars));
const medians = (all) =>
  Object.fromEntries(
    Object.keys(all[0]).map((name) => [name, Math.round(median(all.map((run) => run[name])))]),
  );
console.table(Object.fromEntries(Object.entries(runs).map(([mode, all]) => [mode, medians(all)])));
