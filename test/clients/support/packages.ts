import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** The published clients. They are large, so they live in a cache and are no dependency of the project. */
export const PACKAGES = {
  claude: { name: "@anthropic-ai/claude-code", version: "2.1.358" },
  codex: { name: "@openai/codex", version: "0.177.3" },
  gemini: { name: "@google/gemini-cli", version: "0.72.0" },
  opencode: { name: "opencode-ai", version: "1.19.5" },
};

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "holdpoint", "clients");

function folderOf(client) {
  const { name, version } = PACKAGES[client];
  return join(CACHE, `${name.split("/").at(-1)}-${version}`);
}

/** The full path of the pinned client, so that one on the machine's PATH is never run. */
export const programOf = (client) => join(folderOf(client), "node_modules", ".bin", client);

export function install(client) {
  if (existsSync(programOf(client))) return;
  const { name, version } = PACKAGES[client];
  mkdirSync(CACHE, { recursive: true });
  // An install that is cut short must not pass for a whole one.
  const draft = mkdtempSync(`${folderOf(client)}.`);
  const flags = ["--prefix", draft, "--no-audit", "--no-fund", "--ignore-scripts=false"];
  // `npm run` passes the project's own npm settings down, and they are not this folder's.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^npm_(package|config_local)/.test(key)),
  );
  execFileSync("npm", ["install", ...flags, `${name}@${version}`], { cwd: draft, env, stdio: "inherit" });
  renameSync(draft, folderOf(client));
}
