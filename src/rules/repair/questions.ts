import type { Question } from "../../contract/ask-request.ts";
import { invalid } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { isObject } from "../is-object.ts";
import { defined, flag, items, optionalText, unstringified } from "./coerce.ts";
import { type Field, Fields } from "./fields.ts";
import { idsFor } from "./ids.ts";
import { repairOptions } from "./options.ts";
import { folded } from "./spellings.ts";

export const QUESTION = ["question", "prompt", "query", "questionText"] as const;
export const OPTIONS = ["options", "choices", "suggestions"] as const;
const WORDING = [...QUESTION, "text", "message", "title"] as const;
const MULTI = ["multiSelect", "multiple", "multi", "allowMultiple", "isMultiSelect"] as const;

type Type = Question["type"] | "yesno";

const TYPE_NAMES: Record<Type, string> = {
  text: "text freetext freeform string input open openended textarea",
  single: "single select singleselect singlechoice choice multiplechoice radio dropdown enum",
  multi: "multi multiple multiselect multichoice checkbox checkboxes",
  yesno: "yesno confirm confirmation boolean bool",
};
const TYPES = new Map(
  (Object.keys(TYPE_NAMES) as Type[]).flatMap((type) =>
    TYPE_NAMES[type].split(" ").map((name) => [name, type]),
  ),
);

/** The questions of an ask, which lists them or is one itself. */
export function repairQuestions(ask: Fields): Record<string, unknown>[] {
  const drafts = sourcesOf(ask).map(([fields, settings]) => {
    const id = fields.take(["id", "questionId"]);
    // Answers are keyed by id, and every object seems to have these keys already.
    if (typeof id.value === "string" && id.value in Object.prototype) {
      throw invalid(id.written, "This id is reserved. Choose another.");
    }
    return { id, question: repairQuestion(fields, settings) };
  });
  const ids = idsFor(
    drafts.map(({ id }) => id),
    "q",
  );
  return drafts.map(({ question }, at) => ({ id: ids[at], ...question }));
}

/** For each question, the object that words it and the one that holds its options and type. */
function sourcesOf(ask: Fields): [Fields, Fields][] {
  const nested = typeof ask.peek(["question"]) === "object";
  const list = ask.take(nested ? ["questions", "question"] : ["questions"]);
  const listed = items(list, limits.questions);
  if (listed.length === 0) {
    if (list.value !== undefined && !ask.has(WORDING))
      throw invalid(list.written, "Add at least one question.");
    const only = ask.movedTo("questions.0");
    return [[only, only]];
  }
  return listed.map((item) => {
    const fields = fieldsOf(item, ask);
    const optionsAreOutside = listed.length === 1 && !fields.has(OPTIONS) && ask.has(OPTIONS);
    return [fields, optionsAreOutside ? ask.movedTo("questions.0") : fields];
  });
}

function fieldsOf(given: Field, ask: Fields): Fields {
  const isStringified = typeof given.value === "string" && /^\s*\{\s*["']/.test(given.value);
  const item = isStringified ? unstringified(given) : given;
  if (isObject(item.value)) return new Fields(item, ask.report);
  if (typeof item.value !== "string") {
    throw invalid(item.written, 'Must be the question\'s text, or an object such as {"question": "Which?"}.');
  }
  return Fields.ofText(item, "question", ask.report);
}

function repairQuestion(fields: Fields, settings: Fields): Record<string, unknown> {
  const secret = fields.take(["isSecret", "secret", "sensitive"]);
  if (flag(secret)) throw secretRefusal(secret);
  const wording = fields.take(WORDING);
  if (wording.value === undefined) {
    throw invalid(wording.written, 'Required. Say what to ask, as in {"question": "Which database?"}.');
  }
  const header = optionalText(fields.take(["header", "title", "heading"]));
  const choice = repairChoice(settings);
  if (!fields.isRoot) fields.warnOfUnread("a question");
  return defined({ header, question: wording.value, ...choice });
}

function repairChoice(fields: Fields): Record<string, unknown> {
  const type = statedType(fields);
  const allowOther = flag(
    fields.take(["allowOther", "isOther", "allowCustom", "allowFreeText", "allowFreeform"]),
  );
  const list = fields.take(OPTIONS);
  const options = repairOptions(list, allowOther === false, fields.report);
  if (type === "text" && options.length > 0) {
    fields.report.warn(list.written, "Ignored, since the question's type is text.");
    return { type, allowOther };
  }
  if (options.length > 0) {
    markRecommended(options, fields);
    return { type: type === "multi" ? type : "single", options, allowOther };
  }
  if (type === "yesno") {
    const yesNo = repairOptions({ ...list, value: ["Yes", "No"] }, true, fields.report);
    return { type: "single", options: yesNo, allowOther };
  }
  if (type === "single" || type === "multi") {
    throw invalid(list.written, 'A select needs options. Add some, or set type to "text".');
  }
  return { type: "text", allowOther };
}

function statedType(fields: Fields): Type | undefined {
  const field = fields.take(["type", "questionType", "inputType"]);
  const multiField = fields.take(MULTI);
  const multi = flag(multiField);
  if (optionalText(field) === undefined) return multi ? "multi" : undefined;
  const name = typeof field.value === "string" ? folded(field.value) : "";
  if (name === "secret" || name === "password") throw secretRefusal(field);
  const type = TYPES.get(name);
  if (!type) throw invalid(field.written, 'Must be "text", "single" or "multi".');
  // "select" and its like do not say how many, so the flag does.
  if (multi && type === "single" && !name.startsWith("single")) return "multi";
  if (multi !== undefined && multi !== (type === "multi")) {
    fields.report.warn(multiField.written, "Ignored, since the question's type says otherwise.");
  }
  return type;
}

/** A question may name its recommended option by id or label. */
function markRecommended(options: Record<string, unknown>[], fields: Fields): void {
  const spellings = ["recommended", "recommendation", "recommendedOption"] as const;
  const named = fields.peek(spellings);
  const [option, ambiguous] = options.filter(({ id, label }) => named === id || named === label);
  if (named === undefined || !option || ambiguous) return;
  fields.take(spellings);
  option.recommended = true;
}

function secretRefusal({ written }: Field) {
  const example = '{"kind": "secret", "name": "API_KEY", "needs": "What it is for"}';
  return invalid(
    written,
    `A question cannot ask for a secret, since a model reads its answer. Send ${example}.`,
  );
}
