import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const NO_SMALL_DISK = "Did not run: this machine cannot make a private mount namespace.";

/**
 * A tmpfs in a mount namespace of its own, or null where none can be made. It goes with this process.
 * Only a command that begins with the words in `enter` sees it at `path`; this process sees it at `outside`.
 */
export async function smallDisk(megabytes) {
  const path = mkdtempSync(join(tmpdir(), "holdpoint-disk-"));
  const script = `mount -t tmpfs -o size=${megabytes}m tmpfs "$0" && echo mounted && read -r _`;
  const holder = spawn("unshare", ["--user", "--map-root-user", "--mount", "sh", "-c", script, path]);
  const failed = once(holder, "close").catch(() => {});
  if (!(await Promise.race([once(holder.stdout, "data"), failed.then(() => null)]))) {
    rmdirSync(path);
    return null;
  }
  const outside = `/proc/${holder.pid}/root${path}`;
  const filler = join(outside, "filler");
  return {
    path,
    outside,
    enter: ["nsenter", "--target", `${holder.pid}`, "--user", "--mount", "--preserve-credentials"],
    /** Takes all of the free space but `spare` bytes. Call it again to take what has been freed since. */
    fill(spare = 0) {
      const { bavail, bsize } = statfsSync(outside);
      try {
        writeFileSync(filler, Buffer.alloc(Math.max(bavail * bsize - spare, 0)), { flag: "a" });
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(filler, { force: true }),
    async close() {
      holder.stdin.end();
      await failed;
      rmSync(path, { recursive: true, force: true });
    },
  };
}
