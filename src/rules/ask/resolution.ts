import type { Question } from "../../contract/ask-request.ts";
import type { AnswerInput, Decision } from "../../contract/decision.ts";
import { type FieldError, invalid, invalidFields } from "../../contract/errors.ts";
import { isBlank } from "../../contract/values.ts";
import { isSameJson } from "../json.ts";
import { schemaFaults } from "../schema/check.ts";
import type { AskContent, GivenAnswer, Resolution } from "./state.ts";

/** A blank comment or remark counts as absent. */
export function written(text: string | null | undefined): string | undefined {
  return text == null || isBlank(text) ? undefined : text;
}

export function actionsFor(content: AskContent): Decision["action"][] {
  switch (content.kind) {
    case "question":
      return content.allowSkip ? ["answer", "skip"] : ["answer"];
    case "approval":
      return ["approve", "reject"];
    case "assist":
      return ["answer"];
    case "secret":
      return ["provide"];
    case "note":
      return ["acknowledge"];
  }
}

/** One question's answer, or what is wrong with it. */
export function readAnswer(
  question: Question,
  input: AnswerInput | undefined,
  allowSkip: boolean,
): GivenAnswer | { fault: string } {
  const text = written(input?.text);
  const selected = input?.selected ?? [];
  const optionIds = question.options.map((option) => option.id);
  if (input?.skipped) {
    if (!allowSkip) return { fault: "This question cannot be skipped. Answer it." };
    return selected.length > 0 || text
      ? { fault: "Either skip it or answer it, not both." }
      : { skipped: true };
  }
  if (selected.length === 0) {
    if (question.type === "text") return text ? { text } : { fault: "Write an answer: it cannot be blank." };
    if (!question.allowOther) return { fault: `Select from these options: ${optionIds.join(", ")}.` };
    return text ? { selected: [], text } : { fault: "Select an option, or write an answer of your own." };
  }
  if (question.type === "text") return { fault: "This question has no options. Answer it with `text`." };
  if (selected.some((id) => !optionIds.includes(id))) {
    return { fault: `Unknown option. Select by id: ${optionIds.join(", ")}.` };
  }
  if (new Set(selected).size < selected.length)
    return { fault: "An option is selected twice. Name each once." };
  if (question.type === "single" && selected.length > 1) return { fault: "Select only one option." };
  return { selected, ...(text && { text }) };
}

function resolveQuestions(
  { questions, allowSkip }: Extract<AskContent, { kind: "question" }>,
  inputs: Record<string, AnswerInput>,
): Resolution {
  const ids = questions.map((question) => question.id);
  const errors: FieldError[] = Object.keys(inputs)
    .filter((id) => !ids.includes(id))
    .map((id) => ({
      path: `answers.${id.slice(0, 64)}`,
      message: `Unknown question. The ids are: ${ids.join(", ")}.`,
    }));
  const answers: GivenAnswer[] = [];
  for (const question of questions) {
    const input = Object.hasOwn(inputs, question.id) ? inputs[question.id] : undefined;
    const answer = readAnswer(question, input, allowSkip);
    if ("fault" in answer) errors.push({ path: `answers.${question.id}`, message: answer.fault });
    else answers.push(answer);
  }
  if (errors.length > 0) throw invalidFields(errors);
  return answers.every((answer) => answer.skipped) ? { status: "skipped" } : { status: "answered", answers };
}

function resolveAnswer(content: AskContent, decision: Extract<Decision, { action: "answer" }>): Resolution {
  const text = written(decision.text);
  if (content.kind === "question") {
    if (text) throw invalid("text", 'Put it under `answers`, by question id: {"q1": {"text": "…"}}.');
    return resolveQuestions(content, decision.answers ?? {});
  }
  if (decision.answers) throw invalid("answers", "An assist is answered with `text`.");
  if (!text) throw invalid("text", "Write an answer: it cannot be blank.");
  return { status: "answered", text };
}

function resolveApproval(content: AskContent, edit: Extract<Decision, { action: "approve" }>): Resolution {
  if (content.kind !== "approval" || edit.arguments === undefined) return { status: "approved" };
  const original = content.tool.arguments;
  if (isSameJson(edit.arguments, original)) return { status: "approved" };
  if (!content.allowEdit)
    throw invalid("arguments", "This call cannot be edited. Approve it as it is, or reject it.");
  const shape = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
  if (shape(edit.arguments) !== shape(original)) {
    throw invalid(
      "arguments",
      `The edited arguments must be a JSON ${shape(original)}, as the agent's were.`,
    );
  }
  const faults = content.tool.schema ? schemaFaults(edit.arguments, content.tool.schema) : [];
  if (faults.length > 0) throw invalidFields(faults);
  return { status: "approved", editedArguments: edit.arguments };
}

function resolveAction(content: AskContent, decision: Decision): Resolution {
  switch (decision.action) {
    case "answer":
      return resolveAnswer(content, decision);
    case "approve":
      return resolveApproval(content, decision);
    case "provide":
      return { status: "answered" };
    case "skip":
      return { status: "skipped" };
    case "reject":
      return { status: "rejected" };
    case "acknowledge":
      return { status: "acknowledged" };
  }
}

/** What a decision amounts to for this ask. Nothing is guessed: a doubtful one is 422. */
export function resolve(content: AskContent, decision: Decision): Resolution {
  const actions = actionsFor(content);
  if (!actions.includes(decision.action)) {
    throw invalid(
      "action",
      `This ${content.kind} takes ${actions.map((action) => `"${action}"`).join(" or ")}.`,
    );
  }
  const comment = written(decision.comment);
  return { ...resolveAction(content, decision), ...(comment && { comment }) };
}

/** Each text that a person wrote in a decision, by its path. */
export function textsOf(decision: Decision): Record<string, string | null | undefined> {
  if (decision.action !== "answer") return { comment: decision.comment };
  const answers = Object.entries(decision.answers ?? {}).map(([id, { text }]) => [
    `answers.${id}.text`,
    text,
  ]);
  return { comment: decision.comment, text: decision.text, ...Object.fromEntries(answers) };
}
