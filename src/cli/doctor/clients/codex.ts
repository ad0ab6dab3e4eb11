import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { canonicalJson } from "../../../rules/json.ts";
import { hooks } from "../../connect/clients/codex.ts";
import { checkHooks, checkMcpServer, eventsOf, type FoundHook, findHooks } from "../entries.ts";
import { ok, problem, warning } from "../finding.ts";
import { type Inspection, type SettingsFile, valueAt } from "../inspection.ts";

const DEFAULT_TIMEOUT_SECONDS = 600;

const snakeCase = (event: string): string => event.replace(/\B[A-Z]/g, "_$&").toLowerCase();

/** What Codex stores when a person trusts a hook, so that any change to the hook needs trusting again. */
function hashOf({ event, matcher, command, settings }: FoundHook): string {
  const { timeout = DEFAULT_TIMEOUT_SECONDS, async = false, statusMessage } = settings;
  const handler = { type: "command", command, timeout, async, statusMessage };
  const identity = { event_name: snakeCase(event), matcher: matcher ?? undefined, hooks: [handler] };
  return `sha256:${createHash("sha256").update(canonicalJson(identity)).digest("hex")}`;
}

function checkTrust(of: Inspection, found: FoundHook[], user: SettingsFile): void {
  const stored = ({ file, event, place }: FoundHook, key: string) =>
    valueAt(user.value, "hooks", "state", [file.path, snakeCase(event), ...place].join(":"), key);
  const off = found.filter((hook) => stored(hook, "enabled") === false);
  if (off.length > 0) {
    const message = `${user.name} turns off the hooks for ${eventsOf(off)}.`;
    of.add(problem("hooks_disabled", message, "Start Codex here, and turn them on under /hooks."));
  }
  const untrusted = found.filter((hook) => stored(hook, "trusted_hash") !== hashOf(hook));
  const message = `Codex skips the hooks for ${eventsOf(untrusted)}: they are new or changed, and not yet trusted.`;
  if (untrusted.length === 0) of.add(ok("hooks_trusted", "Codex trusts the hooks."));
  else of.add(problem("hooks_untrusted", message, "Start Codex here, and trust the hooks when it asks."));
}

/** A folder without an entry of its own has the trust of its repository's main checkout. */
function trustsProject({ machine: { folder } }: Inspection, user: SettingsFile): boolean {
  const words = ["rev-parse", "--path-format=absolute", "--git-common-dir"];
  const git = spawnSync("git", words, { cwd: folder, encoding: "utf8", timeout: 3000 });
  const levelOf = (path: string) => valueAt(user.value, "projects", path, "trust_level");
  return (levelOf(folder) ?? (git.status === 0 && levelOf(dirname(git.stdout.trim())))) === "trusted";
}

export function codex(of: Inspection): void {
  const home = of.machine.env.CODEX_HOME || join(of.machine.home, ".codex");
  const project = of.read(".codex/config.toml", "toml");
  const user = of.read(join(home, "config.toml"), "toml");
  const projectHooks = of.read(".codex/hooks.json", "json");
  const found = findHooks(of, [projectHooks, project, of.read(join(home, "hooks.json"), "json"), user]);
  checkHooks(of, found, hooks);

  const server = checkMcpServer(of, [project, user], "mcp_servers");
  if (valueAt(server, "enabled") === false) {
    const fix = "Remove `enabled = false` from [mcp_servers.holdpoint].";
    of.add(warning("mcp_disabled", "Holdpoint's MCP server is turned off.", fix));
  } else if (server && valueAt(server, "required") === undefined) {
    const message = "Its MCP server is not `required`, so a first turn may start without the tools.";
    of.add(warning("mcp_outdated", message, "Add `required = true` to [mcp_servers.holdpoint]."));
  }

  if (found.length === 0) return;
  const flagOf = ({ value }: SettingsFile) =>
    valueAt(value, "features", "hooks") ?? valueAt(value, "features", "codex_hooks");
  const deciding = [project, user].find((file) => flagOf(file) !== undefined);
  if (deciding && flagOf(deciding) === false) {
    const message = `${deciding.name} turns hooks off under [features].`;
    of.add(problem("hooks_disabled", message, "Remove that setting."));
  }
  const inProject = found.some(({ file }) => dirname(file.path) !== dirname(user.path));
  if (inProject && !trustsProject(of, user)) {
    const message = "Codex does not trust this project, so it reads nothing in .codex.";
    of.add(problem("project_untrusted", message, "Start Codex here, and trust the project when it asks."));
  }
  checkTrust(of, found, user);
}
