import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { signalWhenGone } from "../../../bin/launcher.js";
import type { RunningServer } from "../server/data-folder.ts";

const TIMEOUT_MS = 10_000;

/**
 * Runs `work` while the server's workerd is frozen. Its files are then what a crash at that instant would
 * leave, which is consistent across every database. Connections wait, and none is dropped.
 */
export async function whilePaused<T>(server: RunningServer, work: () => T): Promise<T> {
  const pid = server.runtimePid;
  // In another container, the same number is another process.
  if (pid === undefined || statusOf(pid)?.parent !== server.pid) {
    throw new Error("The server cannot be paused from here. Back up where it runs, or stop it first.");
  }
  const isPaused = () => statusOf(pid)?.state === "T";
  const dismiss = signalWhenGone(pid, "CONT");
  try {
    process.kill(pid, "SIGSTOP");
    for (const deadline = Date.now() + TIMEOUT_MS; !isPaused(); await setTimeout(2)) {
      if (Date.now() > deadline) throw new Error("The server did not pause, so no backup was made.");
    }
    const result = work();
    if (!isPaused()) throw new Error("The server was woken or stopped midway, so no backup was made.");
    return result;
  } finally {
    if (statusOf(pid)) process.kill(pid, "SIGCONT");
    dismiss();
  }
}

function statusOf(pid: number): { state: string; parent: number } | undefined {
  // Small Linux images have no `ps`, and macOS has no /proc.
  const fields = existsSync(`/proc/${pid}/stat`)
    ? readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)
    : spawnSync("ps", ["-o", "state=", "-o", "ppid=", "-p", `${pid}`], { encoding: "utf8" }).stdout;
  const [, state, parent] = fields?.trim().match(/^(\w)\S*\s+(\d+)/) ?? [];
  return state ? { state, parent: Number(parent) } : undefined;
}
