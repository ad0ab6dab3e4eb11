// Each reader returns what it cannot make sense of unchanged, for the schema to refuse.
import { invalid, Problem } from "../../contract/errors.ts";
import { isBlank } from "../../contract/values.ts";
import { parseJsonText } from "../json.ts";
import { type Field, pathTo } from "./fields.ts";
import { pythonToJson } from "./python.ts";
import { carriesVerbatimJson } from "./spellings.ts";

const FLAGS = new Map([
  ...["true", "yes", "1"].map((word) => [word, true] as const),
  ...["false", "no", "0"].map((word) => [word, false] as const),
]);

export function flag({ value, written }: Field): boolean | undefined {
  if (value === undefined || typeof value === "boolean") return value;
  const meant = typeof value === "object" ? undefined : FLAGS.get(String(value).trim().toLowerCase());
  if (meant === undefined) throw invalid(written, "Must be true or false.");
  return meant;
}

export function number({ value }: Field): unknown {
  return typeof value === "string" && /^-?\d{1,15}(?:\.\d{1,15})?$/.test(value.trim())
    ? Number(value)
    : value;
}

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };
const DURATION = /^(\d{1,9}(?:\.\d{1,9})?) ?(s|sec(?:ond)?s?|m|min(?:ute)?s?|h|hrs?|hours?|d|days?)$/;

export function seconds(field: Field): unknown {
  const [, amount, unit] = (typeof field.value === "string" && DURATION.exec(field.value.trim())) || [];
  return unit ? Number(amount) * (UNIT_SECONDS[unit.charAt(0)] ?? 1) : number(field);
}

/** Text for which a number will do, such as an id or a label. */
export function word({ value }: Field): unknown {
  return typeof value === "number" && Number.isFinite(value) ? String(value) : value;
}

export function optionalText(field: Field): unknown {
  const text = word(field);
  return typeof text === "string" && isBlank(text) ? undefined : text;
}

const STARTS_LIKE_JSON =
  /^\s*(?:\{|\[\s*(?:[[\]{"']|u['"]|\(u?['"]|-?\d[\d.]*\s*[,\]]|(?:[Tt]rue|[Ff]alse)\b|$))/;
/** A sentence may start with a bracket and a quotation too, so a tuple must also end like one. */
const isTuple = (text: string): boolean =>
  /^\s*\(u?['"]/.test(text) && /['",]\)$/.test(text.trimEnd().slice(-2));

/** A list or an object that was sent as a string, of JSON or as Python prints it, read as itself. */
export function unstringified(field: Field): Field {
  const { value: text, written } = field;
  if (typeof text !== "string" || !(STARTS_LIKE_JSON.test(text) || isTuple(text))) return field;
  const read = (json: string) => {
    try {
      return { ...field, value: parseJsonText(json, { field: written ? [written] : [] }) };
    } catch (error) {
      if (error instanceof Problem && error.code === "malformed_json") return error;
      throw error;
    }
  };
  const asJson = read(text);
  if (!(asJson instanceof Problem)) return asJson;
  // A call's arguments and metadata are passed on exactly as they were sent, so they must be JSON.
  const python = written === "" || carriesVerbatimJson(written) ? null : pythonToJson(text);
  const asPython = python === null ? asJson : read(python);
  if (!(asPython instanceof Problem)) return asPython;
  if (isTuple(text)) return field;
  throw invalid(written, `Send this as JSON itself, not as a string that holds JSON. ${asJson.message}`);
}

export function refuseTooMany({ written }: Field, count: number, max: number): void {
  if (count > max)
    throw invalid(written, `Too many: the limit is ${max}, and this has ${count}. Send fewer.`);
}

/** The items of a list, where one item alone is a list of one. */
export function items(field: Field, max: number): Field[] {
  const { value, written, repaired } = unstringified(field);
  if (value === undefined) return [];
  if (!Array.isArray(value)) return [{ value, written, repaired: pathTo(repaired, 0) }];
  refuseTooMany(field, value.length, max);
  return value.map((item, at) => ({
    value: item,
    written: pathTo(written, at),
    repaired: pathTo(repaired, at),
  }));
}

/** Leaves out what is undefined, so that the ask has only the keys that mean something. */
export function defined(object: Record<string, unknown>): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const key in object) if (object[key] !== undefined) kept[key] = object[key];
  return kept;
}
