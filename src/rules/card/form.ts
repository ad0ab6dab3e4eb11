// What a card's form stands for. Fields are named by position, so no id of the agent's has to survive a form.
import type { Ask } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import { isBlank } from "../../contract/blank.ts";
import type { AnswerInput } from "../../contract/decision.ts";
import { editIn, type FormReader, originalsOf } from "./fields.ts";
import { fill, type Words } from "./words.ts";

export function answerFrom(form: URLSearchParams, question: Question, index: number): AnswerInput {
  const picks = form.getAll(`pick-${index}`);
  if (picks.includes("skip")) return { skipped: true };
  // The box for Other is hidden once Other is unticked, and what a person cannot see is not their answer.
  const wrote = question.type === "text" || picks.includes("other");
  const text = wrote ? (form.get(`text-${index}`) ?? "") : undefined;
  if (text !== undefined && isBlank(text)) return {};
  const positions = picks.filter((pick) => pick !== "other");
  return {
    selected: positions.map((pick) => (/^\d+$/.test(pick) && question.options[Number(pick)]?.id) || ""),
    text,
  };
}

function fieldsFrom(action: string | null, form: URLSearchParams, ask: Ask, reader: FormReader): object {
  switch (action) {
    case "answer": {
      if (ask.kind !== "question") return { text: form.get("text") };
      const answers = ask.questions.map((question, index) => [
        question.id,
        answerFrom(form, question, index),
      ]);
      return { answers: Object.fromEntries(answers) };
    }
    case "approve": {
      const edited = ask.kind === "approval" ? editIn(form, ask.tool, reader) : undefined;
      return edited === undefined ? {} : { arguments: edited };
    }
    case "provide": {
      const [value = "", second] = [form.get("value"), form.get("lines")].filter(Boolean);
      if (second) throw reader.refusal(["value"], "provide.twice");
      return { value };
    }
    default:
      return {};
  }
}

/** The body of `POST /v1/asks/{id}/answer`, which the server has yet to check. */
export const decisionIn = (
  action: string | null,
  form: URLSearchParams,
  ask: Ask,
  reader: FormReader,
): object => ({
  action,
  comment: form.get("comment"),
  ...fieldsFrom(action, form, ask, reader),
});

/** Says which of `count` questions have no answer, by their numbers. */
export function stillUnanswered(numbers: number[], count: number, words: Words): string {
  const word = words[count > 1 ? "step.missing.several" : "step.missing"];
  return numbers.map((number) => fill(word, { number })).join(" ");
}

/** What a person wrote in a card's form, never with a secret's value. */
export function writtenIn(form: URLSearchParams, ask: Ask): string {
  const originals = ask.kind === "approval" ? originalsOf(ask.tool) : new Map<string, string>();
  return [...form]
    .filter(([name]) => originals.has(name) || /^(comment|reason|message|question|text(-\d+)?)$/.test(name))
    .flatMap(([name, text]) => (isBlank(text) || text === originals.get(name) ? [] : text))
    .join("\n\n");
}
