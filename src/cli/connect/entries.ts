// The entries that `connect` adds to a client's JSON settings.

import { isObject } from "../../rules/is-object.ts";
import { JsonDocument } from "./json-document.ts";
import { type Merged, mergeInto } from "./settings-file.ts";

export interface Plan {
  /** The words that start this program. */
  launcher: [string, ...string[]];
  /** How many seconds a hook may wait for a person. */
  timeout: number;
  platform: NodeJS.Platform;
}

/** How `connect` sets up one coding agent. */
export interface Connector {
  /** What the user must do afterwards. */
  next: string;
  hasHooks: boolean;
  files(plan: Plan): Merged[];
}

export interface Hook {
  event: string;
  matcher?: string;
  /** Seconds. */
  timeout: number;
  /** For a client whose settings count in less than seconds. */
  unitsPerSecond?: number;
  flag?: "--follow-up" | "--questions-only";
}

/** For the events at which a hook waits for nobody. */
export const BRIEF_SECONDS = 30;

/** The launcher as a POSIX shell reads it, or on Windows Git Bash. */
export function shellCommand({ launcher, platform }: Plan): string {
  const quoted = (word: string) => {
    if (platform === "win32") return `"${word.replaceAll("\\", "/")}"`;
    return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  };
  return launcher.map(quoted).join(" ");
}

/** For a client that uses PowerShell on Windows, where a quoted path is only a string unless `&` calls it. */
export function powerShellCommand(plan: Plan): string {
  if (plan.platform !== "win32") return shellCommand(plan);
  return `& ${plan.launcher.map((word) => `'${word.replace(/['‘’]/g, "$&$&")}'`).join(" ")}`;
}

/** `lenient` is for a client that reads comments and trailing commas. */
export function json(file: string, edit: (document: JsonDocument) => void, lenient = false): Merged {
  return mergeInto(file, (text, eol) => {
    const document = new JsonDocument(text, eol, lenient);
    edit(document);
    return document.text;
  });
}

/** Adds our hook to an event, or brings up to date the one that an earlier run added. */
export function addHook(document: JsonDocument, program: string, client: string, hook: Hook): void {
  const { event, matcher, flag, unitsPerSecond = 1 } = hook;
  const timeout = hook.timeout * unitsPerSecond;
  const command = `${program} hook ${client} --timeout ${hook.timeout}${flag ? ` ${flag}` : ""}`;
  const ours = new RegExp(`holdpoint(\\.\\w+)?["']? hook ${client}\\b`);
  // Without that flag the hook asks approval for each call, so one that the user wrote must not gain it.
  const isSame = (written: string) =>
    ours.test(written) && written.includes("--questions-only") === (flag === "--questions-only");
  const groups = (document.read(["hooks", event], "array") ?? []) as unknown[];
  for (const [at, group] of groups.entries()) {
    const hooks: unknown[] = isObject(group) && Array.isArray(group.hooks) ? group.hooks : [];
    const index = hooks.findIndex((written) => isObject(written) && isSame(String(written.command)));
    if (index < 0) continue;
    document.set(["hooks", event, at, "hooks", index, "command"], command);
    document.set(["hooks", event, at, "hooks", index, "timeout"], timeout);
    return;
  }
  document.set(["hooks", event, -1], { matcher, hooks: [{ type: "command", command, timeout }] });
}

export function addMcpServer(document: JsonDocument, { launcher: [command, ...args] }: Plan): void {
  const path = ["mcpServers", "holdpoint"];
  const present = document.read(path, "object");
  // Someone has chosen to reach the server directly.
  if (isObject(present) && "url" in present) return;
  if (!present) document.set(path, { type: "stdio" });
  document.set([...path, "command"], command);
  document.set([...path, "args"], [...args, "mcp"]);
}
