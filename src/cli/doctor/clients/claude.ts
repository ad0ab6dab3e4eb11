import { globSync } from "node:fs";
import { join } from "node:path";
import { hooks } from "../../connect/clients/claude.ts";
import { checkHooks, checkMcpServer, findHooks } from "../entries.ts";
import { problem, warning } from "../finding.ts";
import { type Inspection, listAt, type SettingsFile, valueAt } from "../inspection.ts";

const MANAGED_FOLDERS: Record<string, string> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

/** The settings that an administrator keeps. */
function readManaged(of: Inspection): SettingsFile[] {
  const folder =
    of.machine.env.CLAUDE_CODE_MANAGED_SETTINGS_PATH ??
    MANAGED_FOLDERS[process.platform] ??
    "/etc/claude-code";
  const files = globSync(["managed-settings.json", "managed-settings.d/*.json"], { cwd: folder });
  return files.map((file) => of.read(join(folder, file), "json"));
}

export function claude(of: Inspection): void {
  const { env, home, folder } = of.machine;
  const user = join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "settings.json");
  const own = [".claude/settings.local.json", ".claude/settings.json", user].map((file) =>
    of.read(file, "json"),
  );
  const managed = readManaged(of);
  const all = [...managed, ...own];
  const found = findHooks(of, all);
  checkHooks(of, found, hooks);

  // `claude mcp add` keeps a server here, for one project or for all.
  const state = of.read(join(env.CLAUDE_CONFIG_DIR || home, ".claude.json"), "json");
  const project = { ...state, value: valueAt(state.value, "projects", folder) };
  checkMcpServer(of, [project, of.read(".mcp.json", "json"), state]);
  for (const { name, value } of [...all, project]) {
    if (!listAt(value, "disabledMcpjsonServers").includes("holdpoint")) continue;
    const fix = "Take holdpoint out of disabledMcpjsonServers there.";
    of.add(warning("mcp_disabled", `${name} turns Holdpoint's MCP server off.`, fix));
  }

  if (found.length === 0) return;
  for (const { name, value } of all) {
    if (valueAt(value, "disableAllHooks") === true)
      of.add(problem("hooks_disabled", `${name} sets disableAllHooks.`, "Remove that setting."));
  }
  const exclusive = managed.find(({ value }) => valueAt(value, "allowManagedHooksOnly") === true);
  if (exclusive && !found.some(({ file }) => managed.includes(file))) {
    const fix = "Ask its administrator to add Holdpoint's hooks to it.";
    of.add(problem("hooks_disabled", `${exclusive.name} sets allowManagedHooksOnly.`, fix));
  }
}
