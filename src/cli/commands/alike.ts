import type { Command } from "commander";
import { runLabel } from "../../rules/card/headline.ts";
import { connectMember } from "../connection.ts";
import { askId, examples, type JsonFlag, jsonOption } from "../flags.ts";
import { oneLine, print, printJson, progress } from "../terminal.ts";

export function registerAlike(program: Command): void {
  program
    .command("alike")
    .description("list the other runs that wait on the same thing, to answer them all at once")
    .argument("<id>", "the ask's id or link", askId)
    .addOption(jsonOption())
    .addHelpText("after", examples("holdpoint alike ID", 'holdpoint answer ID --text "Fixed" --also ID2,ID3'))
    .action(async (id: string, { json }: JsonFlag) => {
      const items = await connectMember().asks.alike(id);
      if (json) return printJson({ items, next: null });
      if (items.length === 0) return print("No other run waits on the same thing.");
      await print(items.map((ask) => `${ask.id}  ${oneLine(runLabel(ask))}`).join("\n"));
      progress(
        `To send them the same reply, answer, approve or reject with:\n  --also ${items.map((ask) => ask.id).join(",")}`,
      );
    });
}
