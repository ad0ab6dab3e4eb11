import { execFile } from "node:child_process";

const GIT_TIMEOUT_MS = 600_000;

export function git(...args: string[]): Promise<string> {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  return new Promise((resolve, reject) => {
    execFile("git", args, { env, timeout: GIT_TIMEOUT_MS, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      if (error) reject(new Error(`git: ${stderr.trim() || error.message}`));
      else resolve(stdout.trim());
    });
  });
}

export const succeeds = (...args: string[]): Promise<boolean> =>
  git(...args).then(
    () => true,
    () => false,
  );
