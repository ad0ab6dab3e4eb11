import type { Command } from "commander";
import { awaitOutcome, type WaitFlags } from "../asking/outcome.ts";
import { connectAgent, connectMember, reportWarning, settings } from "../connection.ts";
import { askId, claimOption, duration, examples, jsonOption } from "../flags.ts";
import { progress } from "../terminal.ts";

export function registerWait(program: Command): void {
  program
    .command("wait")
    .description("wait for an ask that was made earlier, and print its outcome")
    .argument("<id>", "the ask's id or link", askId)
    .option("--timeout <time>", "stop waiting after this long and exit 75; the ask stays open", duration)
    .addOption(claimOption())
    .addOption(jsonOption())
    .addHelpText("after", examples('holdpoint wait "$id" --timeout 5m'))
    .action(async (id: string, flags: WaitFlags) => {
      const { key, token } = settings();
      const asAgent = key !== undefined || token === undefined;
      const client = asAgent ? connectAgent() : connectMember();
      const ask = await client.asks.get(id);
      for (const warning of ask.warnings) reportWarning(warning);
      if (ask.status === "pending") progress(`Waiting for a person: ${ask.url}`);
      process.exitCode = await awaitOutcome(client, ask, flags, asAgent);
    });
}
