import { appendFile, mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git } from "./git.ts";

/** A shorter value could be in a file by chance. */
const TELLING_SECRET_CHARS = 8;

const tellingOf = (secrets: string[]): string[] =>
  secrets.map((secret) => secret.trim()).filter(({ length }) => length >= TELLING_SECRET_CHARS);

/** Has this checkout ignore the new files that hold a secret, and names them. A later run will not know the secret. */
export async function ignoreSecretFiles(secrets: string[]): Promise<string[]> {
  const telling = tellingOf(secrets);
  if (telling.length === 0) return [];
  const top = await git("rev-parse", "--show-toplevel");
  const untracked = await git("-C", top, "ls-files", "--others", "--exclude-standard", "-z");
  const files: string[] = [];
  for (const file of untracked.split("\0")) {
    // It may be a folder, or a link to nothing.
    const content = await readFile(join(top, file)).catch(() => null);
    if (telling.some((secret) => content?.includes(secret))) files.push(file);
  }
  if (files.length === 0) return [];
  const exclude = await git("rev-parse", "--git-path", "info/exclude");
  const patterns = files.map((file) => `/${file.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`);
  await mkdir(dirname(exclude), { recursive: true });
  await appendFile(exclude, `\n${patterns.join("\n")}\n`);
  return files;
}

/** Throws, and unstages everything, if what is staged adds a secret. */
export async function refuseSecrets(secrets: string[]): Promise<void> {
  const telling = tellingOf(secrets);
  if (telling.length === 0) return;
  const diff = await git("diff", "--cached", "--no-color", "--no-ext-diff", "--text", "--unified=0");
  const added = diff.replace(/^\+/gm, "");
  if (!telling.some((secret) => added.includes(secret))) return;
  await git("reset", "--quiet");
  throw new Error(
    "A tracked file holds a provided secret. Remove it before the next run, which will not know it.",
  );
}
