import { spawnSync } from "node:child_process";
import type { Writable } from "node:stream";
import type { Size } from "./emulator.ts";

const { stdin, stdout } = process;

/** Leaves the alternate screen, shows the cursor, and turns off colours and mouse, focus and paste reports. */
const PLAIN_MODES = "\x1b7\x1b[?1047l\x1b[r\x1b8\x1b[m\x1b[?25h\x1b[?1;1000;1002;1003;1004;1006;2004l\x1b[<u";

/** Whether a real terminal is there to answer the command's queries. */
export const isInteractive = (): boolean => stdin.isTTY && stdout.isTTY;

export const localSize = (): Size => ({ cols: stdout.columns || 80, rows: stdout.rows || 24 });

/** Gives this terminal's keys to the command, and returns a function that takes them back. */
export function forwardKeys(input: Writable): (commandWasKilled: boolean) => void {
  // A terminal that has been closed fails every call.
  stdin.on("error", () => {});
  if (stdin.isTTY) stdin.setRawMode(true);
  // Node's raw mode still adds a return to each line feed, which misplaces a full-screen program's text.
  if (isInteractive()) spawnSync("stty", ["-opost"], { stdio: ["inherit", "ignore", "ignore"] });
  // The end of piped input is not the end of the command's: a watcher may type more.
  stdin.pipe(input, { end: false });
  return (commandWasKilled) => {
    stdin.unpipe(input);
    if (commandWasKilled && stdout.isTTY) stdout.write(PLAIN_MODES);
    if (stdin.isTTY) stdin.setRawMode(false);
  };
}
