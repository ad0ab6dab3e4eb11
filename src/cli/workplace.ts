import { spawnSync } from "node:child_process";
import { hostname } from "node:os";
import { basename } from "node:path";
import type { Workplace } from "../contract/workplace.ts";
import { oneLine } from "./terminal.ts";

const PART_CHARS = 200;

function git(folder: string, ...words: string[]): string {
  const { status, stdout } = spawnSync("git", words, { cwd: folder, encoding: "utf8", timeout: 3000 });
  return status === 0 ? stdout.trim() : "";
}

const branchOf = (folder: string): string => git(folder, "branch", "--show-current");

/** "acme/shop". A remote's address may hold a password or a token, so only the end of its path is kept. */
export function repositoryOfRemote(address: string): string {
  const path = address.replace(/^\w[\w+]*:\/\/[^/]*|^[^/]*:/, "").replace(/[?#].*/, "");
  const names = path.replace(/\.git\/?$/, "").split(/[/\\]/);
  return names.filter(Boolean).slice(-2).join("/");
}

/** Where an agent works, for its cards. */
export function workplaceOf(folder: string): Workplace {
  const remote = repositoryOfRemote(git(folder, "config", "--get", "remote.origin.url"));
  const part = (text: string) => oneLine(text, PART_CHARS) || undefined;
  return {
    repository: part(remote || basename(git(folder, "rev-parse", "--show-toplevel"))),
    branch: part(branchOf(folder)),
    machine: part(hostname()),
    folder: oneLine(folder, PART_CHARS),
  };
}

/** "shop · fix-login", and "shop · fix-login · 2" for a second conversation in that folder. */
export function titleOf(folder: string, branch = branchOf(folder), number = 1): string {
  const parts = [basename(folder) || folder, branch, number > 1 ? String(number) : ""];
  return parts
    .map((part) => oneLine(part, PART_CHARS))
    .filter(Boolean)
    .join(" · ");
}

/** A conversation's first session. Its hooks and its MCP bridge arrive at the same name. */
export function sessionOfConversation(client: string, id: string): string {
  return oneLine(`${client}-${id}`, PART_CHARS);
}
