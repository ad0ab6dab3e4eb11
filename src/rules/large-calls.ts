// A call's arguments may hold 45,000 keys, and each pass over them stalls the server for tens of
// milliseconds. So large ones are printed once, and their text is used again in whatever holds them.
import { compactJson, printed } from "../contract/compact-json.ts";
import { endOfValue } from "./json-survey.ts";

export const LARGE_CHARS = 32_768;
const CALL_KEYS = new Set(["arguments", "editedArguments"]);
/** As deep as an ask's call lies in any request or reply. One that is deeper is only slower. */
const DEPTH = 8;

type Holder = Record<string, unknown>;

const isHolder = (value: unknown): value is Holder =>
  typeof value === "object" &&
  value !== null &&
  (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype);

type Replace = (call: object, path: string[]) => unknown;

/** A copy with each large call replaced, or the value itself if it holds none. */
function replaceCalls(value: unknown, replace: Replace, path: string[] = []): unknown {
  if (!isHolder(value)) return value;
  if (CALL_KEYS.has(path.at(-1) ?? ""))
    return compactJson(value).length > LARGE_CHARS ? replace(value, [...path]) : value;
  if (path.length === DEPTH) return value;
  let copy: Holder | undefined;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const member = value[key];
    if (typeof member !== "object") continue;
    path.push(String(key));
    const replaced = replaceCalls(member, replace, path);
    path.pop();
    if (replaced === member) continue;
    copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Holder;
    copy[key] = replaced;
  }
  return copy ?? value;
}

/** The same as `print(value)`, but the text of each large call is taken from `known`, or else left there. */
export function printReusing(
  known: WeakMap<object, string>,
  print: (value: unknown) => string,
  value: unknown,
): string {
  const texts: string[] = [];
  let mark = "";
  const marked = replaceCalls(value, (call) => {
    const text = known.get(call) ?? print(call);
    known.set(call, text);
    // Random, so that nothing which an agent wrote can pass for it.
    mark ||= crypto.randomUUID();
    return mark + (texts.push(text) - 1);
  });
  const json = print(marked);
  if (!mark) return json;
  // Joined with `+`, the texts are not copied until they are read, and often only the length is.
  return json
    .split(`"${mark}`)
    .reduce((whole, part) => whole + texts[Number.parseInt(part, 10)] + part.slice(part.indexOf('"') + 1));
}

/** The same as `JSON.stringify`, for a value that may hold calls. */
export const printJson = (value: unknown): string => printReusing(printed, JSON.stringify, value);

/** A value on its way to or from an object, with its large calls as text, which is far quicker to copy. */
export interface Packed {
  value: unknown;
  calls: { path: string[]; text: string }[];
}

/** The last call and its edit. A reply mostly brings back what was sent, which then needs no parsing. */
let recent: object[] = [];

function remembered(call: object): object {
  recent = [call, ...recent.filter((other) => other !== call)].slice(0, 2);
  return call;
}

function parseCall(text: string): object {
  const call: object = recent.find((other) => compactJson(other) === text) ?? JSON.parse(text);
  printed.set(call, text);
  return remembered(call);
}

/** The key that comes before a call in printed JSON. It cannot match inside a string, where quotes are escaped. */
const BEFORE_CALL = new RegExp(`[{,]"(?:${[...CALL_KEYS].join("|")})":(?=[[{])`, "g");

/** The same as `JSON.parse`, for what `printJson` printed. Its large calls need not be printed again. */
export function parsePrinted(json: string): unknown {
  if (json.length <= LARGE_CHARS) return JSON.parse(json);
  const calls = new Map<unknown, object>();
  let [rest, at] = ["", 0];
  BEFORE_CALL.lastIndex = 0;
  while (BEFORE_CALL.test(json)) {
    const start = BEFORE_CALL.lastIndex;
    const end = endOfValue(json, start);
    BEFORE_CALL.lastIndex = end;
    if (end - start <= LARGE_CHARS) continue;
    const mark = crypto.randomUUID();
    calls.set(mark, parseCall(json.slice(start, end)));
    [rest, at] = [`${rest}${json.slice(at, start)}"${mark}"`, end];
  }
  if (calls.size === 0) return JSON.parse(json);
  const restore = (_key: string, value: unknown) => calls.get(value) ?? value;
  return JSON.parse(rest + json.slice(at), restore);
}

export function pack(whole: unknown): Packed {
  const calls: Packed["calls"] = [];
  const value = replaceCalls(whole, (call, path) => {
    calls.push({ path, text: compactJson(remembered(call)) });
    return null;
  });
  return { value, calls };
}

export function unpack({ value, calls }: Packed): unknown {
  for (const { path, text } of calls) {
    const holder = path.slice(0, -1).reduce((outer, key) => outer[key] as Holder, value as Holder);
    holder[path.at(-1) ?? ""] = parseCall(text);
  }
  return value;
}
