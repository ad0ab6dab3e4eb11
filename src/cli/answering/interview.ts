import type { Ask, Decision, Json, Offer } from "../../client/index.ts";
import type { AnswerInput } from "../../contract/decision.ts";
import type { Action } from "../../rules/card/actions.ts";
import type { Step } from "../../rules/card/sections.ts";
import { parseJsonText } from "../../rules/json.ts";
import { modelOf, questionCard } from "../cards.ts";
import { UsageError } from "../exit.ts";
import { messageOf, oneLine, print } from "../terminal.ts";
import { selectionOf } from "./choices.ts";
import { AskBack, type Prompt } from "./prompt.ts";

const LEAVE = "blank leaves it, q quits";

/** Asks again until the line makes sense. A blank is null. */
async function until<Value>(
  prompt: Prompt,
  keys: (string | false)[],
  read: (typed: string) => Promise<Value | null>,
) {
  await print(`(${[...keys, prompt.asksBack && '"?: text" asks back', LEAVE].filter(Boolean).join(", ")})`);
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

async function answerTo(prompt: Prompt, question: Step): Promise<AnswerInput | null> {
  await print(`\n${questionCard(question)}`);
  const { type, allowOther, skippable, endsTurn } = question;
  const how = { text: "type your answer", single: "a number chooses", multi: "numbers such as 1,3 choose" }[
    type
  ];
  const skipHint = endsTurn ? "is Done" : "skips";
  const keys = [how, type !== "text" && allowOther && "o is Other", skippable && `s ${skipHint}`];
  return until<AnswerInput>(prompt, keys, async (typed) => {
    if (typed.toLowerCase() === "s") {
      if (skippable) return { skipped: true };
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

async function answersTo(prompt: Prompt, steps: Step[]): Promise<Decision | null> {
  const given: [string, AnswerInput][] = [];
  for (const question of steps) {
    const answer = await answerTo(prompt, question);
    if (answer === null) return null;
    given.push([question.id, answer]);
  }
  if (given.every(([, { skipped }]) => skipped)) return { action: "skip" };
  return { action: "answer", answers: Object.fromEntries(given) };
}

async function editedCall(prompt: Prompt, comment?: string): Promise<Decision | null> {
  const edited = await prompt.line("All of the arguments, as JSON: ");
  try {
    const args = parseJsonText(edited, { field: ["arguments"] }) as Json | undefined;
    return args === undefined ? null : { action: "approve", arguments: args, comment };
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/** A secret's value is asked for only after its number, so that it is never typed where it shows. */
async function chooseFrom(
  prompt: Prompt,
  askId: string,
  menu: Action[],
  offers: Offer[],
): Promise<Decision | null> {
  const labels = [
    ...menu.map(({ label }) => label),
    ...offers.map(({ label }) => `Approve, and for this run stop asking about: ${oneLine(label)}`),
  ];
  await print(labels.map((label, index) => `  ${index + 1}. ${label}`).join("\n"));
  const keys = ["a number chooses", menu.length > 1 && '"2: text" adds a comment'];
  return until<Decision>(prompt, keys, async (typed) => {
    const [, number, comment] = /^(\d)\s*(?::\s*(.*))?$/.exec(typed) ?? [];
    const action = menu[Number(number) - 1]?.name;
    const offer = offers[Number(number) - 1 - menu.length]?.id;
    if (offer) return { action: "approve", comment, remember: { offer, for: "session" } };
    if (action === "approve" || action === "reject" || action === "acknowledge") return { action, comment };
    if (action === "edit") return editedCall(prompt, comment);
    if (action !== "provide" || comment) throw new UsageError("Give one of the numbers.");
    const value = await prompt.secret("The value (hidden): ");
    if (value === null)
      throw new UsageError(`For several lines, use: holdpoint answer ${askId} --secret-from FILE`);
    return value ? { action, value } : null;
  });
}

/** The person's decision, or what they ask back, or null if they leave the ask for later. */
export function interview(prompt: Prompt, ask: Ask): Promise<Decision | AskBack | null> {
  prompt.asksBack = modelOf(ask).actions.some(({ name }) => name === "askBack");
  return decisionOn(prompt, ask).catch((error: unknown) => {
    if (error instanceof AskBack) return error;
    throw error;
  });
}

async function decisionOn(prompt: Prompt, ask: Ask): Promise<Decision | null> {
  const { steps, actions, remembering } = modelOf(ask);
  if (steps.length > 0) return answersTo(prompt, steps);
  const menu = actions.filter(({ name, opener }) => !opener || name === "edit");
  if (menu[0]?.name !== "answer") return chooseFrom(prompt, ask.id, menu, remembering?.offers ?? []);
  return until<Decision>(prompt, ["type your answer"], async (text) => {
    if (text.toLowerCase() === "s")
      throw new UsageError("An assist cannot be skipped. A blank leaves it for later.");
    return { action: "answer", text };
  });
}
