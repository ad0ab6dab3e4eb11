import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { messageOf } from "./terminal.ts";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission was denied",
};

export const nameOfFile = (file: string): string => (file === "-" ? "standard input" : file);

/** A file's bytes, or for `-` those of standard input. */
async function readBytes(file: string): Promise<Uint8Array> {
  try {
    return file === "-" ? await buffer(process.stdin) : readFileSync(file);
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new Error(`Cannot read ${nameOfFile(file)}: ${reason}.`);
  }
}

/** Some Windows programs save UTF-16 with no byte order mark. A zero in the first two bytes gives it away. */
function withByteOrderMark(bytes: Uint8Array): Uint8Array {
  const [first, second] = bytes;
  if (bytes.length < 2 || (first === 0) === (second === 0)) return bytes;
  return Buffer.concat([Uint8Array.from(first === 0 ? [0xfe, 0xff] : [0xff, 0xfe]), bytes]);
}

async function readWith<Reader extends "parseJson" | "decode">(reader: Reader, file: string) {
  const [bytes, readers] = await Promise.all([readBytes(file), import("../rules/json.ts")]);
  try {
    return readers[reader](withByteOrderMark(bytes)) as ReturnType<(typeof readers)[Reader]>;
  } catch (error) {
    throw new Error(`In ${nameOfFile(file)}: ${messageOf(error)}`);
  }
}

/** Undefined if the file is empty. It is read as the server reads a body, so no number in a call changes. */
export const readJson = (file: string): Promise<unknown> => readWith("parseJson", file);

export const readText = (file: string): Promise<string> => readWith("decode", file);

/** Replaces a file in one step, so that a reader never sees half of it. */
export function replaceFile(file: string, text: string, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode });
  renameSync(draft, file);
}
