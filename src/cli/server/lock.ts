import type { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

// A connection that is garbage-collected gives up its lock.
const held = new Set<DatabaseSync>();

/**
 * Locks a file and returns the function that unlocks it, or null if another process has it. SQLite is
 * Node's only way to the system's file locks, which end with their process however it dies.
 */
export async function tryLock(path: string, timeoutMs: number): Promise<(() => void) | null> {
  const { DatabaseSync } = await importSqlite();
  const file = new DatabaseSync(path, { timeout: timeoutMs });
  try {
    file.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
  } catch (error) {
    file.close();
    if (isBusy(error)) return null;
    throw error;
  }
  held.add(file);
  return () => {
    if (held.delete(file)) file.close();
  };
}

export const isBusy = (error: unknown): boolean =>
  error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY;

/** Node 22 warns on this import that the module is experimental. */
export async function importSqlite() {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return await import("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}
