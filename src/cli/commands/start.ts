import type { Command } from "commander";
import { describeListeners } from "../../rules/session/board.ts";
import { agentIdOf } from "../answering/search.ts";
import { connectMember } from "../connection.ts";
import { examples, type JsonFlag, jsonOption } from "../flags.ts";
import { oneLine, print, printJson, progress } from "../terminal.ts";

export function registerStart(program: Command): void {
  program
    .command("start")
    .description("ask an agent's worker or webhook for a run; this needs a token with the approve scope")
    .argument("[text]", "what it should do, for its brief")
    .requiredOption("--agent <agent>", "the agent, by name or id")
    .requiredOption("--task <id>", "the task, which is made if it is new")
    .option("--key <key>", "the idempotency key, to retry a request whose reply was lost")
    .addOption(jsonOption())
    .addHelpText("after", examples('holdpoint start --agent builder --task PROJ-123 "Fix the failing test"'))
    .action(
      async (text: string | undefined, flags: JsonFlag & { agent: string; task: string; key?: string }) => {
        const client = connectMember();
        const agentId = await agentIdOf(client, flags.agent, { unambiguous: true });
        // Asked first: a worker that takes the run stops listening for others.
        const listeners = await client.tasks.listeners(agentId);
        const resume = await client.tasks.requestRun(flags.task, { agentId, text }, { key: flags.key });
        const name = oneLine(resume.agent.name);
        await (flags.json ? printJson(resume) : print(`A run of ${name} is due on ${oneLine(resume.task)}.`));
        progress(describeListeners(name, listeners));
      },
    );
}
