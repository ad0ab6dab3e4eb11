// A project's settings may come from anyone, so the program that they name is looked at and never run.
import { accessSync, constants, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { type Finding, ok, problem, warning } from "./finding.ts";
import type { Inspection, Machine } from "./inspection.ts";

const SUFFIXES = process.platform === "win32" ? [".exe", ".cmd", ""] : [""];

function isFile(path: string, mode = constants.X_OK): boolean {
  try {
    accessSync(path, mode);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function find(program: string, { folder, env }: Machine): string | undefined {
  // npm and npx put folders on the PATH that the coding agent will not have.
  const path = (env.PATH ?? "").split(delimiter).filter((place) => place && !place.includes("node_modules"));
  return (/[/\\]/.test(program) ? [folder] : path)
    .flatMap((place) => SUFFIXES.map((suffix) => resolve(place, program + suffix)))
    .find((candidate) => isFile(candidate));
}

/** The script is in its package's bin folder. On Windows, npm leaves a shim beside node_modules in its place. */
function versionOf(script: string): string | undefined {
  const folder = dirname(realpathSync(script));
  for (const root of [dirname(folder), join(folder, "node_modules/holdpoint")]) {
    try {
      const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
      if (name === "holdpoint") return String(version);
    } catch {
      // It is not there, or is no manifest.
    }
  }
  return undefined;
}

/** Checks the words that start Holdpoint in a settings file: `holdpoint`, or Node and the script. */
export function checkProgram(of: Inspection, file: string, [program = "", ...args]: string[]): Finding {
  const { machine, connectAgain } = of;
  const unknown = () => {
    const message = `${file} starts Holdpoint through ${program}, so its version is not known.`;
    return warning("program_version", message, `To name the program itself: ${connectAgain}`);
  };
  if (program.includes("$")) return unknown();
  const found = find(program, machine);
  if (!found) {
    const why = /[/\\]/.test(program) ? "is missing or cannot be run" : "is not on the PATH";
    return problem("program", `${file} names ${program}, which ${why}.`, connectAgain);
  }
  const named = args.find((word) => basename(word) === "holdpoint.js" && !word.includes("$"));
  const script = named ? resolve(machine.folder, named) : found;
  if (!isFile(script, constants.R_OK))
    return problem("program", `${file} names ${named}, which is missing.`, connectAgain);
  const version = versionOf(script);
  if (version === undefined) return unknown();
  if (version === machine.version) return ok("program", `It runs ${script}, version ${version}.`);
  const message = `It runs ${script}, version ${version}, and this CLI is ${machine.version}.`;
  return problem("program_version", message, `Upgrade the older one, or remove it. ${connectAgain}`);
}
