import type { Ask } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import { type AnswerInput, Decision } from "../../contract/decision.ts";
import { invalid, type Problem, parse } from "../../contract/errors.ts";
import { isBlank } from "../../contract/values.ts";
import { explain } from "../errors.tsx";
import { readableJson } from "../text/code.ts";
import { editIn, fieldsOf } from "./fields.ts";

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

const argumentFields = (ask: Ask) => (ask.kind === "approval" ? fieldsOf(ask.tool) : []);

/** The button of an offer approves too. */
export const actionIn = (form: URLSearchParams) => (form.has("remember") ? "approve" : form.get("action"));

function rememberFrom(form: URLSearchParams): object {
  const [offer, time] = [form.get("remember"), form.get("for") ?? "session"];
  return offer === null ? {} : { remember: { offer, for: /^\d+$/.test(time) ? Number(time) : time } };
}

function fieldsFrom(form: URLSearchParams, ask: Ask): object {
  switch (actionIn(form)) {
    case "answer": {
      if (ask.kind !== "question") return { text: form.get("text") };
      const answers = ask.questions.map((question, index) => [
        question.id,
        answerFrom(form, question, index),
      ]);
      return { answers: Object.fromEntries(answers) };
    }
    case "approve": {
      const edited = ask.kind === "approval" ? editIn(form, ask.tool) : undefined;
      return edited === undefined ? {} : { arguments: edited };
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
    action: actionIn(form),
    ...rememberFrom(form),
    comment: form.get("comment"),
    ...fieldsFrom(form, ask),
  });
}

const questionsOf = (ask: Ask) => (ask.kind === "question" ? ask.questions : []);

/** The numbers of the questions that a refusal names, by paths that end in `suffix`. */
function questionsNamed({ body }: Problem, ask: Ask, suffix = ""): number[] {
  const named = (id: string) => body.errors?.some(({ path }) => path === `answers.${id}${suffix}`);
  return questionsOf(ask).flatMap(({ id }, index) => (named(id) ? index + 1 : []));
}

/** A refusal that names questions as the card does. */
export function explainOnCard(problem: Problem, ask: Ask): string {
  const several = questionsOf(ask).length > 1;
  if (problem.code === "credential_in_text") {
    const numbers = several ? questionsNamed(problem, ask, ".text") : [];
    const where = numbers.map((number) => `Question ${number}`).join(", ");
    return where ? `${where}: ${explain(problem)}` : explain(problem);
  }
  const { errors = [] } = problem.body;
  if (errors.some(({ path }) => path.startsWith("arguments.")))
    return errors.map(({ path, message }) => `${path.replace(/^arguments\./, "")}: ${message}`).join(" ");
  const unanswered = questionsNamed(problem, ask);
  if (unanswered.length === 0) return explain(problem);
  if (!several) return "The question still needs an answer.";
  return unanswered.map((number) => `Question ${number} still needs an answer.`).join(" ");
}

const FIELDS_BY_PATH = new Map([
  ["comment", ["comment", "reason"]],
  ["text", ["text", "message", "question"]],
]);

/** The names of the card's fields in which a credential was found. */
export function fieldsWithCredentials(problem: Problem, ask: Ask): string[] {
  if (problem.code !== "credential_in_text") return [];
  const editor = ["arguments", ...argumentFields(ask).map(({ name }) => name)];
  const fieldsAt = (path: string) => (path === "arguments" ? editor : (FIELDS_BY_PATH.get(path) ?? []));
  return [
    ...(problem.body.errors ?? []).flatMap(({ path }) => fieldsAt(path)),
    ...questionsNamed(problem, ask, ".text").map((number) => `text-${number - 1}`),
  ];
}

/** What a person wrote in a card's form, never with a secret's value. */
export function writtenIn(form: URLSearchParams, ask: Ask): string {
  const originals = new Map(argumentFields(ask).map(({ name, original }) => [name, original]));
  if (ask.kind === "approval") originals.set("arguments", readableJson(ask.tool.arguments));
  return [...form]
    .filter(([name]) => originals.has(name) || /^(comment|reason|message|question|text(-\d+)?)$/.test(name))
    .flatMap(([name, text]) => (isBlank(text) || text === originals.get(name) ? [] : text))
    .join("\n\n");
}
