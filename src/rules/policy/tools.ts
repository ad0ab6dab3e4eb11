import type { ToolCall } from "../../contract/ask-request.ts";
import { keysOf } from "../../contract/compact-json.ts";
import type { Json } from "../../contract/values.ts";
import { isObject } from "../is-object.ts";

const names = (list: string) => new Set(list.split(" "));

/** The tools of Claude Code, Codex, Gemini CLI and OpenCode that do the same job under different names. */
const GROUPS = {
  "@shell": names("Bash bash shell shell_command exec_command local_shell run_shell_command"),
  "@read": names(
    "Read Grep Glob LS NotebookRead read grep glob list read_file list_directory list_dir grep_files grep_search search_file_content",
  ),
  "@edit": names("Edit MultiEdit Write NotebookEdit edit write write_file replace"),
};
export type ToolGroup = keyof typeof GROUPS;

export const isToolGroup = (name: string): name is ToolGroup => Object.hasOwn(GROUPS, name);

export function groupOf(tool: string): ToolGroup | null {
  return (Object.keys(GROUPS) as ToolGroup[]).find((group) => GROUPS[group].has(tool)) ?? null;
}

export const argumentsOf = (call: ToolCall): Record<string, Json> =>
  isObject(call.arguments) ? call.arguments : {};

/** The arguments that hold a shell call's command. A client sends one of them. */
export function commandKeys(call: ToolCall): string[] {
  return ["command", "cmd"].filter((key) => Object.hasOwn(argumentsOf(call), key));
}

/** Whether it may run commands, for all that its name and arguments tell. */
export function mayBeShell(call: ToolCall): boolean {
  return commandKeys(call).length > 0 || /bash|shell|terminal|exec_command|write_stdin/i.test(call.name);
}

export const WORKING_FOLDER_KEYS = ["workdir", "cwd", "directory", "dir_path", "working_directory"];

export const isStandardShell = (program: string): boolean => /^((\/usr)?\/bin\/)?(ba|z|da)?sh$/.test(program);

/** Why a command's words do not tell what will run, if the call says how to run them. */
export function changesShell(call: ToolCall): string | null {
  const { shell, env } = argumentsOf(call);
  if (typeof shell === "string" && !isStandardShell(shell)) return "It names a shell of its own.";
  return env && Object.keys(env).length > 0 ? "It sets a variable." : null;
}

export const SANDBOX_KEYS = [
  "dangerouslyDisableSandbox",
  "sandbox_permissions",
  "with_escalated_permissions",
  "additional_permissions",
];

/** The arguments by which the call asks to leave its sandbox. */
export function sandboxEscapes(call: ToolCall): string[] {
  const given = argumentsOf(call);
  return SANDBOX_KEYS.filter((key) => {
    const value = given[key] ?? false;
    return value !== false && value !== "use_default" && !(Array.isArray(value) && value.length === 0);
  });
}

const PATH_KEY = /(path|file|filename|dir|directory|folder|source|destination|cwd)s?$/i;

export function argumentsNamed(call: ToolCall, pattern: RegExp): [key: string, value: Json][] {
  const given = argumentsOf(call);
  return keysOf(given)
    .filter((key) => pattern.test(key))
    .map((key) => [key, given[key] ?? null]);
}

/** The arguments that name files or folders, by name. */
export function pathArguments(call: ToolCall): [key: string, value: Json][] {
  return argumentsNamed(call, PATH_KEY)
    .filter(([, value]) => value !== null && typeof value !== "boolean")
    .flatMap(([key, value]) =>
      (Array.isArray(value) ? value : [value]).map((one): [string, Json] => [key, one]),
    );
}

/** The patterns by which a search tool picks its files. */
export function filePatterns(call: ToolCall): Json[] {
  const { glob, include, pattern } = argumentsOf(call);
  return [glob, include, /^glob$/i.test(call.name) ? pattern : null].flatMap((value) => value ?? []);
}
