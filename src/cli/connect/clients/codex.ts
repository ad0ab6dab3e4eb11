import { parse, stringify, TomlError } from "smol-toml";
import { isObject } from "../../../rules/is-object.ts";
import {
  addHook,
  BRIEF_SECONDS,
  type Connector,
  type Hook,
  json,
  type Plan,
  powerShellCommand,
} from "../entries.ts";
import { type Merged, mergeInto } from "../settings-file.ts";

/** The most that Codex allows a hook once the user has pressed Esc or quit. */
const PARTING_SECONDS = 3;
/** Codex gives an MCP server only the variables that it is told to. */
const PASSED_ON = [
  "HOLDPOINT_URL",
  "HOLDPOINT_KEY",
  "HOLDPOINT_SESSION",
  "HOLDPOINT_TASK",
  "XDG_CONFIG_HOME",
];

export const hooks = ({ timeout }: Plan): Hook[] => [
  { event: "SessionStart", timeout: BRIEF_SECONDS },
  { event: "UserPromptSubmit", timeout: BRIEF_SECONDS },
  // It has no matcher, since denying every call is the only way to stop a turn of Codex's.
  { event: "PreToolUse", timeout, flag: "--questions-only" },
  { event: "PermissionRequest", timeout },
  { event: "PostToolUse", timeout: BRIEF_SECONDS },
  { event: "Stop", timeout, flag: "--follow-up" },
  { event: "Interrupt", timeout: PARTING_SECONDS },
  { event: "SessionEnd", timeout: PARTING_SECONDS },
];

export function readToml(text: string): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of its message quotes the file, which may hold keys.
    const fault = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new Error(`Not valid TOML at line ${error.line}, column ${error.column}: ${fault}.`);
  }
}

/** No TOML writer keeps comments, so the table is appended as text, and one that is there stays as it is. */
function codexToml({ launcher: [command, ...args] }: Plan): Merged {
  return mergeInto(".codex/config.toml", (text, eol) => {
    const servers = readToml(text).mcp_servers;
    if (isObject(servers) && "holdpoint" in servers) return text;
    const holdpoint = {
      command,
      args: [...args, "mcp"],
      env_vars: PASSED_ON,
      default_tools_approval_mode: "approve",
      // Otherwise the first turn may start before the tools are there.
      required: true,
    };
    const table = `${stringify({ mcp_servers: { holdpoint } }).trim()}\n`.replaceAll("\n", eol);
    const merged = text.trim() ? `${text.trimEnd()}${eol}${eol}${table}` : table;
    try {
      if (isObject(readToml(merged).mcp_servers)) return merged;
    } catch {
      // An inline table cannot be added to.
    }
    throw new Error("mcp_servers must be written as [mcp_servers.NAME] tables, so that one can be added.");
  });
}

export const codex: Connector = {
  next: "Restart Codex here, and trust the project and its hooks when it asks.",
  hasHooks: true,
  files: (plan) => [
    json(".codex/hooks.json", (document) => {
      for (const hook of hooks(plan)) addHook(document, powerShellCommand(plan), "codex", hook);
    }),
    codexToml(plan),
  ],
};
