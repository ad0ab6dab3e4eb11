import type { TriedCommand } from "../../contract/ask-request.ts";
import { invalid } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { maskCredentials, maskedTail } from "../credentials/mask.ts";
import { isObject } from "../is-object.ts";
import { items, number } from "./coerce.ts";
import { Fields } from "./fields.ts";

const SHAPE = '{"command": "npm test", "exitCode": 1, "output": "…"}';

/** What an assist says was tried. */
export function repairTried(ask: Fields): Record<string, unknown>[] {
  const list = ask.take(["tried", "attempts", "commands"]);
  const tried = items(list, limits.triedCommands);
  if (tried.length === 0)
    throw invalid(list.written, `List at least one command that was tried, as ${SHAPE}.`);
  return tried.map((item) => {
    if (!isObject(item.value)) throw invalid(item.written, `Must be an object such as ${SHAPE}.`);
    const fields = new Fields(item, ask.report);
    const command = fields.take(["command", "cmd"]).value;
    const exitCode = number(fields.take(["exitCode", "exitStatus", "returnCode", "exit", "code"]));
    const output = outputOf(fields);
    fields.warnOfUnread("a tried command");
    return { command, exitCode, output };
  });
}

function outputOf(fields: Fields): unknown {
  if (fields.has(["output"])) return fields.take(["output"]).value;
  const streams = [fields.take(["output", "stdout"]).value, fields.take(["output", "stderr"]).value];
  const given = streams.filter((stream) => stream !== undefined && stream !== "");
  return given.find((stream) => typeof stream !== "string") ?? given.join("\n");
}

export function maskTried({ command, exitCode, output }: TriedCommand): TriedCommand {
  return { command: maskCredentials(command), exitCode, output: maskedTail(output, limits.outputTailChars) };
}
