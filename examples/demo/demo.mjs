// A throwaway server, and a scripted agent for you to answer. Flags go on to `holdpoint serve`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Holdpoint } from "holdpoint";
import { renderUnicodeCompact } from "uqr";
import { playAgent } from "./agent.mjs";

const bin = fileURLToPath(new URL("../../bin/holdpoint.js", import.meta.url));
const data = mkdtempSync(join(tmpdir(), "holdpoint-demo-"));
const { HOLDPOINT_SETUP_TOKEN: _token, HOLDPOINT_PUBLIC_URL: _url, ...env } = process.env;
const args = [bin, "serve", "--json", "--port", "0", ...process.argv.slice(2), "--data", data];
const server = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "pipe"] });

// The log of each request would bury the agent's lines.
createInterface({ input: server.stderr }).on("line", (line) => {
  if (!line.includes('"level":"info"')) console.error(line);
});

server.on("close", (code) => {
  rmSync(data, { recursive: true, force: true });
  process.exit(code ?? 1);
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => server.kill("SIGTERM"));

const [line] = await once(createInterface({ input: server.stdout }), "line");
const { url, localUrl, signInUrl, key } = JSON.parse(line);

console.log(`Open this link, and answer the agent:\n\n  ${signInUrl}\n`);
console.log(
  url === localUrl
    ? "To answer on a phone instead: npm run demo -- --host 0.0.0.0"
    : renderUnicodeCompact(signInUrl, { border: 2 }),
);
console.log("The agent only pretends to work. Ctrl-C stops it and deletes the data.\n");

const say = (text) => console.log(`agent  ${text.replace(/\n+/g, "\n       ")}`);
try {
  await playAgent(new Holdpoint({ url: localUrl, key, session: null, task: null }), say);
  console.log("\nThat was the demo. The task's page holds its record. Ctrl-C stops the server.");
} catch (error) {
  say(`I have to stop. ${error.message}`);
}
