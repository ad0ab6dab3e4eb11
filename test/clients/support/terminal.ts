import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { tempFolder } from "../../support/cli.ts";

/** Runs a program in a tmux server of its own, with only the variables given. */
export function openTerminal(command, { cwd, env, sendKeys = ["Enter"] }) {
  const server = ["-u", "-f", "/dev/null", "-S", join(tempFolder(), "tmux")];
  const options = { encoding: "utf8", env: { PATH: process.env.PATH, LANG: "C.UTF-8" } };
  const tmux = (...words) => execFileSync("tmux", [...server, ...words], options);
  const variables = Object.entries({ TERM: "tmux-256color", ...env }).map((pair) => pair.join("="));
  const session = ["new-session", "-d", "-x", "160", "-y", "50", "-c", cwd, "env", "-i", ...variables];
  tmux("start-server", ";", "set", "-g", "remain-on-exit", "on", ";", ...session, ...command);

  const screen = () => tmux("capture-pane", "-p", "-J");
  const shows = (pattern) => expect.poll(screen).toMatch(pattern);
  const press = (...keys) => tmux("send-keys", ...keys);

  return {
    screen,
    shows,
    press,
    /** Types a line and sends it. A client takes an Enter that comes with the text for part of a paste. */
    async enter(line) {
      const times = () => screen().split(line).length;
      const before = times();
      press("-l", line);
      await expect.poll(times, { message: `"${line}" was not echoed` }).toBeGreaterThan(before);
      press(...sendKeys);
    },
    exited: () => expect.poll(() => tmux("display", "-p", "#{pane_dead}").trim()).toBe("1"),
    close: () => spawnSync("tmux", [...server, "kill-server"], options),
  };
}
