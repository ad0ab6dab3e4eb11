import type { Command } from "commander";
import { agentIdOf, findAsks } from "../answering/search.ts";
import { connectReader } from "../connection.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { findRuns, runEntry } from "../runs.ts";
import { print, printJson, progress } from "../terminal.ts";

export function registerRuns(program: Command): void {
  program
    .command("runs")
    .description("list the runs and what each is doing, those that need you first")
    .option("--task <id>", "only this task's")
    .option("--agent <agent>", "only this agent's, by name or id")
    .addOption(jsonOption())
    .addHelpText("after", examples("holdpoint runs", "holdpoint runs --task PROJ-123 --json"))
    .action(async ({ task, agent, json }: JsonFlag & { task?: string; agent?: string }) => {
      const client = connectReader();
      const agentId = agent === undefined ? undefined : await agentIdOf(client, agent);
      const items = await findRuns(client, { task, agentId });
      if (json) return printJson({ items, next: null });
      const { items: pending } = await findAsks(client, { task, agent: agentId });
      if (items.length > 0) await print(items.map((session) => runEntry(session, pending)).join("\n"));
      else progress("No runs.");
      if (pending.some((ask) => ask.kind !== "note" && !items.some(({ id }) => id === ask.session.id)))
        progress("Other asks are waiting too. See `holdpoint list`.");
    });
}
