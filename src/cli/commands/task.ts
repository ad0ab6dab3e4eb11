import type { Command } from "commander";
import { readAsks } from "../answering/search.ts";
import { taskCard } from "../cards.ts";
import { connectReader } from "../connection.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { print, printJson } from "../terminal.ts";

export function registerTask(program: Command): void {
  program
    .command("task")
    .description("look at a task")
    .command("show")
    .description("show a task: what it waits on, its stages and its decisions")
    .argument("<id>", "the task's id")
    .addOption(jsonOption())
    .addHelpText("after", examples("holdpoint task show PROJ-123"))
    .action(async (id: string, { json }: JsonFlag) => {
      const client = connectReader();
      const task = await client.tasks.get(id);
      if (json) return printJson(task);
      const [blockers, decisions] = await Promise.all([
        readAsks(client, task.blockedBy),
        client.tasks.decisions(id),
      ]);
      return print(`${taskCard(task, blockers)}\n\n${decisions.trimEnd()}`);
    });
}
