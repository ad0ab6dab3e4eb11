import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { packageVersion } from "../package.ts";
import { BACKUP_MANIFEST, DataFolder } from "../server/data-folder.ts";

const Manifest = z.object({
  createdAt: z.iso.datetime(),
  version: z.string(),
  /** The SHA-256 of each file. */
  files: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof Manifest>;

export async function writeManifest(backup: string, createdAt: string): Promise<void> {
  const manifest: Manifest = { createdAt, version: packageVersion(), files: await digests(backup) };
  writeFileSync(join(backup, BACKUP_MANIFEST), JSON.stringify(manifest, null, 2), { flush: true });
}

/** The manifest of a backup whose files are all there and unchanged. */
export async function verifiedManifest(backup: string): Promise<Manifest> {
  const manifest = readManifest(backup);
  const found = await digests(backup);
  const damaged = Object.keys(manifest.files).find((name) => found[name] !== manifest.files[name]);
  if (damaged)
    throw new Error(`The backup is damaged: ${damaged} is missing or changed. Nothing was restored.`);
  return manifest;
}

function readManifest(backup: string): Manifest {
  const path = join(backup, BACKUP_MANIFEST);
  if (!existsSync(path)) throw new Error(`${backup} is not a backup: it has no ${BACKUP_MANIFEST}.`);
  try {
    return Manifest.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch (cause) {
    throw new Error(`The backup is damaged: ${path} cannot be read. Nothing was restored.`, { cause });
  }
}

async function digests(backup: string): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const name of new DataFolder(backup).contents()) {
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(join(backup, name))) hash.update(chunk);
    files[name] = hash.digest("hex");
  }
  return files;
}
