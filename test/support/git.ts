import { execFileSync } from "node:child_process";
import { tempFolder } from "./cli.ts";

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", ...args], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  });

/** A bare remote with one commit, and then this many clones of it. */
export function checkouts(count) {
  const remote = tempFolder();
  git(remote, "init", "--bare", "--initial-branch=main");
  const clone = () => {
    const folder = tempFolder();
    git(folder, "clone", remote, ".");
    return folder;
  };
  const first = clone();
  git(first, "commit", "--allow-empty", "-m", "Start");
  git(first, "push", "origin", "HEAD:main");
  return [remote, first, ...Array.from({ length: count - 1 }, clone)];
}
