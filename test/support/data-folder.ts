import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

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
    .filter((path) => spellings.some((spelling) => readFileSync(path).includes(spelling)));
}
