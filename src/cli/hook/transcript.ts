import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const START_BYTES = 4096;
const END_BYTES = 512 * 1024;

/** A transcript can run to hundreds of megabytes, and one that cannot be read only makes a card plainer. */
function readPart(path: string | null | undefined, bytes: number, fromEnd: boolean): string {
  let file: number | undefined;
  try {
    file = openSync(path ?? "", "r");
    const buffer = Buffer.alloc(bytes);
    const position = fromEnd ? Math.max(fstatSync(file).size - bytes, 0) : 0;
    return buffer.toString("utf8", 0, readSync(file, buffer, 0, bytes, position));
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

export const startOf = (path: string | null | undefined): string => readPart(path, START_BYTES, false);

/** The newest line of a JSON Lines transcript from which `read` gets any text. */
export function lastIn(
  path: string | null | undefined,
  read: (line: unknown) => string | undefined,
): string | undefined {
  for (const line of readPart(path, END_BYTES, true).split("\n").reverse()) {
    try {
      const text = read(JSON.parse(line));
      if (text?.trim()) return text;
    } catch {
      // The first line was cut by the read, and the last may still be being written.
    }
  }
  return undefined;
}

/** The text of a message whose content is a list of blocks. */
export function textOfBlocks(content: unknown): string | undefined {
  if (!Array.isArray(content)) return undefined;
  return content.flatMap((block: { text?: string }) => block.text ?? []).join("\n\n");
}
