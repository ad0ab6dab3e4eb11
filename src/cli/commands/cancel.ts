import type { Command } from "commander";
import { connectReader } from "../connection.ts";
import { askId, examples, type JsonFlag, jsonOption } from "../flags.ts";
import { print, printJson } from "../terminal.ts";

export function registerCancel(program: Command): void {
  program
    .command("cancel")
    .description("call off an ask, so that nobody decides it; calling off an assist cancels its task")
    .argument("<id>", "the ask's id or link", askId)
    .option("--comment <text>", "a reason for the model")
    .addOption(jsonOption())
    .addHelpText("after", examples('holdpoint cancel ID --comment "We dropped this feature"'))
    .action(async (id: string, { comment, json }: JsonFlag & { comment?: string }) => {
      const ask = await connectReader().asks.cancel(id, { comment });
      return json ? printJson(ask) : print(ask.outcome?.summary ?? ask.status);
    });
}
