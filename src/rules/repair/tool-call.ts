import { invalid } from "../../contract/errors.ts";
import { unstringified } from "./coerce.ts";
import { Fields, isObject, pathTo } from "./fields.ts";
import { LOOSE_ARGUMENTS, shownKey, TOOL } from "./spellings.ts";

const EXAMPLE = '{"tool": {"name": "bash", "arguments": {"command": "ls"}}}';

/** An approval's call. Its arguments may be found under another name, but are never changed. */
export function repairToolCall(ask: Fields): Record<string, unknown> {
  const tool = unstringified(ask.take([...TOOL, "toolName"]));
  const outside = ask.movedTo("tool");
  if (typeof tool.value === "string") {
    ask.report.trace({ ...tool, repaired: "tool.name" });
    const stray = ["input", "parameters", "params", "command"] as const;
    if (!ask.has(LOOSE_ARGUMENTS) && ask.has(stray)) throw strayArguments(ask.take(stray).written);
    return { name: tool.value, arguments: outside.take(LOOSE_ARGUMENTS).value ?? {} };
  }
  if (!isObject(tool.value)) throw invalid(tool.written, `An approval needs the call, as in ${EXAMPLE}.`);
  const call = new Fields(tool, ask.report);
  const name = call.take(["name", "toolName", "tool"]).value;
  const inside = [...LOOSE_ARGUMENTS, "input", "parameters", "params"] as const;
  const given =
    call.has(inside) || !ask.has(LOOSE_ARGUMENTS) ? call.take(inside) : outside.take(LOOSE_ARGUMENTS);
  const stray = call.unread.find((key) => !/^(?:id|type|description|\w{0,16}(?:_id|Id))$/.test(key));
  if (given.value === undefined && name !== undefined && stray !== undefined) {
    throw strayArguments(pathTo(tool.written, shownKey(stray)));
  }
  call.warnOfUnread("a tool call");
  return { name, arguments: given.value ?? {} };
}

/** Ignoring them would have a person approve a call that seems to have no arguments. */
function strayArguments(path: string) {
  return invalid(path, `Put the call's arguments in tool.arguments, as in ${EXAMPLE}.`);
}
