import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A path inside the installed package. This file is two folders deep, in the source and once bundled. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function packageVersion(): string {
  const manifest: { version: string } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  return manifest.version;
}
