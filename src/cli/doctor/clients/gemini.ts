import { dirname, join } from "node:path";
import { isObject } from "../../../rules/is-object.ts";
import { hooks } from "../../connect/clients/gemini.ts";
import { checkHooks, checkMcpServer, eventsOf, findHooks } from "../entries.ts";
import { problem } from "../finding.ts";
import { type Inspection, isWithin, listAt, valueAt } from "../inspection.ts";

const SYSTEM_FOLDERS: Record<string, string> = {
  darwin: "/Library/Application Support/GeminiCli",
  win32: "C:\\ProgramData\\gemini-cli",
};

/** Of the rules that cover the folder, the one with the longest path decides. */
function trustsFolder(of: Inspection, home: string): boolean {
  const { env, folder } = of.machine;
  if (env.GEMINI_CLI_TRUST_WORKSPACE) return env.GEMINI_CLI_TRUST_WORKSPACE === "true";
  const { value } = of.read(
    env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(home, "trustedFolders.json"),
    "jsonc",
  );
  const [rule] = Object.entries(isObject(value) ? value : {})
    .filter(([path, level]) => isWithin(level === "TRUST_PARENT" ? dirname(path) : path, folder))
    .sort(([a], [b]) => b.length - a.length);
  return rule !== undefined && rule[1] !== "DO_NOT_TRUST";
}

export function gemini(of: Inspection): void {
  const { env } = of.machine;
  const home = join(env.GEMINI_CLI_HOME || of.machine.home, ".gemini");
  const systemFolder = SYSTEM_FOLDERS[process.platform] ?? "/etc/gemini-cli";
  const system = of.read(env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(systemFolder, "settings.json"), "jsonc");
  const user = of.read(join(home, "settings.json"), "jsonc");
  // The first to have a setting wins.
  const files = [system, of.read(".gemini/settings.json", "jsonc"), user];
  const found = findHooks(of, files);
  checkHooks(of, found, hooks);
  checkMcpServer(of, files);
  if (found.length === 0) return;

  const deciding = files.find(({ value }) => valueAt(value, "hooksConfig", "enabled") !== undefined);
  if (deciding && valueAt(deciding.value, "hooksConfig", "enabled") === false) {
    const message = `${deciding.name} sets hooksConfig.enabled to false.`;
    of.add(problem("hooks_disabled", message, "Remove that setting."));
  }
  for (const { name, value } of files) {
    const disabled = listAt(value, "hooksConfig", "disabled");
    const off = found.filter(({ settings, command }) => disabled.includes(settings.name ?? command));
    const fix = "Take them out of hooksConfig.disabled there.";
    if (off.length > 0)
      of.add(problem("hooks_disabled", `${name} turns off the hooks for ${eventsOf(off)}.`, fix));
  }
  const checksTrust = [system, user].map(({ value }) => valueAt(value, "security", "folderTrust", "enabled"));
  if ((checksTrust[0] ?? checksTrust[1]) !== false && !trustsFolder(of, home)) {
    const message = "Gemini CLI does not trust this folder, so it runs no hooks here.";
    of.add(
      problem("project_untrusted", message, "Start Gemini CLI here, and trust the folder when it asks."),
    );
  }
}
