// A call's arguments as form fields, by its tool's schema, and the way back from the form to the arguments.
import type { ToolCall } from "../../contract/ask-request.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import { isBlank, type Json } from "../../contract/values.ts";
import { clip } from "../../rules/card/headline.ts";
import { canonicalJson, parseJsonText } from "../../rules/json.ts";
import { isJsonObject, type JsonObject, own, resolveRef } from "../../rules/schema/refs.ts";
import { hasInvisible, readableJson } from "../text/code.ts";

const MOST_FIELDS = 40;
const MOST_CHOICES = 100;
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
  if (Array.isArray(choices) && choices.length <= MOST_CHOICES) {
    const missing = value !== undefined && !choices.some((one) => readableJson(one) === readableJson(value));
    return { type: "choice", choices: missing ? [value, ...choices] : choices };
  }
  // A text box would hide invisible characters, and change carriage returns.
  const isText = value == null || (typeof value === "string" && !hasInvisible(value));
  const isNumber = value == null || typeof value === "number";
  if (type === "string" && isText) return { type: "text", choices: [] };
  return { type: (type === "number" || type === "integer") && isNumber ? "number" : "json", choices: [] };
}

function textOf(type: ArgumentField["type"], value: Json | undefined): string {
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

/** Undefined removes the argument. */
function valueFrom({ type, path, required, nullable }: ArgumentField, text: string): Json | undefined {
  if (type === "text" && (text !== "" || (required && !nullable))) return text;
  if (isBlank(text)) return required && nullable ? null : undefined;
  const field = ["arguments", ...path];
  // A number box also takes ".5" and "007", which JSON does not.
  const json = type === "number" ? text.replace(/^(-?)0+(?=\d)/, "$1").replace(/^(-?)\./, "$10.") : text;
  try {
    return parseJsonText(json, { field }) as Json;
  } catch (error) {
    if (!(error instanceof Problem && error.code === "malformed_json")) throw error;
    throw invalid(field.join("."), type === "number" ? "Must be a number." : error.message);
  }
}

function withValue(values: JsonObject, [key = "", ...rest]: string[], value: Json | undefined): JsonObject {
  const inner = rest.length > 0 ? withValue(own(values, key) as JsonObject, rest, value) : value;
  if (inner !== undefined) return { ...values, [key]: inner };
  return Object.fromEntries(Object.entries(values).filter(([name]) => name !== key));
}

/** The arguments that a form's editor stands for. Undefined if nobody touched it: it is in every form. */
export function editIn(form: URLSearchParams, tool: ToolCall): Json | undefined {
  const changed = fieldsOf(tool).filter(({ name, original }) => (form.get(name) ?? original) !== original);
  const json = form.get("arguments");
  if (json !== null && json !== readableJson(tool.arguments)) {
    if (changed.length > 0)
      throw invalid("arguments", "Both the fields and the JSON were changed. Keep the edit in one of them.");
    if (isBlank(json)) throw invalid("arguments", "The arguments cannot be blank.");
    return parseJsonText(json, { field: ["arguments"] }) as Json;
  }
  if (changed.length === 0) return undefined;
  return changed.reduce(
    (edited, field) => withValue(edited, field.path, valueFrom(field, form.get(field.name) ?? "")),
    tool.arguments as JsonObject,
  );
}

/** What was typed to make an edit: in the fields if they can say all of it, and otherwise as JSON. */
export function typedForEdit(edited: Json, tool: ToolCall): [name: string, text: string][] {
  const inFields = fieldsOf(tool).flatMap(({ name, type, path, original }): [string, string][] => {
    const text = textOf(type, path.reduce<Json | undefined>(own, edited));
    return text === original ? [] : [[name, text]];
  });
  const asJson: [string, string][] = [["arguments", readableJson(edited)]];
  try {
    const same = canonicalJson(editIn(new URLSearchParams(inFields), tool)) === canonicalJson(edited);
    return same ? inFields : asJson;
  } catch (error) {
    if (error instanceof Problem) return asJson;
    throw error;
  }
}
