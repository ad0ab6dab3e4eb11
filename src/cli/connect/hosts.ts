import { parse, stringify, TomlError } from "smol-toml";
import { isObject } from "../../rules/repair/fields.ts";
import type { Host } from "../hook/replies.ts";
import { JsonDocument } from "./json-document.ts";
import { type Merged, mergeInto } from "./settings-file.ts";

export interface Plan {
  /** The words that start this program. */
  launcher: [string, ...string[]];
  timeout: number;
}

const CURSOR_FILE = ".cursor/mcp.json";
/** For the events that only look for news. */
const BRIEF_TIMEOUT_SECONDS = 30;
const WAITING = new Set(["PreToolUse", "PermissionRequest", "Stop"]);
const SHARED_EVENTS = ["SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop"];
/** Codex gives an MCP server only the variables that it is told to. */
const PASSED_ON = [
  "HOLDPOINT_URL",
  "HOLDPOINT_KEY",
  "HOLDPOINT_SESSION",
  "HOLDPOINT_TASK",
  "XDG_CONFIG_HOME",
];

function quoted(word: string): string {
  if (process.platform === "win32") return `"${word.replaceAll("\\", "/")}"`;
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function json(file: string, edit: (document: JsonDocument) => void): Merged {
  return mergeInto(file, (text, eol) => {
    const document = new JsonDocument(text, eol, file === CURSOR_FILE);
    edit(document);
    return document.text;
  });
}

/** Adds our hook to an event, or brings up to date the one that an earlier run added. */
function addHook(document: JsonDocument, host: Host, event: string, plan: Plan, matcher?: string): void {
  const timeout = WAITING.has(event) ? plan.timeout : BRIEF_TIMEOUT_SECONDS;
  const command = `${plan.launcher.map(quoted).join(" ")} hook ${host} --timeout ${timeout}`;
  const ours = new RegExp(`holdpoint(\\.\\w+)?["']? hook ${host}\\b`);
  const groups = (document.read(["hooks", event], "array") ?? []) as unknown[];
  for (const [at, group] of groups.entries()) {
    const hooks: unknown[] = isObject(group) && Array.isArray(group.hooks) ? group.hooks : [];
    const index = hooks.findIndex((hook) => isObject(hook) && ours.test(String(hook.command)));
    if (index < 0) continue;
    document.set(["hooks", event, at, "hooks", index, "command"], command);
    document.set(["hooks", event, at, "hooks", index, "timeout"], timeout);
    return;
  }
  document.set(["hooks", event, -1], { matcher, hooks: [{ type: "command", command, timeout }] });
}

function mcpJson(file: string, { launcher: [command, ...args] }: Plan): Merged {
  return json(file, (document) => {
    const path = ["mcpServers", "holdpoint"];
    const present = document.read(path, "object");
    // Someone has chosen to reach the server directly.
    if (isObject(present) && "url" in present) return;
    if (!present) document.set(path, { type: "stdio" });
    document.set([...path, "command"], command);
    document.set([...path, "args"], [...args, "mcp"]);
  });
}

function readToml(text: string): Record<string, unknown> {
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

export const hosts = {
  claude: {
    next: "Restart Claude Code here, and accept the holdpoint MCP server when it asks.",
    files: (plan: Plan) => [
      json(".claude/settings.json", (document) => {
        addHook(document, "claude", "PreToolUse", plan, "AskUserQuestion");
        for (const event of [...SHARED_EVENTS, "PostToolUseFailure"])
          addHook(document, "claude", event, plan);
        // Otherwise each question through MCP would first need an approval of its own.
        const allowed = (document.read(["permissions", "allow"], "array") ?? []) as unknown[];
        if (!allowed.includes("mcp__holdpoint")) document.set(["permissions", "allow", -1], "mcp__holdpoint");
      }),
      mcpJson(".mcp.json", plan),
    ],
  },
  codex: {
    next: "Restart Codex here, and trust the project and its hooks when it asks.",
    files: (plan: Plan) => [
      json(".codex/hooks.json", (document) => {
        for (const event of SHARED_EVENTS) addHook(document, "codex", event, plan);
      }),
      codexToml(plan),
    ],
  },
  cursor: {
    next: "Restart Cursor here, and turn on the holdpoint MCP server in its settings.",
    files: (plan: Plan) => [mcpJson(CURSOR_FILE, plan)],
  },
};
