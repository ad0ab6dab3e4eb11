import type { Question } from "../../client/index.ts";
import { UsageError } from "../exit.ts";
import { oneLine } from "../terminal.ts";

function chosenIds({ options }: Question, choice: string): string[] {
  // Normalised, since an input method may send full-width digits and commas.
  const numbers = choice
    .normalize("NFKC")
    .trim()
    .split(/[\s,]+/);
  const byNumber = numbers.map((number) =>
    /^\d+\.?$/.test(number) ? options[Number(number) - 1]?.id : undefined,
  );
  if (byNumber.every((id) => id !== undefined)) return byNumber;
  const wanted = choice.trim().toLowerCase();
  const named = options.filter(({ id, label }) => label.trim().toLowerCase() === wanted || id === choice);
  if (named.length === 1) return named.map(({ id }) => id);
  const fault = named.length > 1 ? "names several choices" : "is not one of the choices";
  const choices = options.map(({ label }, index) => `${index + 1} (${oneLine(label, 40)})`).join(", ");
  throw new UsageError(`"${choice}" ${fault}. Give a number: ${choices}.`);
}

/** The option ids for choices given as numbers from 1 (`2`, `1,3`), labels or ids. */
export function selectionOf(question: Question, choices: string[]): string[] {
  if (question.options.length === 0)
    throw new UsageError("This question has no choices. Answer it with --text.");
  const selected = [...new Set(choices.flatMap((choice) => chosenIds(question, choice)))];
  if (selected.length > 1 && question.type !== "multi")
    throw new UsageError("This question takes one choice.");
  return selected;
}
