// `npm run bench:hook [-- --rounds 60]`: how long `holdpoint hook` takes against `node -e 0`. It fails above twice.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { call } from "./http.mjs";
import { startHoldpoint } from "./servers.mjs";
import { median } from "./statistics.mjs";

const HOOK = [join(import.meta.dirname, "../../bin/holdpoint.js"), "hook", "claude"];
const BOUND = 2;
const WARM_UP_ROUNDS = 5;

const { values } = parseArgs({ options: { rounds: { type: "string", default: "60" } } });
const server = await startHoldpoint();
const toolPolicy = [
  { tool: "Bash", when: [{ path: "command", op: "command", value: "git *" }], verdict: "allow" },
];
await call(server.url, "PATCH", `/v1/agents/${server.agent.id}`, {
  token: server.token,
  body: { toolPolicy },
});

// Nothing is inherited: NODE_EXTRA_CA_CERTS, for one, slows every start of Node, which would flatter the ratio.
const env = {
  PATH: process.env.PATH,
  HOME: server.data,
  HOLDPOINT_URL: server.url,
  HOLDPOINT_KEY: server.key,
};
const event = (name) =>
  JSON.stringify({
    hook_event_name: name,
    session_id: "bench",
    cwd: server.data,
    tool_name: "Bash",
    tool_input: { command: "git status" },
  });
const cases = [
  { name: "`node -e 0`", args: ["-e", "0"], prints: /^$/ },
  { name: "A call that the policy allows", args: HOOK, input: event("PermissionRequest"), prints: /"allow"/ },
  { name: "After a tool call", args: HOOK, input: event("PostToolUse"), prints: /^$/ },
].map((each) => ({ ...each, times: [] }));

for (let round = -WARM_UP_ROUNDS; round < Number(values.rounds); round++) {
  for (const { args, input, prints, times } of cases) {
    const began = performance.now();
    const { stdout, stderr } = spawnSync(process.execPath, args, { env, input, encoding: "utf8" });
    if (round >= 0) times.push(performance.now() - began);
    assert.equal(stderr, "");
    assert.match(stdout, prints);
  }
}

const floor = median(cases[0].times);
console.log("| | Median | Against `node -e 0` |\n| --- | --- | --- |");
for (const { name, times } of cases)
  console.log(`| ${name} | ${median(times).toFixed(0)} ms | ${(median(times) / floor).toFixed(2)}× |`);
process.exit(cases.every(({ times }) => median(times) <= BOUND * floor) ? 0 : 1);
