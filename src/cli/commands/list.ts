import { type Command, Option } from "commander";
import { printAsks } from "../answering/search.ts";
import { connectReader } from "../connection.ts";
import { examples, jsonOption } from "../flags.ts";
import { wholeNumberUpTo } from "../server/flags.ts";

const STATUSES = [
  "pending",
  "answered",
  "skipped",
  "approved",
  "rejected",
  "acknowledged",
  "expired",
  "cancelled",
  "all",
];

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
    .option("--limit <n>", "at most this many", wholeNumberUpTo(1e6), 200)
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("holdpoint list --agent builder", "holdpoint list --task PROJ-123 --status all --json"),
    )
    .action((flags) => printAsks(connectReader(), flags));
}
