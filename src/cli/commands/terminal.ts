import { type Command, Option } from "commander";
import { connectMember } from "../connection.ts";
import { examples } from "../flags.ts";
import type { TerminalFlags } from "../terminal/share.ts";

export function registerTerminal(program: Command): void {
  program
    .command("terminal")
    .description("run a command in a terminal that also appears, live, on its session's page")
    .usage("[options] -- <command...>")
    .passThroughOptions()
    .argument("<command...>")
    .addOption(new Option("--task <id>", "the task").env("HOLDPOINT_TASK"))
    .option("--watch-only", "take no input from the page or the API")
    .addHelpText(
      "after",
      examples("holdpoint terminal -- claude", "holdpoint terminal --watch-only -- npm test"),
    )
    .action(async (command: string[], flags: TerminalFlags) => {
      const { shareTerminal } = await import("../terminal/share.ts");
      process.exitCode = await shareTerminal(command, flags);
    });
}

export function registerType(program: Command): void {
  program
    .command("type")
    .description("type a line in a session's live terminal")
    .argument("<session>", "its id")
    .argument("<text>")
    .option("--no-enter", "do not press Enter after it")
    .action(async (session: string, text: string, { enter }: { enter: boolean }) => {
      const { sessions } = connectMember();
      // Apart, since a coding agent takes an Enter that comes with other keys for a line break in a paste.
      for (const keys of [text, enter ? "\r" : ""]) if (keys) await sessions.type(session, keys);
    });
}
