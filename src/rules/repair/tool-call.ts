import { invalid, Problem } from "../../contract/errors.ts";
import { isBlank } from "../../contract/values.ts";
import { isObject } from "../is-object.ts";
import { defined, unstringified } from "./coerce.ts";
import { Fields, pathTo } from "./fields.ts";
import { folded, LOOSE_ARGUMENTS, shownKey, TOOL, TOOL_SCHEMA } from "./spellings.ts";

const EXAMPLE = '{"tool": {"name": "bash", "arguments": {"command": "ls"}}}';
const ARGUMENTS = [...LOOSE_ARGUMENTS, "input", "parameters", "params"] as const;
const ARGUMENT_LIKE = [...ARGUMENTS, "command"] as const;

/** What frameworks put beside a call's name that is no argument of it. */
const BOOKKEEPING = new Set(["id", "callid", "toolcallid", "tooluseid", "type", "description"]);

/** An approval's call. Its arguments may be found under another name, but are never changed. */
export function repairToolCall(ask: Fields): Record<string, unknown> {
  const tool = unstringified(ask.take([...TOOL, "toolName"]));
  if (typeof tool.value !== "string" && !isObject(tool.value)) {
    throw invalid(tool.written, `An approval needs the call, as in ${EXAMPLE}.`);
  }
  const call = isObject(tool.value) ? new Fields(tool, ask.report) : Fields.ofText(tool, "name", ask.report);
  const name = call.take(["name", "toolName", "tool"]).value;
  const areOutside = !call.has(ARGUMENTS) && ask.has(LOOSE_ARGUMENTS);
  const given = (areOutside ? ask.movedTo("tool").take(LOOSE_ARGUMENTS) : call.take(ARGUMENTS)).value;

  if (call.has(ARGUMENT_LIKE)) throw strayArguments(call.take(ARGUMENT_LIKE).written);
  if (given === undefined && name !== undefined) {
    const stray = call.unread.find((key) => !BOOKKEEPING.has(folded(key)));
    if (stray !== undefined) throw strayArguments(pathTo(tool.written, shownKey(stray)));
    if (ask.has(ARGUMENT_LIKE)) throw strayArguments(ask.take(ARGUMENT_LIKE).written);
  }
  // Only after the check above: in a call with no `arguments`, a `title` may well be one of them.
  const title = call.takeIf("title", (text) => typeof text === "string" && !isBlank(text));
  const schema = schemaOf(call);
  call.warnOfUnread("a tool call");
  return { name, arguments: given ?? {}, ...defined({ title, schema }) };
}

/** A call can be decided without its schema, so one that cannot be read is only a warning. */
function schemaOf(call: Fields): unknown {
  const field = call.take(TOOL_SCHEMA);
  if (field.value === undefined) return undefined;
  try {
    const { value } = unstringified(field);
    if (isObject(value)) return value;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
  }
  call.report.warn(field.written, "Ignored, since it is not a JSON Schema object.");
  return undefined;
}

/** A body without its tool's title and schema, which a new release of the agent may reword between replays. */
export function withoutToolDetails(body: unknown): unknown {
  if (!isObject(body) || !isObject(body.tool)) return body;
  const { title: _title, schema: _schema, ...tool } = body.tool;
  return { ...body, tool };
}

/** Ignoring them would have a person approve less than the whole call. */
function strayArguments(path: string) {
  return invalid(path, `Put all of the call's arguments in tool.arguments, as in ${EXAMPLE}.`);
}
