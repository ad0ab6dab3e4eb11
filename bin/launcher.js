// Finds a Node that the toolchain accepts, and runs programs on it. Old Nodes must be able to parse this.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isNewEnough } from "./node-version.js";

const windows = process.platform === "win32";
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "holdpoint");
const home = join(cache, "node-24");
const nodeIn = (prefix) => join(prefix, windows ? "node.exe" : "bin/node");

/** The path of Node 22.19 or later: this one, the cached one, or a new one from conda-forge. */
export function findNode() {
  if (isNewEnough) return process.execPath;
  if (!existsSync(nodeIn(home))) downloadNode();
  return nodeIn(home);
}

function downloadNode() {
  const tooOld = `Holdpoint needs Node 22.19 or later, and this is ${process.versions.node}.`;
  const install = "Install Node 24 from https://nodejs.org";
  if (!hasMicromamba()) fail(`${tooOld} ${install}, or install micromamba and Holdpoint will fetch its own.`);
  console.error(`${tooOld} Fetching Node 24 from conda-forge into ${home}, once.`);
  if (!fetchFromCondaForge(["nodejs=24"], home, nodeIn(home)))
    fail(`micromamba could not fetch Node. ${install} instead.`);
}

export const hasMicromamba = () => spawnSync("micromamba", ["--version"]).status === 0;

/** Installs packages at `folder` in the cache, whole or not at all. True if `program` is then there. */
export function fetchFromCondaForge(packages, folder, program) {
  mkdirSync(cache, { recursive: true });
  // A conda prefix cannot be moved, so it is built under a name of its own and linked once it is whole.
  const attempt = mkdtempSync(`${folder}-`);
  const prefix = join(attempt, "env");
  const args = ["create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages];
  const whole = spawnSync("micromamba", args, { stdio: ["ignore", 2, 2] }).status === 0;
  if (!whole || !link(prefix, folder, program)) rmSync(attempt, { recursive: true, force: true });
  return existsSync(program);
}

/** False when another launcher finished first. */
function link(prefix, folder, program) {
  try {
    symlinkSync(prefix, folder, "junction");
    return true;
  } catch (error) {
    if (error.code !== "EEXIST") throw error;
  }
  if (existsSync(program)) return false;
  // What is there has lost its files, as when a cache is cleaned.
  rmSync(folder, { recursive: true, force: true });
  return link(prefix, folder, program);
}

/** Runs a program in place of this process: same streams, same signals, same exit. */
export function runInPlace(command, args, options) {
  const child = spawn(command, args, { stdio: "inherit", ...options });
  child.on("error", (error) => fail(`Could not run ${command}: ${error.message}`));
  const signals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
  for (const signal of signals) process.on(signal, () => child.kill(signal));
  const dismiss = signalWhenGone(child.pid, "KILL");
  child.on("exit", (code, signal) => {
    dismiss();
    if (!signal) process.exit(code);
    process.exitCode = 1;
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

/** Sends a signal to `pid` if this process dies. Windows ends a process's children by itself. */
export function signalWhenGone(pid, signal) {
  return pid === undefined ? () => {} : runWhenGone(["kill", `-${signal}`, String(pid)]);
}

/**
 * Runs a command if this process dies, even by `kill -9`, which no handler sees: a shell waits for a pipe
 * to close. Returns a function that calls it off. It does nothing on Windows.
 */
export function runWhenGone(command, env = process.env) {
  if (windows) return () => {};
  const args = ["-c", 'trap "" INT TERM HUP QUIT; read -r _; "$@"', "sh", ...command];
  // Detached, so that it outlives a kill of this whole process group.
  const watcher = spawn("/bin/sh", args, { env, stdio: ["pipe", "ignore", "ignore"], detached: true });
  watcher.unref();
  watcher.stdin.unref();
  return () => watcher.kill("SIGKILL");
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
