import type { Command } from "commander";
import { routingLines } from "../../rules/card/routing.ts";
import { allMembers, named } from "../addressees.ts";
import { modelOf } from "../cards.ts";
import { connectMember } from "../connection.ts";
import { askId, examples, type JsonFlag, jsonOption } from "../flags.ts";
import { oneLine, print, printJson } from "../terminal.ts";

export function registerReassign(program: Command): void {
  program
    .command("reassign")
    .description("give an ask to other people to decide")
    .argument("<id>", "the ask's id or link", askId)
    .argument("<to...>", "members by name or id, and groups as group:NAME")
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("holdpoint reassign ID group:leads", 'holdpoint reassign ID "Fay Wong" Finn'),
    )
    .action(async (id: string, given: string[], { json }: JsonFlag) => {
      const client = connectMember();
      const members = await allMembers(client);
      const to = given.map((one) => (/^group:/i.test(one) ? one : named(members, one, "member").id));
      const ask = await client.asks.reassign(id, to);
      const lines = routingLines(modelOf(ask).routing).map((line) => oneLine(line));
      await (json ? printJson(ask) : print(lines.join("\n")));
    });
}
