import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import commits from "./commits.json" with { type: "json" };

const checkout = resolve(import.meta.dirname, "../..");
const lockedIn = (folder) => JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8")).packages;

/** Whether this checkout has installed each package that the release locked, at the same version and path. */
function hasSamePackages(folder) {
  const ours = lockedIn(checkout);
  return Object.entries(lockedIn(folder)).every(
    ([path, { version }]) => !path || ours[path]?.version === version,
  );
}

/** Builds a release's SDK and CLI from git history, with its own build script, in an empty folder. */
export function buildClients(version, folder) {
  const commit = commits[version];
  if (!commit) throw new Error(`test/releases/commits.json names no commit for ${version}.`);
  if (spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: checkout }).status !== 0) {
    throw new Error(
      `The release ${version} is built from commit ${commit}, which this checkout lacks. In a shallow clone, run \`git fetch --unshallow\`.`,
    );
  }
  const run = (command, ...args) => execFileSync(command, args, { cwd: folder, stdio: "pipe" });
  run("git", "-C", checkout, "archive", "--output", join(folder, "source.tar"), commit);
  run("tar", "-xf", "source.tar");
  if (hasSamePackages(folder)) symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"));
  else run("npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund");
  run(process.execPath, "scripts/build.mjs", "cli", "client");
  return { bin: join(folder, "bin/holdpoint.js"), sdk: join(folder, "dist/client/index.js") };
}
