import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { startRuntime } from "../../src/cli/server/runtime.ts";
import { tempFolder } from "../support/cli.ts";

// With none of the launcher's variables, the bundle takes itself to be on Cloudflare.
const vars = { HOLDPOINT_SETUP_TOKEN: "setup", HOLDPOINT_SECRET_KEY: "k".repeat(43) };
const runtime = await startRuntime({ host: "127.0.0.1", port: 0, storage: tempFolder(), vars });
afterAll(() => runtime.stop());

const post = (path, token, body) =>
  fetch(`http://127.0.0.1:${runtime.port}${path}`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    },
    body: JSON.stringify(body),
  });

it("the bundle starts with its libraries loaded, and serves MCP", async () => {
  const { token } = await (await post("/v1/setup", "", { token: "setup", name: "Ada" })).json();
  const { key } = await (await post("/v1/agents", token, { name: "builder" })).json();
  const tools = await post("/mcp", key, { jsonrpc: "2.0", id: 1, method: "tools/list" });
  expect(await tools.text()).toContain('"name":"wait"');
});

it("start-up loads all that the Worker imports lazily", () => {
  const lazyImports = (file) =>
    [...readFileSync(file, "utf8").matchAll(/(?<!typeof )\bimport\("([^"]+)"\)/g)].map(([, name]) =>
      name.startsWith(".") ? join(dirname(file), name) : name,
    );
  const files = globSync("src/**/*.{ts,tsx}", {
    exclude: ["src/{cli,client}/**", "src/worker.ts", "**/*.generated.ts"],
  });
  expect(new Set(files.flatMap(lazyImports))).toEqual(new Set(lazyImports("src/worker.ts")));
});

it("the bundle holds the OpenAPI document, and not what makes it", async () => {
  const reply = await fetch(`http://127.0.0.1:${runtime.port}/openapi.json`);
  expect((await reply.json()).paths).toHaveProperty(["/v1/asks", "post"]);
  expect(readFileSync("dist/worker/index.js", "utf8").includes("getOpenAPI31Document")).toBe(false);
});
