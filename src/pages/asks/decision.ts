import type { Ask } from "../../contract/ask.ts";
import { Decision } from "../../contract/decision.ts";
import { type Problem, parse } from "../../contract/errors.ts";
import { fieldsOf } from "../../rules/card/fields.ts";
import { decisionIn, stillUnanswered } from "../../rules/card/form.ts";
import { WORDS } from "../../rules/card/words.ts";
import { explain } from "../errors.tsx";
import { formReader } from "./fields.ts";

const argumentFields = (ask: Ask) => (ask.kind === "approval" ? fieldsOf(ask.tool) : []);

/** The button of an offer approves too. */
export const actionIn = (form: URLSearchParams) => (form.has("remember") ? "approve" : form.get("action"));

function rememberFrom(form: URLSearchParams): object {
  const [offer, time] = [form.get("remember"), form.get("for") ?? "session"];
  return offer === null ? {} : { remember: { offer, for: /^\d+$/.test(time) ? Number(time) : time } };
}

/** The decision that a card's form stands for. */
export function decisionFrom(form: URLSearchParams, ask: Ask): Decision {
  return parse(Decision, { ...decisionIn(actionIn(form), form, ask, formReader), ...rememberFrom(form) });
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
  return stillUnanswered(unanswered, questionsOf(ask).length, WORDS);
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
