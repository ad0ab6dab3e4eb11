import { type Command, Option } from "commander";
import type { Holdpoint } from "../../client/index.ts";
import { ASK_STATUSES } from "../../contract/ask-statuses.ts";
import { type Filters, findAsks } from "../answering/search.ts";
import { listEntry } from "../cards.ts";
import { connectReader } from "../connection.ts";
import { examples, type JsonFlag, jsonOption, wholeNumberUpTo } from "../flags.ts";
import { print, printJson, progress } from "../terminal.ts";

const STATUSES = [...ASK_STATUSES, "all"];

export function withFilters(command: Command): Command {
  return command
    .option("--agent <agent>", "only this agent's, by name or id")
    .option("--session <session>", "only this session's, by name or id")
    .option("--task <id>", "only this task's")
    .addOption(
      new Option("--kind <kind>", "only this kind").choices([
        "question",
        "approval",
        "assist",
        "secret",
        "note",
      ]),
    );
}

export function registerList(program: Command): void {
  withFilters(program.command("list"))
    .description("list the asks that are waiting, newest first")
    .addOption(new Option("--status <status>", "list these instead").choices(STATUSES).default("pending"))
    .option("--limit <n>", "at most this many", wholeNumberUpTo(1e6, 1), 200)
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("holdpoint list --agent builder", "holdpoint list --task PROJ-123 --status all --json"),
    )
    .action((flags) => printAsks(connectReader(), flags));
}

export async function printAsks(
  client: Holdpoint,
  flags: Filters & JsonFlag & { limit?: number },
): Promise<void> {
  const page = await findAsks(client, flags, flags.limit);
  if (page.next !== null) progress(`Showing the newest ${flags.limit}. Raise --limit for more.`);
  if (flags.json) await printJson(page);
  else if (page.items.length > 0) await print(page.items.map(listEntry).join("\n"));
  else progress((flags.status ?? "pending") === "pending" ? "Nothing is waiting." : "No ask matches.");
}
