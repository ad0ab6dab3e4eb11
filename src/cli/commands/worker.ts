import type { Command } from "commander";
import { examples, jsonOption } from "../flags.ts";
import type { WorkerFlags } from "../run/worker.ts";
import { leaseOption } from "./run.ts";

const EXAMPLES = examples(
  "holdpoint worker -- ./pipeline.sh",
  "holdpoint worker --once -- ./pipeline.sh     from cron or CI",
);

export function registerWorker(program: Command): void {
  program
    .command("worker")
    .description("run a command for each task that an answer has made ready to resume")
    .usage("[options] -- <command...>")
    .passThroughOptions()
    .argument("<command...>", "it gets HOLDPOINT_TASK, HOLDPOINT_STAGE, HOLDPOINT_BRANCH and HOLDPOINT_BRIEF")
    .option("--once", "run the resumes that are due now, then exit")
    .option("--keep-going", "when a person stops a run, go on to the next instead of exiting 4")
    .addOption(leaseOption())
    .addOption(jsonOption())
    .addHelpText("after", EXAMPLES)
    .action(async (command: string[], flags: WorkerFlags) => {
      const { work } = await import("../run/worker.ts");
      process.exitCode = await work(command, flags);
    });
}
