import type { Command } from "commander";
import { fromEnvironment } from "../../client/options.ts";
import { type AskFlags, askFrom } from "../asking/input.ts";
import { awaitOutcome, type WaitFlags } from "../asking/outcome.ts";
import { withRouteOptions } from "../asking/route.ts";
import { connectAgent } from "../connection.ts";
import { EXIT } from "../exit.ts";
import { claimOption, duration, examples, jsonOption, repeated } from "../flags.ts";
import { print, printJson, progress } from "../terminal.ts";

interface Flags extends AskFlags, WaitFlags {
  key?: string;
  wait: boolean;
}

const EXAMPLES = examples(
  'holdpoint ask "Which database?" --option Postgres --option SQLite',
  'holdpoint ask "What should the release be called?" --task PROJ-123 --expires-in 2h',
  "holdpoint ask --from-file approval.json && ./deploy.sh",
  'id=$(holdpoint ask "Ship it?" --no-wait) && holdpoint wait "$id"',
);

export function registerAsk(program: Command): void {
  const command = program
    .command("ask")
    .description("ask a person, wait, and print the answer")
    .argument("[question]", "leave it out to read an ask of any kind as JSON from standard input")
    .option("-o, --option <label>", "a choice; repeat it for each", repeated)
    .option("--multi", "let them choose several")
    .option("--recommend <label>", "mark one choice as recommended")
    .option("--context <markdown>", "shown above the question")
    .option("--allow-skip", "let them skip it")
    .option("--human-only", "no parent agent may answer it")
    .option("--from-file <file>", "an ask of any kind, as JSON")
    .option("--session <name>", "the session (default: HOLDPOINT_SESSION)")
    .option("--task <id>", "the task (default: HOLDPOINT_TASK)")
    .option("--guest <id>", "ask a customer of your product, by your own id for them")
    .option("--key <key>", "the idempotency key: the same command with the same key asks once")
    .option("--expires-in <time>", "a deadline, such as 10m; an expiry is never an answer", duration)
    .option("--timeout <time>", "stop waiting after this long and exit 75; the ask stays open", duration)
    .option("--no-wait", "print the ask's id and exit")
    .option("--no-block", "do not block the task")
    .option("--blocks-task", "for an approval: block the task, and let a later run claim it")
    .addOption(claimOption());
  withRouteOptions(command)
    .addOption(jsonOption())
    .addHelpText("after", EXAMPLES)
    .action(async (question: string | undefined, flags: Flags) => {
      process.exitCode = await ask(question, flags);
    });
}

async function ask(question: string | undefined, flags: Flags): Promise<number> {
  const input = await askFrom(question, flags);
  const client = connectAgent({ session: null, task: null });
  const created = await client.asks.create(input, { key: flags.key, patient: true });
  // An assist ends its run, and the supervisor cannot save the work until the command exits.
  const stopsRun = created.kind === "assist" && fromEnvironment("HOLDPOINT_BRIEF") !== undefined;
  if (flags.wait && created.kind !== "note" && !stopsRun) {
    if (created.status === "pending") progress(`Waiting for a person: ${created.url}`);
    return awaitOutcome(client, created, flags);
  }
  progress(
    stopsRun ? "A person has been asked. Stop now: a later run gets the answer." : `Asked: ${created.url}`,
  );
  await (flags.json ? printJson(created) : print(created.id));
  return stopsRun && flags.wait ? EXIT.waiting : EXIT.done;
}
