import { compactJson, keysOf } from "../../contract/compact-json.ts";
import type { Json } from "../../contract/values.ts";

type Fields = Record<string, Json>;

const COMMAND_KEYS = ["command", "cmd", "script"];
const PATH_KEYS = ["file_path", "filePath", "notebook_path", "path"];
const EDIT_KEYS = [
  ["old_string", "new_string"],
  ["oldString", "newString"],
  ["old_str", "new_str"],
  ["old_text", "new_text"],
  ["oldText", "newText"],
] as const;
const PATCH = "*** Begin Patch";
const MOST_LAID_OUT = 50;

/** One argument of a call, and how it reads best. A `diff` stands for two, named `name` and `afterName`. */
export type Argument = { name: string } & (
  | { type: "command" | "patch" | "text"; text: string }
  | { type: "diff"; afterName: string; before: string; after: string }
  | { type: "edits"; edits: Json[] }
  | { type: "json"; value: Json }
);

const isFields = (value: Json): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const shellWord = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function asCommand(value: Json | undefined): string | undefined {
  if (typeof value === "string") return value;
  const isWords = Array.isArray(value) && value.every((word) => typeof word === "string");
  return isWords ? value.map(shellWord).join(" ") : undefined;
}

const isPatch = (value: Json | undefined): value is string =>
  typeof value === "string" && value.startsWith(PATCH);

/** The command that a call runs, or else the address that it names. */
export function subjectOf(args: Json): string | undefined {
  if (!isFields(args)) return undefined;
  return [...COMMAND_KEYS, "url"].map((key) => asCommand(args[key])).find(Boolean);
}

/** The files that a call is about. Codex names them only inside its patch, which it sends as `command`. */
export function filesOf(args: Json): string[] {
  if (!isFields(args) || COMMAND_KEYS.some((key) => args[key] && !isPatch(args[key]))) return [];
  const patched = (compactJson(args).includes(PATCH) ? keysOf(args) : [])
    .slice(0, MOST_LAID_OUT)
    .map((key) => args[key])
    .filter(isPatch)
    .flatMap((patch) => [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm)])
    .map(([, path]) => path);
  const paths = [...patched, ...PATH_KEYS.map((key) => args[key])];
  return [...new Set(paths.flatMap((path) => (typeof path === "string" && path ? path : [])))];
}

/** The Markdown that Claude Code asks to have approved before it starts work. */
export function planOf(tool: { name: string; arguments: Json }): string | undefined {
  const plan = tool.name === "ExitPlanMode" && isFields(tool.arguments) && tool.arguments.plan;
  return typeof plan === "string" && plan ? plan : undefined;
}

function argumentOf(name: string, value: Json): Argument {
  const command = COMMAND_KEYS.includes(name) && !isPatch(value) && asCommand(value);
  if (command) return { name, type: "command", text: command };
  if (typeof value === "string" && value !== "")
    return {
      name,
      type: /^(@@ |\*\*\* Begin Patch|diff --git )/m.test(value) ? "patch" : "text",
      text: value,
    };
  if (name === "edits" && Array.isArray(value) && value.length > 0 && value.length <= MOST_LAID_OUT)
    return { name, type: "edits", edits: value };
  return { name, type: "json", value };
}

function diffIn(fields: Fields): Extract<Argument, { type: "diff" }> | undefined {
  for (const [name, afterName] of EDIT_KEYS) {
    const [before, after] = [fields[name], fields[afterName]];
    if (typeof before === "string" && typeof after === "string")
      return { name, type: "diff", afterName, before, after };
  }
  return undefined;
}

/** Each argument exactly once, in the agent's order. Null if they can only be shown whole, as JSON. */
export function argumentsOf(args: Json): Argument[] | null {
  if (!isFields(args) || keysOf(args).length > MOST_LAID_OUT) return null;
  const diff = diffIn(args);
  return Object.entries(args)
    .filter(([name]) => name !== diff?.afterName)
    .map(([name, value]) => (name === diff?.name ? diff : argumentOf(name, value)));
}
