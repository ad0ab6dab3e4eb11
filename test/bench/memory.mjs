// The peak memory of the CLI while its command prints a great deal. It reads /proc, so it needs Linux.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const BIN = join(import.meta.dirname, "../../bin/holdpoint.js");

const PIECE = { type: "message", role: "assistant", content: "and so on, 次 ".repeat(8), delta: true };

/** Shell commands that print without end. */
export const SHAPES = {
  lines: "yes 'ok 1234 - the importer keeps the column names that the old system used'",
  "coloured lines": "yes '\u001b[32m✓\u001b[0m [importer] keeps the column names that the old system used'",
  "one endless line": String.raw`yes 'no end ✓' | tr -d '\n'`,
  "lines of 6 MB": String.raw`while :; do yes 'no end ✓' | tr -d '\n' | head -c 6000000; echo || exit; done`,
  "JSON events of 6 MB": String.raw`while printf '{"type":"user","delta":"✓'; do yes | tr -d '\n' | head -c 6000000; echo '"}'; done`,
  "one endless reply in JSON events": `yes '${JSON.stringify(PIECE)}'`,
  "one endless JSON document": `echo '{'; yes '  "key": ["a value that is about as long as a line of code"],'`,
};

/** The command line that prints this many bytes of a shape. */
export const printer = (shape, bytes) => ["sh", "-c", `(${SHAPES[shape]}) 2>/dev/null | head -c ${bytes}`];

/** The kernel's own high-water mark, so no peak falls between two samples. */
function peakMegabytes(pid) {
  try {
    const [, kibibytes = 0] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8")) ?? [];
    return (kibibytes * 1024) / 1e6;
  } catch {
    return 0;
  }
}

/** Runs `holdpoint ARGS` and reads its standard output, pausing `readerDelayMs` after each chunk. */
export async function peakMemory(args, env, { readerDelayMs = 0 } = {}) {
  const startedAt = performance.now();
  const child = spawn(process.execPath, [BIN, ...args], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  let megabytes = 0;
  const sampler = setInterval(() => {
    megabytes = Math.max(megabytes, peakMegabytes(child.pid));
  }, 20);
  let bytes = 0;
  for await (const chunk of child.stdout) {
    bytes += chunk.length;
    if (readerDelayMs > 0) await sleep(readerDelayMs);
  }
  const [code] = await exited;
  clearInterval(sampler);
  if (megabytes === 0) throw new Error("Could not read the CLI's memory from /proc.");
  return { megabytes, bytes, code, seconds: (performance.now() - startedAt) / 1000 };
}
