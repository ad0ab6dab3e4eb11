// Installs the pinned clients, and runs their tests where the only network is loopback.
// Arguments go to vitest, except `--install`, which only installs.
import { spawnSync } from "node:child_process";
import { install, PACKAGES } from "./support/packages.ts";

process.chdir(`${import.meta.dirname}/../..`);
const args = process.argv.slice(2);

const works = (command, ...words) => spawnSync(command, words, { stdio: "ignore" }).status === 0;

function didNotRun(reason) {
  console.error(`\n!!! THE REAL-CLIENT TESTS DID NOT RUN. ${reason}\n`);
  process.exit(0);
}

if (args.includes("--install")) {
  for (const client of Object.keys(PACKAGES)) install(client);
  process.exit(0);
}

// Codex leaves a daemon behind, and a namespace for processes ends it with the tests.
const ISOLATED = ["--net", "--pid", "--fork", "--mount-proc", "--kill-child"];
// Root can make namespaces outright. Anyone else needs a user namespace around them.
const namespace = [ISOLATED, [...ISOLATED, "--map-root-user"], ["--net"]].find((flags) =>
  works("unshare", ...flags, "true"),
);
if (!namespace) didNotRun("They need Linux and leave to make a network namespace (`unshare --net`).");

for (const program of ["tmux", "ip"]) {
  if (works(program, "-V")) continue;
  console.error(`The real-client tests need \`${program}\`. Debian has it in tmux and iproute2.`);
  process.exit(1);
}
for (const client of Object.keys(PACKAGES)) install(client);

const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/clients/vitest.config.ts"];
const inside = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh", process.execPath, ...vitest, ...args];
process.exitCode = spawnSync("unshare", [...namespace, ...inside], { stdio: "inherit" }).status ?? 1;
