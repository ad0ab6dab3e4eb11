// Checks the hooks and the MCP server that `connect` adds to a client's settings.
import { parse } from "unbash";
import { isObject } from "../../rules/is-object.ts";
import type { Hook, Plan } from "../connect/entries.ts";
import { duration } from "../flags.ts";
import { ok, problem, warning } from "./finding.ts";
import { type Inspection, listAt, type SettingsFile, valueAt } from "./inspection.ts";
import { checkProgram } from "./program.ts";

/** A hook in a settings file that runs `holdpoint hook`. */
export interface FoundHook {
  file: SettingsFile;
  event: string;
  /** Its group's place among the event's, and its own in the group. */
  place: [group: number, index: number];
  matcher: unknown;
  settings: Record<string, unknown>;
  command: string;
}

export function findHooks(of: Inspection, files: SettingsFile[]): FoundHook[] {
  const ours = new RegExp(`holdpoint\\S*\\s+hook\\s+${of.client}\\b`);
  const found: FoundHook[] = [];
  for (const file of files) {
    const events = valueAt(file.value, "hooks");
    for (const event of isObject(events) ? Object.keys(events) : []) {
      for (const [at, group] of listAt(events, event).entries()) {
        for (const [index, settings] of listAt(group, "hooks").entries()) {
          if (!isObject(settings) || !ours.test(String(settings.command))) continue;
          const matcher = valueAt(group, "matcher");
          found.push({
            file,
            event,
            place: [at, index],
            matcher,
            settings,
            command: String(settings.command),
          });
        }
      }
    }
  }
  if (found.length > 0) of.isConnected = true;
  return found;
}

export const eventsOf = (hooks: { event: string }[]): string =>
  [...new Set(hooks.map(({ event }) => event))].join(", ");

/** The words before `hook`. Undefined if the command is more than one program and its arguments. */
function launcherIn(command: string, { machine }: Inspection): string[] | undefined {
  // PowerShell needs the `&`, and quotes as a POSIX shell does.
  const [statement, ...others] = parse(command.replace(/^&\s*/, "")).commands;
  const simple = statement?.command;
  if (simple?.type !== "Command" || !simple.name || others.length > 0) return undefined;
  const words = [simple.name, ...simple.args].map((word) => (word.type === "Word" ? word.value : ""));
  return words
    .slice(0, words.indexOf("hook"))
    .map((word) =>
      word
        .replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => machine.home)
        .replace(/^\$\{?(CLAUDE|GEMINI)_PROJECT_DIR\}?/, () => machine.folder),
    );
}

/** A hook that the client kills leaves its card open, and its call may run unasked. */
function checkTimeout(of: Inspection, hook: FoundHook, unitsPerSecond: number): void {
  const given = /--timeout[ =](\S+)/.exec(hook.command)?.[1];
  if (given === undefined || typeof hook.settings.timeout !== "number") return;
  const allowed = hook.settings.timeout / unitsPerSecond;
  const subject = `In ${hook.file.name}, the ${hook.event} hook`;
  try {
    if (duration(given) <= allowed) return;
    const message = `${subject} is ended after ${allowed} seconds, but has --timeout ${given}.`;
    of.add(problem("hook_timeout", message, of.connectAgain));
  } catch {
    of.add(problem("hook_timeout", `${subject} has --timeout ${given}, which is no time.`, of.connectAgain));
  }
}

/** Compares the hooks that were found with those that this version's `connect` writes. */
export function checkHooks(of: Inspection, found: FoundHook[], written: (plan: Plan) => Hook[]): void {
  if (found.length === 0) {
    const message = "It has no hooks of Holdpoint's, so its prompts stay in its terminal.";
    if (!of.hasBrokenFile) of.add(warning("hooks", message, of.connectAgain));
    return;
  }
  const wanted = written({ launcher: ["holdpoint"], timeout: 1, platform: process.platform });
  const files = [...new Set(found.map(({ file }) => file.name))].join(" and ");
  const missing = wanted.filter(({ event }) => !found.some((hook) => hook.event === event));
  if (missing.length > 0) {
    const message = `The hooks in ${files} are from an older \`connect\`, or were edited: there is none for ${eventsOf(missing)}.`;
    of.add(problem("hooks_outdated", message, of.connectAgain));
  } else {
    of.add(ok("hooks", `Its hooks are in ${files}.`));
    if (!found.some(({ command }) => command.includes("--follow-up"))) {
      const message = "No hook has --follow-up, so a finished turn raises no card.";
      of.add(warning("follow_up", message, `If you want those cards: ${of.connectAgain}`));
    }
  }
  for (const hook of found) {
    of.add(checkProgram(of, hook.file.name, launcherIn(hook.command, of) ?? ["$SHELL"]));
    checkTimeout(of, hook, wanted[0]?.unitsPerSecond ?? 1);
  }
}

/** Checks Holdpoint's MCP server in the first of the files that has it, and gives its settings. */
export function checkMcpServer(of: Inspection, files: SettingsFile[], key = "mcpServers"): unknown {
  for (const { name, value } of files) {
    const server = valueAt(value, key, "holdpoint");
    if (!isObject(server)) continue;
    of.isConnected = true;
    of.add(ok("mcp", `Its MCP server is in ${name}.`));
    if (typeof server.command === "string")
      of.add(checkProgram(of, name, [server.command, ...listAt(server, "args").map(String)]));
    return server;
  }
  if (!of.hasBrokenFile)
    of.add(warning("mcp", "It has no MCP server named holdpoint, so it lacks those tools.", of.connectAgain));
  return undefined;
}
