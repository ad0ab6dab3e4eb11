import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fromEnvironment } from "../client/options.ts";
import { replaceFile } from "./files.ts";

/** The credentials belong to `url`, and are sent nowhere else. */
export interface Config {
  url?: string;
  token?: string;
  key?: string;
}

export function configFolder(): string {
  return join(fromEnvironment("XDG_CONFIG_HOME") ?? join(homedir(), ".config"), "holdpoint");
}

export const configPath = (): string => join(configFolder(), "config.json");

export function readConfig(): Config {
  const file = configPath();
  if (!existsSync(file)) return {};
  const text = new TextDecoder().decode(readFileSync(file));
  try {
    const config: Config = JSON.parse(text.trim() || "{}");
    if ([config.url, config.token, config.key].every((value) => typeof (value ?? "") === "string"))
      return config;
  } catch {
    // The parser's own message would quote the file, credentials and all.
  }
  throw new Error(
    `${file} must be UTF-8 JSON with the strings "url", "token" and "key". Fix it, or delete it.`,
  );
}

export function isSameServer(a: string | undefined, b: string | undefined): boolean {
  const plain = (url = "") =>
    url
      .toLowerCase()
      .replace(/\/+$/, "")
      .replace(/\/\/localhost(?=$|[:/])/, "//127.0.0.1");
  return plain(a) === plain(b);
}

/** Adds to what is saved for this server, or replaces what was saved for another. */
export function saveConfig(change: Config & { url: string }): void {
  const saved = readConfig();
  const config = { ...(isSameServer(saved.url, change.url) && saved), ...change };
  replaceFile(configPath(), `${JSON.stringify(config, null, 2)}\n`, 0o600);
}
