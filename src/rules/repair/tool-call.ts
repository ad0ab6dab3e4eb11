import { invalid } from "../../contract/errors.ts";
import { unstringified } from "./coerce.ts";
import { Fields, isObject, pathTo } from "./fields.ts";
import { folded, LOOSE_ARGUMENTS, shownKey, TOOL } from "./spellings.ts";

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
  call.warnOfUnread("a tool call");
  return { name, arguments: given ?? {} };
}

/** Ignoring them would have a person approve less than the whole call. */
function strayArguments(path: string) {
  return invalid(path, `Put all of the call's arguments in tool.arguments, as in ${EXAMPLE}.`);
}
