import type { Command } from "commander";
import { card } from "../cards.ts";
import { connectReader } from "../connection.ts";
import { askId, examples, type JsonFlag, jsonOption } from "../flags.ts";
import { print, printJson } from "../terminal.ts";

export function registerShow(program: Command): void {
  program
    .command("show")
    .description("show one ask in full, with its outcome")
    .argument("<id>", "the ask's id or link", askId)
    .addOption(jsonOption())
    .addHelpText("after", examples("holdpoint show ID", "holdpoint show ID --json | jq .outcome"))
    .action(async (id: string, { json }: JsonFlag) => {
      const ask = await connectReader().asks.get(id);
      await (json ? printJson(ask) : print(card(ask)));
    });
}
