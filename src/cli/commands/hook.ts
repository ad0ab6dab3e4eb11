import { Argument, type Command, Option } from "commander";
import { duration, examples } from "../flags.ts";
import type { ClientName } from "../hook/clients/index.ts";
import type { HookFlags } from "../hook/events.ts";

/** What Claude Code and Codex allow a hook unless their settings say otherwise. */
const HOST_TIMEOUT_SECONDS = 600;

export function registerHook(program: Command): void {
  program
    .command("hook")
    .description("answer one hook event from standard input; a coding agent runs this")
    .addArgument(new Argument("<host>").choices(["claude", "codex", "gemini", "opencode"]))
    .addOption(
      new Option("--timeout <time>", "when the host will kill this hook; it replies before then")
        .argParser(duration)
        .default(HOST_TIMEOUT_SECONDS, "10m"),
    )
    .option("--follow-up", "when a turn ends with no question, offer a card whose reply continues it")
    .option("--questions-only", "at PreToolUse, carry questions and stops, and ask no approval")
    .option("--json", "accepted, since its output is JSON already")
    .addHelpText("after", examples("holdpoint connect claude        (writes the settings that run this)"))
    .action(async (host: ClientName, flags: HookFlags) => {
      const { answerHook } = await import("../hook/hook.ts");
      await answerHook(host, flags);
    });
}
