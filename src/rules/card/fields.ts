// A call's arguments as form fields, by its tool's schema, and the way back from the form to the arguments.
import type { ToolCall } from "../../contract/ask-request.ts";
import { isBlank } from "../../contract/blank.ts";
import type { Json } from "../../contract/values.ts";
import { isJsonObject, type JsonObject, own, resolveRef } from "../schema/refs.ts";
import { compactJson, hasInvisible, readableJson } from "./exact.ts";
import { clip } from "./headline.ts";
import type { Words } from "./words.ts";

const MOST_FIELDS = 40;
const MOST_CHOICES = 100;
/** Every field can refer to the same list, which a card would then repeat for each. */
const CHOICES_CHARS = 4096;
const MOST_NESTED = 3;
const MOST_UNWRAPPED = 8;
const HINT_CHARS = 300;

export interface ArgumentField {
  /** In the form. It goes by position, so that no key of the agent's has to survive a form. */
  name: string;
  path: string[];
  title?: string;
  hint?: string;
  /** A `choice` and `json` hold JSON text. */
  type: "text" | "number" | "choice" | "json";
  choices: Json[];
  required: boolean;
  nullable: boolean;
  /** What it shows of the agent's call: nothing, for an argument that the call lacks. */
  original: string;
}

/** What differs between reading a card's form on the server and in a browser. */
export interface FormReader {
  /** Throws if the text is no JSON, or holds a number that parsing would change. */
  json(text: string, path: string[]): Json;
  refusal(path: string[], word: keyof Words): Error;
}

const isNull = (schema: Json) => own(schema, "type") === "null";

/** The one schema behind references and "or null" wrappers, with the outermost title and description. */
function unwrapped(root: Json, given: Json): JsonObject {
  let schema = isJsonObject(given) ? given : {};
  for (let level = 0; level < MOST_UNWRAPPED; level++) {
    const { $ref, anyOf, oneOf, allOf, ...rest } = schema;
    const branches = [anyOf, oneOf, allOf].find(Array.isArray) ?? [];
    const others = branches.filter((branch) => !isNull(branch));
    const inner = resolveRef(root, $ref) ?? (others.length === 1 ? others[0] : undefined);
    if (!isJsonObject(inner)) break;
    schema = { ...inner, ...rest, ...(branches.some(isNull) && { nullable: true }) };
  }
  return schema;
}

function controlOf(schema: JsonObject, value: Json | undefined): Pick<ArgumentField, "type" | "choices"> {
  const types = [schema.type].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  const listed = "const" in schema ? [schema.const ?? null] : schema.enum;
  const choices = listed ?? (type === "boolean" ? [true, false] : undefined);
  if (
    Array.isArray(choices) &&
    choices.length <= MOST_CHOICES &&
    compactJson(choices).length <= CHOICES_CHARS
  ) {
    const missing = value !== undefined && !choices.map(compactJson).includes(compactJson(value));
    return { type: "choice", choices: missing ? [value, ...choices] : choices };
  }
  // A text box would hide invisible characters, and change carriage returns.
  const isText = value == null || (typeof value === "string" && !hasInvisible(value));
  const isNumber = value == null || typeof value === "number";
  if (type === "string" && isText) return { type: "text", choices: [] };
  return { type: (type === "number" || type === "integer") && isNumber ? "number" : "json", choices: [] };
}

export function textOf(type: ArgumentField["type"], value: Json | undefined): string {
  if (value === undefined) return "";
  return type === "text" || type === "number" ? String(value ?? "") : readableJson(value);
}

const short = (text: Json | undefined, most?: number) =>
  (typeof text === "string" && clip(text, most)) || undefined;

/** None if the call has no schema, or one that names no arguments. */
export function fieldsOf({ arguments: args, schema: root }: ToolCall): ArgumentField[] {
  const fields: ArgumentField[] = [];
  const add = ({ properties, required }: JsonObject, values: JsonObject, parent: string[]): void => {
    for (const [key, given] of Object.entries(isJsonObject(properties) ? properties : {})) {
      if (fields.length === MOST_FIELDS) return;
      const [schema, value, path] = [unwrapped(root ?? null, given), own(values, key), [...parent, key]];
      const nested = isJsonObject(schema.properties) && Object.keys(schema.properties).length > 0;
      if (nested && isJsonObject(value) && path.length < MOST_NESTED) {
        add(schema, value, path);
        continue;
      }
      const control = controlOf(schema, value);
      fields.push({
        ...control,
        name: `argument-${fields.length}`,
        path,
        title: short(schema.title),
        hint: short(schema.description, HINT_CHARS),
        required: Array.isArray(required) && required.includes(key),
        nullable: schema.nullable === true || [schema.type].flat().includes("null"),
        original: textOf(control.type, value),
      });
    }
  };
  if (root && isJsonObject(args)) add(unwrapped(root, root), args, []);
  return fields;
}

/** What each of the editor's fields holds until a person changes it, the whole JSON among them. */
export const originalsOf = (tool: ToolCall): Map<string, string> =>
  new Map(fieldsOf(tool).map(({ name, original }) => [name, original])).set(
    "arguments",
    readableJson(tool.arguments),
  );

/** Undefined removes the argument. */
function valueFrom(
  { type, path, required, nullable }: ArgumentField,
  text: string,
  reader: FormReader,
): Json | undefined {
  if (type === "text" && (text !== "" || (required && !nullable))) return text;
  if (isBlank(text)) return required && nullable ? null : undefined;
  const field = ["arguments", ...path];
  if (type !== "number") return reader.json(text, field);
  if (Number.isNaN(Number(text))) throw reader.refusal(field, "edit.notNumber");
  // A number box also takes ".5" and "007", which JSON does not.
  return reader.json(text.replace(/^(-?)0+(?=\d)/, "$1").replace(/^(-?)\./, "$10."), field);
}

function withValue(values: JsonObject, [key = "", ...rest]: string[], value: Json | undefined): JsonObject {
  const inner = rest.length > 0 ? withValue(own(values, key) as JsonObject, rest, value) : value;
  if (inner !== undefined) return { ...values, [key]: inner };
  return Object.fromEntries(Object.entries(values).filter(([name]) => name !== key));
}

/** The arguments that a form's editor stands for. Undefined if nobody touched it: it is in every form. */
export function editIn(form: URLSearchParams, tool: ToolCall, reader: FormReader): Json | undefined {
  const changed = fieldsOf(tool).filter(({ name, original }) => (form.get(name) ?? original) !== original);
  const json = form.get("arguments");
  if (json !== null && json !== readableJson(tool.arguments)) {
    if (changed.length > 0) throw reader.refusal(["arguments"], "edit.twice");
    if (isBlank(json)) throw reader.refusal(["arguments"], "edit.blank");
    return reader.json(json, ["arguments"]);
  }
  if (changed.length === 0) return undefined;
  return changed.reduce(
    (edited, field) => withValue(edited, field.path, valueFrom(field, form.get(field.name) ?? "", reader)),
    tool.arguments as JsonObject,
  );
}

/** The options of a `choice`: what each puts in the form, and its label. */
export function choicesOf({ choices, required, original }: ArgumentField, words: Words): [string, string][] {
  function label(value: Json): string {
    if (typeof value === "boolean") return words[value ? "edit.yes" : "edit.no"];
    return typeof value === "string" && value !== "" && !hasInvisible(value) ? value : readableJson(value);
  }
  const options = choices.map((choice): [string, string] => [readableJson(choice), label(choice)]);
  return required && original !== "" ? options : [["", words["edit.unset"]], ...options];
}
