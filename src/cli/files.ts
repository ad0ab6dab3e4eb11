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
export async function readBytes(file: string): Promise<Uint8Array> {
  try {
    return file === "-" ? await buffer(process.stdin) : readFileSync(file);
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new Error(`Cannot read ${nameOfFile(file)}: ${reason}.`);
  }
}

/** Undefined if the file is empty. It is read as the server reads a body, so no number in a call changes. */
export async function readJson(file: string): Promise<unknown> {
  const [bytes, { parseJson }] = await Promise.all([readBytes(file), import("../rules/json.ts")]);
  try {
    return parseJson(bytes);
  } catch (error) {
    throw new Error(`In ${nameOfFile(file)}: ${messageOf(error)}`);
  }
}

export async function readText(file: string): Promise<string> {
  const [bytes, { decode }] = await Promise.all([readBytes(file), import("../rules/json.ts")]);
  try {
    return decode(bytes);
  } catch (error) {
    throw new Error(`In ${nameOfFile(file)}: ${messageOf(error)}`);
  }
}

/** Replaces a file in one step, so that a reader never sees half of it. */
export function replaceFile(file: string, text: string, mode?: number): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode });
  renameSync(draft, file);
}
