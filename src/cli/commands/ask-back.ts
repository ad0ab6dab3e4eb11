import type { Command } from "commander";
import { ASKED_BACK } from "../answering/send.ts";
import { connectMember } from "../connection.ts";
import { askId, examples, type JsonFlag, jsonOption } from "../flags.ts";
import { print, printJson } from "../terminal.ts";

export function registerAskBack(program: Command): void {
  program
    .command("ask-back")
    .description("decide nothing, and have the agent explain and ask again")
    .argument("<id>", "the question's or the approval's id or link", askId)
    .argument("<text>", "what you want to know")
    .addOption(jsonOption())
    .addHelpText("after", examples('holdpoint ask-back ID "What still reads this table?"'))
    .action(async (id: string, text: string, { json }: JsonFlag) => {
      const ask = await connectMember().asks.askBack(id, text);
      await (json ? printJson(ask) : print(ASKED_BACK));
    });
}
