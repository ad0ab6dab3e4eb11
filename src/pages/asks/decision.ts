import type { Ask } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import { type AnswerInput, Decision } from "../../contract/decision.ts";
import { invalid, type Problem, parse } from "../../contract/errors.ts";
import { isBlank } from "../../contract/values.ts";
import { parseJsonText } from "../../rules/json.ts";
import { explain } from "../errors.tsx";

function answerFrom(form: URLSearchParams, question: Question, index: number): AnswerInput {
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

function fieldsFrom(form: URLSearchParams, ask: Ask): object {
  switch (form.get("action")) {
    case "answer": {
      if (ask.kind !== "question") return { text: form.get("text") };
      const answers = ask.questions.map((question, index) => [
        question.id,
        answerFrom(form, question, index),
      ]);
      return { answers: Object.fromEntries(answers) };
    }
    case "approve": {
      const edited = form.get("arguments");
      if (edited === null) return {};
      if (isBlank(edited)) throw invalid("arguments", "The arguments cannot be blank.");
      return { arguments: parseJsonText(edited, { field: ["arguments"] }) };
    }
    case "provide": {
      const [value = "", second] = [form.get("value"), form.get("lines")].filter(Boolean);
      if (second) throw invalid("value", "Put the secret in one of the two boxes, not in both.");
      return { value };
    }
    default:
      return {};
  }
}

/** The decision that a card's form stands for. */
export function decisionFrom(form: URLSearchParams, ask: Ask): Decision {
  return parse(Decision, {
    action: form.get("action"),
    comment: form.get("comment"),
    ...fieldsFrom(form, ask),
  });
}

const questionsOf = (ask: Ask) => (ask.kind === "question" ? ask.questions : []);

/** A refusal that names questions as the card does. */
export function explainOnCard(problem: Problem, ask: Ask): string {
  const paths = problem.body.errors?.map(({ path }) => path) ?? [];
  const unanswered = questionsOf(ask).flatMap(({ id }, index) =>
    paths.includes(`answers.${id}`) ? index + 1 : [],
  );
  if (unanswered.length === 0) return explain(problem);
  if (questionsOf(ask).length === 1) return "The question still needs an answer.";
  return unanswered.map((number) => `Question ${number} still needs an answer.`).join(" ");
}

/** What was typed, without any field in which a credential was found. */
export function safeToShow(form: URLSearchParams, problem: Problem, ask: Ask): URLSearchParams {
  const kept = new URLSearchParams(form);
  if (problem.code !== "credential_in_text") return kept;
  const fields = new Map([
    ["comment", ["comment", "reason"]],
    ["text", ["text", "message"]],
    ["arguments", ["arguments"]],
    ...questionsOf(ask).map(({ id }, index): [string, string[]] => [`answers.${id}.text`, [`text-${index}`]]),
  ]);
  for (const { path } of problem.body.errors ?? [])
    for (const name of fields.get(path) ?? []) if (kept.has(name)) kept.set(name, "");
  return kept;
}
