import { Argument, type Command, Option } from "commander";
import type { ConnectFlags } from "../connect/connect.ts";
import { duration, examples } from "../flags.ts";
import { starterSets } from "./policy.ts";

const DAY_SECONDS = 86_400;

export function registerConnect(program: Command): void {
  program
    .command("connect")
    .description("add Holdpoint's hooks and MCP server to a coding agent's settings in this folder")
    .addArgument(new Argument("<host>").choices(["claude", "codex", "gemini", "opencode", "cursor"]))
    .option("--print", "show the merged files, and write nothing")
    .addOption(
      new Option("--timeout <time>", "how long a hook waits for a person")
        .argParser(duration)
        .default(DAY_SECONDS, "24h"),
    )
    .addOption(
      new Option("--starter-sets <sets>", "allow these in this folder without asking: read, test, git")
        .argParser(starterSets)
        .conflicts("print"),
    )
    .option("--json", "print JSON")
    .addHelpText("after", examples("holdpoint connect claude", "holdpoint connect codex --print"))
    .action(async (host: "claude" | "codex" | "gemini" | "opencode" | "cursor", flags: ConnectFlags) => {
      const { connect } = await import("../connect/connect.ts");
      await connect(host, flags);
    });
}
