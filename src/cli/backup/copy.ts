import { closeSync, constants, copyFileSync, fsyncSync, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";

export function copyInto(target: string, source: string, name: string): void {
  mkdirSync(dirname(join(target, name)), { recursive: true });
  copyFileSync(join(source, name), join(target, name), constants.COPYFILE_FICLONE);
}

/** Returns once the files would survive a power cut. */
export function flush(folder: string, names: string[]): void {
  for (const name of names) {
    const file = openSync(join(folder, name), "r+");
    fsyncSync(file);
    closeSync(file);
  }
}
