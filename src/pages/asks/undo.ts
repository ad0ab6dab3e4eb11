import type { Context } from "../../actions/context.ts";
import { DEFAULT_UNDO_SECONDS } from "../../contract/access.ts";
import type { Answer, Ask } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import { typedForEdit } from "./fields.ts";

type Entry = [name: string, value: string];

export const undoSecondsOf = ({ undoSeconds }: Context): number => undoSeconds ?? DEFAULT_UNDO_SECONDS;

function typedForAnswer(question: Question, index: number, answer: Answer = {}): Entry[] {
  const { selected = [], text = "", skipped } = answer;
  const picks = question.options.flatMap(({ id }, position) => (selected.includes(id) ? `${position}` : []));
  // A single choice with a remark, which the API takes, has no form on the card. The choice is kept.
  if (text && (question.type === "multi" || (question.type === "single" && picks.length === 0)))
    picks.push("other");
  if (skipped) picks.push("skip");
  return [...picks.map((pick): Entry => [`pick-${index}`, pick]), [`text-${index}`, text]];
}

/** The card's form as it was filled in, from the decision that was just undone. A secret does not come back. */
export function typedBeforeUndo(ask: Ask): URLSearchParams {
  const { answers, text = "", comment = "", arguments: edited } = ask.undone ?? {};
  const questions = ask.kind === "question" && answers ? ask.questions : [];
  const entries: Entry[] = [
    ["text", text],
    ["comment", comment],
    ...questions.flatMap((question, index) => typedForAnswer(question, index, answers?.[question.id])),
  ];
  return new URLSearchParams([
    ...entries.filter(([, value]) => value !== ""),
    ...(ask.kind === "approval" && edited !== undefined ? typedForEdit(edited, ask.tool) : []),
  ]);
}
