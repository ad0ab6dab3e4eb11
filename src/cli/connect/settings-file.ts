import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { decode } from "../../rules/json.ts";
import { replaceFile } from "../files.ts";
import { messageOf } from "../terminal.ts";

/** One of a host's files, with our settings merged in, and not yet written. */
export interface Merged {
  file: string;
  text: string;
  changed: boolean;
}

/** Hosts read UTF-8 with no BOM, so that is what is written, however the file was saved. */
export function mergeInto(file: string, merge: (text: string, eol: string) => string): Merged {
  try {
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    const before = decode(bytes);
    const text = merge(before, before.includes("\r\n") ? "\r\n" : "\n");
    return { file, text, changed: !bytes.equals(Buffer.from(text)) };
  } catch (error) {
    throw new Error(`In ${file}: ${messageOf(error)} Nothing was changed.`);
  }
}

/** A file that is a link stays one, and a private file stays private. */
export function write({ file, text }: Merged): void {
  if (existsSync(file)) replaceFile(realpathSync(file), text, statSync(file).mode);
  else replaceFile(file, text);
}
