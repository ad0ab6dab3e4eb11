import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { oneLine } from "./terminal.ts";

const PART_CHARS = 200;

/** "shop · fix-login": what tells one window of a coding agent from the next. */
export function titleOf(folder: string): string {
  const git = spawnSync("git", ["branch", "--show-current"], {
    cwd: folder,
    encoding: "utf8",
    timeout: 3000,
  });
  const parts = [basename(folder) || folder, git.status === 0 ? git.stdout : ""];
  return parts
    .map((part) => oneLine(part, PART_CHARS))
    .filter(Boolean)
    .join(" · ");
}

/** A conversation's session. Its hooks and its MCP bridge arrive at the same name. */
export function sessionOfConversation(host: string, id: string): string {
  return oneLine(`${host}-${id}`, PART_CHARS);
}
