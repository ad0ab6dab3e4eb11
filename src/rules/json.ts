import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { stringify } from "safe-stable-stringify";
import { compactJson } from "../contract/compact-json.ts";
import { invalid, Problem } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { Json } from "../contract/values.ts";
import { refuseChangedNumbers } from "./json-numbers.ts";
import { survey } from "./json-survey.ts";
import { printReusing } from "./large-calls.ts";

/** Where a document stands relative to a request body, which decides whose numbers must be exact. */
export interface JsonPlace {
  /** The document is this one field of a body: `["arguments"]` for a call edited on a page. */
  field?: readonly string[];
  /** The body is at this path in the document: `["params", "arguments"]` for an MCP call. */
  bodyAt?: readonly string[];
}

/** A request's body, or `undefined` when it is empty. No refusal quotes it, since it may hold a secret. */
export function parseJson(bytes: Uint8Array, place: JsonPlace = {}): unknown {
  return parseJsonText(decode(bytes), place);
}

export function parseJsonText(source: string, place: JsonPlace = {}): unknown {
  const text = source.startsWith("\uFEFF") ? source.slice(1) : source;
  if (!/\S/.test(text)) return undefined;
  const { tooDeep, hasLongNumber } = survey(text, limits.jsonDepth + (place.bodyAt?.length ?? 0));
  if (tooDeep) {
    const message = `Nested too deeply: the limit is ${limits.jsonDepth} levels. Flatten it.`;
    throw invalid(place.field?.join(".") ?? "", message);
  }
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw syntaxProblem(text);
  }
  if (hasLongNumber) refuseChangedNumbers(text, place.field ?? [], place.bodyAt ?? []);
  return value;
}

const canonicalCalls = new WeakMap<object, string>();
const printSorted = (value: unknown): string => stringify(value) ?? "null";

/**
 * The same text for the same value, whatever the order of its keys: RFC 8785's form. That RFC's own
 * libraries throw on half a surrogate pair, which text that a model has cut short may hold.
 */
export const canonicalJson = (value: unknown): string =>
  canonicalCalls.get(value as object) ?? printSorted(value);

/** The same, for a request. If it holds a large call, `canonicalJson` then has that call's text at once. */
export const canonicalRequest = (body: unknown): string => printReusing(canonicalCalls, printSorted, body);

/** Whatever the order of their keys. That cannot change a text's length, so most edits need no sorting. */
export function isSameJson(one: Json, other: Json): boolean {
  const [text, otherText] = [compactJson(one), compactJson(other)];
  return (
    text.length === otherText.length && (text === otherText || canonicalJson(one) === canonicalJson(other))
  );
}

/** UTF-8, unless a byte order mark says UTF-16, which Windows PowerShell writes when it redirects to a file. */
export function decode(bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    const readable = new TextDecoder(encoding).decode(bytes);
    const where = lineAndColumn(readable, readable.indexOf("\uFFFD"));
    throw new Problem("malformed_json", `The text's encoding is broken at ${where}. Send it as UTF-8.`);
  }
}

export const SYNTAX_FAULTS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "unexpected text; keys and strings need double quotes, which a shell may have removed",
  InvalidNumberFormat: "a number is malformed",
  UnexpectedEndOfNumber: "a number is malformed",
  PropertyNameExpected: "expected a key in double quotes",
  ValueExpected: "expected a value",
  ColonExpected: "expected a colon",
  CommaExpected: "expected a comma",
  CloseBraceExpected: "expected a closing }",
  CloseBracketExpected: "expected a closing ]",
  EndOfFileExpected: "more text follows the value",
  InvalidCommentToken: "JSON has no comments",
  UnexpectedEndOfString: "a string is not closed; write a line break in it as \\n",
  InvalidUnicode: "a \\u escape needs four hex digits",
  InvalidEscapeCharacter: "a string has an unknown escape; write a backslash as \\\\",
  InvalidCharacter: "a string has a raw control character; escape it",
};

/** The engine's own message quotes the text and often gives no position, so a second parser finds it. */
function syntaxProblem(text: string): Problem {
  const problemAt = (offset: number, code: ParseErrorCode | null) => {
    const fault = (code && SYNTAX_FAULTS[printParseErrorCode(code)]) ?? "unexpected text";
    const detail = `Not valid JSON at ${lineAndColumn(text, offset)}: ${fault}. Fix it and send it again.`;
    return new Problem("malformed_json", detail);
  };
  const stopAtFirst = (code: ParseErrorCode, offset: number) => {
    throw problemAt(offset, code);
  };
  try {
    visit(text, { onError: stopAtFirst }, { disallowComments: true });
  } catch (error) {
    if (error instanceof Problem) return error;
  }
  return problemAt(0, null);
}

export function lineAndColumn(text: string, offset: number): string {
  const before = text.slice(0, Math.max(0, offset));
  return `line ${before.split("\n").length}, column ${before.length - before.lastIndexOf("\n")}`;
}
