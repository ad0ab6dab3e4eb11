import type { Command } from "commander";
import type { Ask, Decision, Holdpoint } from "../../client/index.ts";
import { selectionOf } from "../answering/choices.ts";
import { approval, type RememberFlags, withRemember } from "../answering/remember.ts";
import { findByQuestion } from "../answering/search.ts";
import { type SendFlags, sendDecision, withSendOptions } from "../answering/send.ts";
import { connectMember } from "../connection.ts";
import { UsageError } from "../exit.ts";
import { readJson, readText } from "../files.ts";
import { askId, examples, jsonOption, repeated } from "../flags.ts";

interface Flags extends SendFlags, RememberFlags {
  choice?: string[];
  text?: string;
  skip?: boolean;
  acknowledge?: boolean;
  secretFrom?: string;
  fromFile?: string;
  task?: string;
  question?: string;
}

const EXAMPLES = examples(
  'holdpoint answer ID --choice 2 --comment "Only for now"',
  'holdpoint answer ID --text "Use the staging bucket"',
  'holdpoint answer --task PROJ-123 --question "Which queue" --text "The retry queue"',
  "pass show deploy-token | holdpoint answer ID --secret-from -",
);

export function registerAnswer(program: Command): void {
  withRemember(withSendOptions(program.command("answer")))
    .description("answer one ask")
    .argument("[id]", "the ask's id or link", askId)
    .option("--task <id>", "with --question: find the ask on this task")
    .option("--question <text>", "with --task: the question's wording, or a part of it")
    .option("--comment <text>", "a comment for the agent")
    .option("--key <key>", "the idempotency key, to retry an answer whose reply was lost")
    .addOption(jsonOption())
    .optionsGroup("The answer, exactly one of:")
    .option("--choice <n>", "a choice's number or label; 1,3 chooses several", repeated)
    .option("--text <text>", "your own words")
    .option("--skip", "decide nothing, if the ask allows that")
    .option("--acknowledge", "acknowledge a note")
    .option("--secret-from <file>", "provide a secret from a file, or - for standard input")
    .option("--from-file <file>", "a whole decision as JSON: for several questions, or an edited call")
    .addHelpText("after", EXAMPLES)
    .action(async (id: string | undefined, flags: Flags) => {
      const { choice, text, skip, acknowledge, secretFrom, fromFile, remember } = flags;
      if (
        [choice, text, skip, acknowledge, secretFrom, fromFile, remember].filter((flag) => flag !== undefined)
          .length !== 1
      ) {
        throw new UsageError(
          "Give exactly one of --choice, --text, --skip, --acknowledge, --secret-from, --from-file and --remember.",
        );
      }
      const find = finderOf(id, flags);
      const client = connectMember();
      const ask = await find(client);
      const decision = (remember ?? flags.for) ? approval(flags) : await decisionOf(ask, flags);
      await sendDecision(client, ask.id, decision, flags);
    });
}

function finderOf(id: string | undefined, { task, question }: Flags): (client: Holdpoint) => Promise<Ask> {
  if (id !== undefined && task === undefined && question === undefined)
    return (client) => client.asks.get(id);
  if (id === undefined && task && question) return (client) => findByQuestion(client, task, question);
  throw new UsageError("Name the ask in one way: by its id, or with both --task and --question.");
}

const HOW_TO_DECIDE: Partial<Record<string, string>> = {
  approval: "Decide an approval with `holdpoint approve` or `holdpoint reject`.",
  assist: "Answer an assist with --text.",
  secret: "Provide a secret with --secret-from, which keeps it out of your shell's history.",
  note: "A note takes only --acknowledge.",
};

async function decisionOf(
  ask: Ask,
  { choice, text, skip, acknowledge, secretFrom, fromFile }: Flags,
): Promise<Decision> {
  if (fromFile !== undefined) return ((await readJson(fromFile)) ?? {}) as Decision;
  if (secretFrom !== undefined)
    return { action: "provide", value: (await readText(secretFrom)).replace(/\r?\n$/, "") };
  if (skip) return { action: "skip" };
  if (acknowledge) return { action: "acknowledge" };
  if (ask.kind === "assist" && text !== undefined) return { action: "answer", text };
  if (ask.kind !== "question") throw new UsageError(HOW_TO_DECIDE[ask.kind] ?? `Answer it at ${ask.url}`);
  const [question, another] = ask.questions;
  if (!question || another) {
    throw new UsageError(
      `This ask has ${ask.questions.length} questions. Use \`holdpoint inbox\`, or --from-file.`,
    );
  }
  return {
    action: "answer",
    answers: { [question.id]: choice ? { selected: selectionOf(question, choice) } : { text } },
  };
}
