import { readFileSync } from "node:fs";
import { packagePath } from "../../package.ts";
import type { Connector, Plan } from "../entries.ts";
import { mergeInto } from "../settings-file.ts";

export const PLUGIN_FILE = ".opencode/plugins/holdpoint.ts";
const LAUNCHER = /(?<=^const LAUNCHER: string\[\] = ).*(?=;)/m;
const TIMEOUT = /(?<=^const TIMEOUT_SECONDS = )\d+/m;

export function pluginText({ launcher, timeout }: Omit<Plan, "platform">): string {
  return readFileSync(packagePath("plugins/opencode.ts"), "utf8")
    .replace(LAUNCHER, () => JSON.stringify(launcher))
    .replace(TIMEOUT, String(timeout));
}

/** What `connect` filled in. Undefined if this is not its file. */
export function planIn(text: string): Omit<Plan, "platform"> | undefined {
  const words = LAUNCHER.exec(text)?.[0].match(/"(?:[^"\\]|\\["\\])*"/g) ?? [];
  const [program, ...args] = words.map((word): string => word.slice(1, -1).replace(/\\(.)/g, "$1"));
  return program ? { launcher: [program, ...args], timeout: Number(TIMEOUT.exec(text)?.[0]) } : undefined;
}

export const opencode: Connector = {
  next:
    'Restart OpenCode here. It asks leave for little by default: set "permission": {"bash": "ask", "edit": "ask"} ' +
    "in opencode.json to decide on commands and edits.",
  hasHooks: true,
  files: (plan) => [
    mergeInto(PLUGIN_FILE, (text) => {
      if (text.trim() && !text.includes("holdpoint connect opencode"))
        throw new Error("It holds a plugin that `connect` did not write. Give that one another name.");
      return pluginText(plan);
    }),
  ],
};
