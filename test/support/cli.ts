import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const BIN = fileURLToPath(new URL("../../bin/holdpoint.js", import.meta.url));

const folders = [];
const running = new Set();

// Whatever a test file started or wrote goes when it ends, even if it failed.
afterAll(async () => {
  await Promise.all([...running].map((started) => started.kill9()));
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

export function tempFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "holdpoint-test-")));
  return folders.at(-1);
}

/** This process's environment with a home of its own, and none of the developer's Holdpoint settings. */
function isolatedEnv() {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(HOLDPOINT_|XDG_|npm_)/.test(name));
  return { ...Object.fromEntries(inherited), HOME: tempFolder() };
}

/**
 * Starts a program in a process group of its own. `stdin` is text to send, or null to keep the pipe open.
 * An `env` entry that is undefined is unset. `stdout` and `stderr` grow as it writes.
 */
export function startProcess(command, args, { env = {}, stdin = "", cwd = tempFolder() } = {}) {
  const child = spawn(command, args, { cwd, env: { ...isolatedEnv(), ...env }, detached: true });
  const started = {
    child,
    stdout: "",
    stderr: "",
    /** Resolves to `{code, signal, stdout, stderr}`. */
    exited: new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code, signal) => {
        running.delete(started);
        resolve({ code, signal, stdout: started.stdout, stderr: started.stderr });
      });
    }),
    /** Resolves to the match once either stream has it, and fails if the program ends without it. */
    waitFor: (pattern) =>
      new Promise((resolve, reject) => {
        const check = () => {
          const match = started.stdout.match(pattern) ?? started.stderr.match(pattern);
          if (!match) return;
          for (const stream of [child.stdout, child.stderr]) stream.off("data", check);
          resolve(match);
        };
        for (const stream of [child.stdout, child.stderr]) stream.on("data", check);
        check();
        started.exited.then(({ code, stdout, stderr }) => {
          reject(new Error(`It exited (${code}) without printing ${pattern}:\n${stdout}${stderr}`));
        }, reject);
      }),
    /** Kills it and everything that it started. */
    kill9() {
      try {
        if (running.has(started)) process.kill(-child.pid, "SIGKILL");
      } catch (error) {
        if (error.code !== "ESRCH") throw error;
      }
      return started.exited;
    },
  };
  running.add(started);
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      started[name] += text;
    });
  }
  // A program may exit without reading its input.
  child.stdin.on("error", () => {});
  if (stdin !== null) child.stdin.end(stdin);
  return started;
}

/** Starts the built `holdpoint`. */
export const startCli = (args, options) => startProcess(process.execPath, [BIN, ...args], options);

/** Runs the built `holdpoint` to its end: `{code, signal, stdout, stderr}`. */
export const runCli = (args, options) => startCli(args, options).exited;
