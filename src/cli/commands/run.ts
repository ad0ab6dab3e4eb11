import { type Command, Option } from "commander";
import { duration, examples, jsonOption } from "../flags.ts";
import type { RunFlags } from "../run/run.ts";

const EXAMPLES = examples(
  'holdpoint run --task PROJ-123 -- claude -p "Fix the flaky test. {brief}"',
  "holdpoint run --task PROJ-123 --stage plan --branch proj-123 --no-wait -- ./plan.sh &&",
  "  holdpoint run --task PROJ-123 --stage build --branch proj-123 --no-wait -- ./build.sh",
);

export const leaseOption = () =>
  new Option("--lease <time>", "count as lost after this long without a sign of life")
    .argParser(duration)
    .default(60, "1m");

export function registerRun(program: Command): void {
  program
    .command("run")
    .description("supervise a command-line agent, and put its questions to a person")
    .usage("--task <id> [options] -- <command...>")
    .passThroughOptions()
    .argument(
      "<command...>",
      "{brief} in an argument becomes the brief, which is also in the file $HOLDPOINT_BRIEF",
    )
    .addOption(new Option("--task <id>", "the task").env("HOLDPOINT_TASK").makeOptionMandatory())
    .option("--stage <name>", "this step's name in a chain; a resumed chain skips the completed ones")
    .addOption(new Option("--role <role>", "a review cannot raise an assist").choices(["work", "review"]))
    .option("--branch <name>", "work on this git branch, and push it whenever the run stops for a person")
    .option("--decisions <file>", "keep this file equal to the task's decisions.md")
    .option("--no-wait", "exit 75 at a question instead of waiting for the answer")
    .option("--resume-command <command>", "a shell command to run after an answer, instead of the first")
    .addOption(leaseOption())
    .addOption(jsonOption())
    .addHelpText("after", EXAMPLES)
    .action(async (command: string[], flags: RunFlags) => {
      const { run } = await import("../run/run.ts");
      process.exitCode = await run(command, flags);
    });
}
