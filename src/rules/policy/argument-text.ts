import type { ToolCall } from "../../contract/ask-request.ts";
import { invalid } from "../../contract/errors.ts";
import type { Json } from "../../contract/values.ts";
import { groupOf } from "./tools.ts";

type Arguments = Record<string, Json>;

function asJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Bare, if it would be read back as the same text. */
export function writeValue(value: Json): string {
  const bare =
    typeof value === "string" &&
    /^\S(.*\S)?$/.test(value) &&
    !/\p{Cc}/u.test(value) &&
    asJson(value) === undefined;
  return bare ? value : JSON.stringify(value);
}

/** A value that is not JSON is text. */
export function readValue(text: string): Json {
  const json = asJson(text);
  return json === undefined ? text : json;
}

/** A line of `name = value` for each argument, since JSON is hard to type on a phone. */
export function writeArguments(given: Arguments = {}): string {
  const entries = Object.entries(given);
  if (!entries.every(([name]) => /^[\w.$-]+$/.test(name))) return JSON.stringify(given, null, 2);
  return entries.map(([name, value]) => `${name} = ${writeValue(value)}`).join("\n");
}

/** Reads such lines, or one JSON object. */
export function readArguments(text: string): Arguments {
  if (text.trimStart().startsWith("{")) {
    const object = asJson(text);
    if (object === undefined)
      throw invalid("arguments", "Arguments: This starts like JSON, but is not valid JSON.");
    return object as Arguments;
  }
  const found = new Map<string, Json>();
  for (const [index, line] of text.split("\n").entries()) {
    if (line.trim() === "") continue;
    const at = line.indexOf("=");
    const name = line.slice(0, Math.max(at, 0)).trim();
    const fault = (what: string) => invalid("arguments", `Arguments: Line ${index + 1} ${what}`);
    if (name === "") throw fault("must read name = value, such as command = npm test.");
    if (found.has(name)) throw fault(`names ${name} again. Make a rule for each value.`);
    found.set(name, readValue(line.slice(at + 1).trim()));
  }
  return Object.fromEntries(found);
}

/** A call as a person types one to try it: a shell's command line as it is, or else its arguments. */
export function readCall(name: string, text: string): ToolCall {
  // A command line may start with a brace too, but never with a quoted key after it.
  if (groupOf(name) !== "@shell" || /^\s*\{\s*"/.test(text)) return { name, arguments: readArguments(text) };
  if (text.trim() === "") throw invalid("arguments", "Give a command to try, such as git status.");
  return { name, arguments: { [name === "exec_command" ? "cmd" : "command"]: text } };
}
