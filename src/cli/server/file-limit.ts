import { execFileSync } from "node:child_process";

/** How many files a child of this process may open, or undefined where there is no such limit to read. */
export function fileLimit(): number | undefined {
  if (process.platform === "win32") return undefined;
  const limit = Number(execFileSync("/bin/sh", ["-c", "ulimit -n"], { encoding: "utf8" }));
  return Number.isFinite(limit) ? limit : Number.MAX_SAFE_INTEGER;
}
