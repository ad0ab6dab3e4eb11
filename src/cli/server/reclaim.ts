import { globSync, statSync } from "node:fs";
import { opendir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DataFolder } from "./data-folder.ts";
import { tryLock } from "./lock.ts";
import { isCompact, shrinkObjectFile, warn } from "./shrink.ts";

/** The kinds of object of which there is one for each session or task. */
const FOLDERS = "do/*-{Session,Terminal,Task}Object";
const OBJECT_FILE = /^[0-9a-f]{64}\.sqlite$/;
/** A file that stores nothing has one page, or a second for the alarm that it had. */
const MOST_EMPTY_BYTES = 8192;
/** A larger file wastes little, and would be locked for longer. */
const MOST_COMPACTED_BYTES = 65_536;
/** workerd has an empty file open for a moment before it locks it. */
const DELETE_AFTER_MS = 5000;
/** An ask with no session is written for the last time 90 seconds after it settles. */
const COMPACT_AFTER_MS = 120_000;
const BETWEEN_PASSES_MS = 5000;
/** A pass looks at every file, so it comes less often as they grow in number. */
const FURTHER_MS_PER_FILE = 1;

/** Deletes the files of erased objects, and compacts those of idle ones. workerd does neither. */
export class Reclaimer {
  /** A file that has not changed since this time has been dealt with, unless it is in `postponed`. */
  private doneUntil = 0;
  private postponed = new Set<string>();
  private files = 0;

  constructor(private readonly folder: DataFolder) {}

  /** Runs until the signal, and ends between two files. */
  async run(stop: AbortSignal): Promise<void> {
    // Windows cannot delete a file while it is locked.
    if (process.platform === "win32") return;
    const rest = () => sleep(BETWEEN_PASSES_MS + this.files * FURTHER_MS_PER_FILE, true, { signal: stop });
    while (await rest().catch(() => false)) await this.pass(Date.now(), stop).catch(warn);
  }

  async pass(now: number, stop?: AbortSignal): Promise<void> {
    const paths = await this.changedFiles();
    this.postponed = new Set(paths);
    this.doneUntil = now - COMPACT_AFTER_MS;
    const failures: unknown[] = [];
    for (const path of paths) {
      if (stop?.aborted) break;
      // One file's failure spares the rest: on a full disk, deleting works where compacting does not.
      await this.shrink(path, now).then(
        (done) => done && this.postponed.delete(path),
        (error) => failures.push(error),
      );
    }
    if (failures.length > 0) throw failures[0];
  }

  private async changedFiles(): Promise<string[]> {
    const paths: string[] = [];
    const { storage } = this.folder;
    this.files = 0;
    for (const folder of globSync(FOLDERS, { cwd: storage })) {
      for await (const { name } of await opendir(join(storage, folder), { bufferSize: 256 })) {
        this.files++;
        const path = join(storage, folder, name);
        const stats = OBJECT_FILE.test(name) && statSync(path, { throwIfNoEntry: false });
        if (!stats || stats.size > MOST_COMPACTED_BYTES) continue;
        if (stats.mtimeMs >= this.doneUntil || this.postponed.has(path)) paths.push(path);
      }
    }
    return paths;
  }

  /** False if the file must be looked at again. */
  private async shrink(path: string, now: number): Promise<boolean> {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return true;
    const idleMs = now - stats.mtimeMs;
    if (idleMs < (stats.size > MOST_EMPTY_BYTES ? COMPACT_AFTER_MS : DELETE_AFTER_MS)) return false;
    if (isCompact(path)) return true;
    // A backup pauses only workerd, so nothing here may change a file while one is made.
    const unlock = await tryLock(this.folder.backupLock, 0);
    if (!unlock) return false;
    const began = performance.now();
    const result = await shrinkObjectFile(path, { compact: idleMs >= COMPACT_AFTER_MS }).finally(unlock);
    // The pause leaves the disk to the server, and lets a backup take its turn.
    await sleep(performance.now() - began);
    return result === "deleted" || result === "compacted";
  }
}
