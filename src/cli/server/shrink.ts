// Gives the space in workerd's SQLite files back to the disk. workerd may be running, so each change is
// made under SQLite's own locks, and is whole or not made after a crash.
import { closeSync, globSync, openSync, readSync, rmSync, unlinkSync, writeSync } from "node:fs";
import { basename, join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { importSqlite, isBusy } from "./lock.ts";

/** SQLite's smallest. Each table takes at least a page, and workerd's are 4,096 bytes. */
const PAGE_BYTES = 512;
const HEADER_BYTES = 100;
const AUTO_VACUUM_FULL = 1;

/** From then on SQLite shortens D1's file as rows are deleted. It rewrites the file once, to begin. */
export async function keepRecordsCompact(storage: string): Promise<void> {
  const { DatabaseSync } = await importSqlite();
  for (const name of globSync("d1/*/*.sqlite", { cwd: storage })) {
    if (basename(name) === "metadata.sqlite") continue;
    const db = new DatabaseSync(join(storage, name), { timeout: 5000 });
    try {
      if (db.prepare("PRAGMA auto_vacuum").get()?.auto_vacuum !== AUTO_VACUUM_FULL)
        db.exec(`PRAGMA auto_vacuum = ${AUTO_VACUUM_FULL}; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`);
    } finally {
      db.close();
    }
  }
}

/** Whether the file has small pages, and none of them free. It takes no lock. */
export function isCompact(path: string): boolean {
  const header = Buffer.alloc(HEADER_BYTES);
  const file = openSync(path, "r");
  readSync(file, header);
  closeSync(file);
  return header.readUInt16BE(16) === PAGE_BYTES && header.readUInt32BE(36) === 0;
}

function isEmpty(db: DatabaseSync): boolean {
  const tables = db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").all();
  // workerd's own table keeps a row with no value for an alarm that has gone.
  return tables.every(
    ({ name }) =>
      name === "_cf_METADATA" && !db.prepare(`SELECT 1 FROM ${name} WHERE value IS NOT NULL`).get(),
  );
}

/**
 * Deletes an object's file if it stores nothing, and otherwise rewrites it with small pages if `compact`.
 * workerd holds a lock on a file for as long as it has it open, and cannot open one that is locked here.
 */
export async function shrinkObjectFile(
  path: string,
  { compact }: { compact: boolean },
): Promise<"deleted" | "compacted" | "kept" | "in use"> {
  const { DatabaseSync } = await importSqlite();
  // Closing any descriptor of a file drops the process's locks on it, so this one is closed last.
  const file = openSync(path, "r+");
  const db = new DatabaseSync(path);
  try {
    db.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT");
    // A killed server leaves this index of the log behind, and in exclusive mode SQLite would leave it too.
    rmSync(`${path}-shm`, { force: true });
    if (isEmpty(db)) {
      // With no log or journal, closing deletes no file by name, which by then may be a new database's.
      db.exec("PRAGMA journal_mode = MEMORY");
      unlinkSync(path);
      // workerd may have opened the file and not yet locked it. It must fail, and not write to what is gone.
      writeSync(file, Buffer.alloc(HEADER_BYTES, 0xff), 0, HEADER_BYTES, 0);
      return "deleted";
    }
    if (!compact) return "kept";
    db.exec(`PRAGMA journal_mode = DELETE; PRAGMA page_size = ${PAGE_BYTES}; VACUUM`);
    return "compacted";
  } catch (error) {
    if (isBusy(error)) return "in use";
    throw error;
  } finally {
    db.close();
    closeSync(file);
  }
}

/** Space that is not given back harms nothing else, so a failure is only logged. */
export function warn(error: unknown): void {
  const line = { at: new Date().toISOString(), level: "warn", event: "reclaim.failed", error: String(error) };
  console.error(JSON.stringify(line));
}
