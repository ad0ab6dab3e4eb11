// What a server's processes use: the launcher and workerd, which share a process group. It needs Linux.
import { readdirSync, readFileSync } from "node:fs";

const MS_PER_TICK = 10;

function read(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    // The process has ended.
    return "";
  }
}

/** The fields of each process's `stat` from the third on, since the second may hold spaces. */
function processesOf(server) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({ pid: Number(pid), fields: read(`/proc/${pid}/stat`).split(") ").at(-1).split(" ") }))
    .filter(({ fields }) => Number(fields[2]) === server.child.pid);
}

/** Milliseconds of CPU so far, which a busy machine changes much less than it does the time on the clock. */
export function cpuOf(server) {
  const ticks = processesOf(server).map(({ fields }) => Number(fields[11]) + Number(fields[12]));
  return ticks.reduce((sum, each) => sum + each, 0) * MS_PER_TICK;
}

/** Resident bytes, `{launcher, workerd}`. */
export function memoryOf(server) {
  const bytes = { launcher: 0, workerd: 0 };
  for (const { pid } of processesOf(server)) {
    const [, kibibytes = 0] = /VmRSS:\s*(\d+)/.exec(read(`/proc/${pid}/status`)) ?? [];
    bytes[pid === server.child.pid ? "launcher" : "workerd"] += kibibytes * 1024;
  }
  return bytes;
}
