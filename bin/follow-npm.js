import { readFileSync } from "node:fs";

/** What npm reports as its script under `npm start` in the checkout, and under `npx holdpoint`. */
const OUR_SCRIPT = /^(node bin\/holdpoint\.js serve|"?holdpoint"?)$/;

/**
 * Stops this process when the npm that started it ends. npm runs it through `sh -c`, and dash passes no
 * signal on, so killing npm would otherwise leave a server that holds the port.
 */
export function followNpm() {
  if (!OUR_SCRIPT.test(process.env.npm_lifecycle_script ?? "")) return;
  // Our own children are not npm's.
  delete process.env.npm_lifecycle_script;
  const atStart = lineage();
  const timer = setInterval(() => {
    if (lineage() === atStart) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, 200).unref();
}

/** Our parent, and its parent too if it is the shell in between. An orphan gets a new parent. */
function lineage() {
  try {
    const [, npm] = readFileSync(`/proc/${process.ppid}/stat`, "utf8").match(/\(sh\) \w (\d+)/) ?? [];
    return `${process.ppid} ${npm}`;
  } catch {
    return `${process.ppid}`;
  }
}
