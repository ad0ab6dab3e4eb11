import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { isObject } from "../../rules/is-object.ts";
import { decode } from "../../rules/json.ts";
import { readToml } from "../connect/clients/codex.ts";
import { JsonDocument } from "../connect/json-document.ts";
import { messageOf } from "../terminal.ts";
import { type Finding, problem, warning } from "./finding.ts";

/** Where `doctor` looks. */
export interface Machine {
  folder: string;
  home: string;
  env: Record<string, string | undefined>;
  /** This CLI's. */
  version: string;
}

export interface SettingsFile {
  path: string;
  /** Its path for people. */
  name: string;
  /** Undefined if the file is missing or broken. */
  value: unknown;
}

const PARSERS = {
  json: (text: string) => new JsonDocument(text, "\n", false).read([], "object"),
  jsonc: (text: string) => new JsonDocument(text, "\n", true).read([], "object"),
  toml: readToml,
  text: (text: string) => text,
};

/** The value at a path of keys, whatever shape the settings turn out to have. */
export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
}

export const listAt = (value: unknown, ...keys: string[]): unknown[] => {
  const list = valueAt(value, ...keys);
  return Array.isArray(list) ? list : [];
};

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !/^\.\.($|[/\\])/.test(way) && !isAbsolute(way);
}

/** A look at one coding agent's settings. */
export class Inspection {
  readonly machine: Machine;
  readonly client: string;
  readonly findings: Finding[] = [];
  /** Whether any of its files mentions Holdpoint. If none does, their faults are not ours to report. */
  isConnected = false;
  /** Set once a file could not be read, after which nothing can be said to be absent. */
  hasBrokenFile = false;

  constructor(machine: Machine, client: string) {
    this.machine = machine;
    this.client = client;
  }

  get connectAgain(): string {
    return `Run \`holdpoint connect ${this.client}\` here, and restart the agent.`;
  }

  /** Many hooks name one program, and its fault is said once. */
  add(finding: Finding): void {
    if (!this.findings.some(({ message }) => message === finding.message)) this.findings.push(finding);
  }

  read(file: string, format: keyof typeof PARSERS): SettingsFile {
    const { folder } = this.machine;
    const path = resolve(folder, file);
    const name = isWithin(folder, path) ? relative(folder, path) : path;
    if (!existsSync(path)) return { path, name, value: undefined };
    let text = "";
    try {
      const bytes = readFileSync(path);
      text = decode(bytes);
      const value = PARSERS[format](text);
      if (!bytes.equals(Buffer.from(text))) {
        const fix = "Save it as UTF-8, with no byte order mark.";
        this.add((bytes.includes(0) ? problem : warning)("file", `${name} is not plain UTF-8.`, fix));
      }
      return { path, name, value };
    } catch (error) {
      this.add(problem("file", `In ${name}: ${messageOf(error)}`, "Mend the file, and restart the agent."));
      this.hasBrokenFile = true;
      // A file that could not be read at all may well be ours.
      if (text === "" || text.includes("holdpoint")) this.isConnected = true;
      return { path, name, value: undefined };
    }
  }
}
