import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { DataFolder, type RunningServer } from "../server/data-folder.ts";
import { tryLock } from "../server/lock.ts";
import { copyInto, flush } from "./copy.ts";
import { writeManifest } from "./manifest.ts";
import { whilePaused } from "./pause.ts";

/** Some file systems keep times no finer than this. */
const CLOCK_GRAIN_MS = 2000;
/** The server takes the lock too, for a moment at a time. */
const LOCK_WAIT_MS = 3000;

export async function backUp(data: string, target: string): Promise<{ path: string; createdAt: string }> {
  const folder = new DataFolder(data);
  const path = resolve(target);
  if (!folder.hasData())
    throw new Error(`${folder.path} holds no Holdpoint data. Name its folder with --data.`);
  if (path.startsWith(folder.path + sep)) throw new Error("Put the backup outside the data folder.");
  if (existsSync(path) && (!statSync(path).isDirectory() || readdirSync(path).length > 0)) {
    throw new Error(`${path} already exists. Name a new folder for the backup.`);
  }

  process.umask(0o077);
  mkdirSync(dirname(path), { recursive: true });
  // Only a whole backup ever has the name that was asked for.
  const draft = new DataFolder(mkdtempSync(`${path}.partial-`));
  try {
    const server = await folder.runningServer();
    const createdAt = await (server ? copyRunning(folder, draft, server) : copyStopped(folder, draft));
    flush(draft.path, draft.contents());
    await writeManifest(draft.path, createdAt);
    renameSync(draft.path, path);
    return { path, createdAt };
  } finally {
    rmSync(draft.path, { recursive: true, force: true });
  }
}

async function copyStopped(folder: DataFolder, draft: DataFolder): Promise<string> {
  const release = await folder.claim();
  try {
    folder.checkWhole();
    for (const name of folder.contents()) copyInto(draft.path, folder.path, name);
    return new Date().toISOString();
  } finally {
    release();
  }
}

/** Copies everything while the server works, then pauses it only to copy what changed meanwhile. */
async function copyRunning(folder: DataFolder, draft: DataFolder, server: RunningServer): Promise<string> {
  const unlock = await tryLock(folder.backupLock, LOCK_WAIT_MS);
  if (!unlock) throw new Error("Another backup of this server is under way.");
  try {
    const since = Date.now() - CLOCK_GRAIN_MS;
    const copied = new Set(folder.contents().filter((name) => copyIfStillThere(folder, draft, name)));
    return await whilePaused(server, () => {
      for (const name of folder.contents()) {
        const unchanged = copied.delete(name) && statSync(folder.file(name)).mtimeMs < since;
        if (!unchanged) copyInto(draft.path, folder.path, name);
      }
      for (const deleted of copied) rmSync(draft.file(deleted));
      return new Date().toISOString();
    });
  } finally {
    unlock();
  }
}

/** SQLite deletes its log when an idle object closes. */
function copyIfStillThere(folder: DataFolder, draft: DataFolder, name: string): boolean {
  try {
    copyInto(draft.path, folder.path, name);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}
