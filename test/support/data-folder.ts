import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** SQLite removes a database's side files when its object goes to sleep, and the launcher an empty database. */
function contentOf(path) {
  try {
    return readFileSync(path);
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    return /-(shm|wal)$/.test(path) ? contentOf(path.slice(0, -4)) : Buffer.alloc(0);
  }
}

/** The files under a folder that hold the text: as it is, in UTF-16, or in base64 or hex. */
export function filesHolding(folder, text) {
  const bytes = Buffer.from(text);
  const spellings = [
    bytes,
    Buffer.from(text, "utf16le"),
    bytes.toString("base64").slice(0, -4),
    bytes.toString("hex"),
  ];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => {
      const content = contentOf(path);
      return spellings.some((spelling) => content.includes(spelling));
    });
}
