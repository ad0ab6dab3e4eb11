import type { Ask, AskOf, Decision, Json, Question } from "../../client/index.ts";
import type { AnswerInput } from "../../contract/decision.ts";
import { parseJsonText } from "../../rules/json.ts";
import { questionCard } from "../cards.ts";
import { UsageError } from "../exit.ts";
import { messageOf, print } from "../terminal.ts";
import { selectionOf } from "./choices.ts";
import type { Prompt } from "./prompt.ts";

const LEAVE = "blank leaves it, q quits";

/** Asks again until the line makes sense. A blank is null. */
async function until<Value>(
  prompt: Prompt,
  keys: (string | false)[],
  read: (typed: string) => Promise<Value | null>,
) {
  await print(`(${[...keys, LEAVE].filter(Boolean).join(", ")})`);
  for (;;) {
    const typed = await prompt.command("> ");
    if (typed === "") return null;
    try {
      const value = await read(typed);
      if (value !== null) return value;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      await print(error.message);
    }
  }
}

async function answerTo(prompt: Prompt, question: Question, allowSkip: boolean): Promise<AnswerInput | null> {
  await print(`\n${questionCard(question)}`);
  const { type, allowOther } = question;
  const how = { text: "type your answer", single: "a number chooses", multi: "numbers such as 1,3 choose" }[
    type
  ];
  const keys = [how, type !== "text" && allowOther && "o is Other", allowSkip && "s skips"];
  return until<AnswerInput>(prompt, keys, async (typed) => {
    if (typed.toLowerCase() === "s") {
      if (allowSkip) return { skipped: true };
      throw new UsageError("This question cannot be skipped. A blank leaves it for later.");
    }
    if (type === "text") return { text: typed };
    if (typed.toLowerCase() === "o") {
      if (!allowOther) throw new UsageError("This question takes only its own choices.");
      const text = await prompt.line("Other: ");
      return text ? { text } : null;
    }
    const [, choice = typed, text] = /^([\d,\s]+):\s*(.*)$/.exec(typed) ?? [];
    return { selected: selectionOf(question, [choice]), text };
  });
}

async function answersTo(prompt: Prompt, ask: AskOf<"question">): Promise<Decision | null> {
  const given: [string, AnswerInput][] = [];
  for (const question of ask.questions) {
    const answer = await answerTo(prompt, question, ask.allowSkip);
    if (answer === null) return null;
    given.push([question.id, answer]);
  }
  if (given.every(([, { skipped }]) => skipped)) return { action: "skip" };
  return { action: "answer", answers: Object.fromEntries(given) };
}

async function verdictOn(prompt: Prompt, { allowEdit }: AskOf<"approval">): Promise<Decision | null> {
  await print(`  1. Approve\n  2. Reject${allowEdit ? "\n  3. Edit the arguments, and approve" : ""}`);
  return until<Decision>(prompt, ["a number chooses", '"2: text" adds a comment'], async (typed) => {
    const [, number, comment] = /^(\d)\s*(?::\s*(.*))?$/.exec(typed) ?? [];
    if (number === "1" || number === "2") return { action: number === "1" ? "approve" : "reject", comment };
    if (number !== "3" || !allowEdit) throw new UsageError("Give one of the numbers.");
    const edited = await prompt.line("All of the arguments, as JSON: ");
    try {
      const args = parseJsonText(edited, { field: ["arguments"] }) as Json | undefined;
      return args === undefined ? null : { action: "approve", arguments: args, comment };
    } catch (error) {
      throw new UsageError(messageOf(error));
    }
  });
}

/** The person's decision, or null if they leave the ask for later. */
export async function interview(prompt: Prompt, ask: Ask): Promise<Decision | null> {
  switch (ask.kind) {
    case "question":
      return answersTo(prompt, ask);
    case "approval":
      return verdictOn(prompt, ask);
    case "assist":
      return until<Decision>(prompt, ["type your answer"], async (text) => {
        if (text.toLowerCase() === "s")
          throw new UsageError("An assist cannot be skipped. A blank leaves it for later.");
        return { action: "answer", text };
      });
    case "secret": {
      await print("  1. Provide it");
      return until<Decision>(prompt, ["a number chooses"], async (typed) => {
        if (typed !== "1") throw new UsageError("Type 1 first, so that the value is not shown.");
        const value = await prompt.secret("The value (hidden): ");
        if (value === null)
          throw new UsageError(`For several lines, use: holdpoint answer ${ask.id} --secret-from FILE`);
        return value ? { action: "provide", value } : null;
      });
    }
    case "note":
      await print("  1. Acknowledge");
      return until<Decision>(prompt, ["a number chooses"], async (typed) => {
        if (typed !== "1") throw new UsageError("Type 1 to acknowledge it.");
        return { action: "acknowledge" };
      });
    default:
      return null;
  }
}
