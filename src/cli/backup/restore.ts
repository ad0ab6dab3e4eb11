import { existsSync, mkdtempSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { DataFolder, SECRETS, STATE } from "../server/data-folder.ts";
import { copyInto, flush } from "./copy.ts";
import { verifiedManifest } from "./manifest.ts";

export interface Restored {
  data: string;
  backedUpAt: string;
  /** Where the data that was there has gone. */
  replaced: string | null;
}

export async function restore(
  source: string,
  options: { data: string; replace?: boolean },
): Promise<Restored> {
  const backup = new DataFolder(source);
  const folder = new DataFolder(options.data);
  const manifest = await verifiedManifest(backup.path);
  const release = await folder.claim();
  try {
    const occupied = folder.hasData();
    if (occupied && !options.replace && !folder.state().restoring) {
      throw new Error(`${folder.path} already holds data. Add --replace to set it aside, or change --data.`);
    }
    const replaced = occupied ? mkdtempSync(folder.file("replaced-")) : null;
    if (replaced && existsSync(folder.file(STATE))) copyInto(replaced, folder.path, STATE);

    // No server starts on the folder from here until the last step.
    folder.setState({ restoring: true });
    if (replaced) moveAside(folder, replaced);
    const names = Object.keys(manifest.files).filter((name) => name !== STATE);
    for (const name of names) copyInto(folder.path, backup.path, name);
    flush(folder.path, names);
    folder.setState({ ...backup.state(), restoredAt: Date.now() });
    return { data: folder.path, backedUpAt: manifest.createdAt, replaced };
  } finally {
    release();
  }
}

function moveAside(folder: DataFolder, target: string): void {
  for (const path of [folder.storage, ...SECRETS.map((name) => folder.file(name))]) {
    if (existsSync(path)) renameSync(path, join(target, basename(path)));
  }
}
