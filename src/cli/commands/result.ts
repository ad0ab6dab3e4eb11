import { type Command, Option } from "commander";
import { connectAgent } from "../connection.ts";
import { UsageError } from "../exit.ts";
import { askId, examples, type JsonFlag, jsonOption } from "../flags.ts";
import { printJson, progress } from "../terminal.ts";

interface Flags extends JsonFlag {
  claim: string;
  ok?: boolean;
  failed?: boolean;
}

export function registerResult(program: Command): void {
  program
    .command("result")
    .description("say how an approved call went, for its card and the audit log")
    .argument("<id>", "the approval's id or link", askId)
    .argument("[summary]", "a few words, or the error")
    .requiredOption("--claim <value>", "the --claim that took the approval")
    .addOption(new Option("--ok", "it succeeded").conflicts("failed"))
    .option("--failed", "it failed")
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples(
        'holdpoint wait "$id" --claim "$run" && ./deploy.sh && holdpoint result "$id" --claim "$run" --ok',
      ),
    )
    .action(async (id: string, summary: string | undefined, { claim, ok = false, failed, json }: Flags) => {
      if (!ok && !failed) throw new UsageError("Say how it went, with --ok or --failed.");
      const ask = await connectAgent().asks.report(id, { claim, ok, summary });
      if (json) await printJson(ask);
      else progress(`Its result is on the card: ${ask.url}`);
    });
}
