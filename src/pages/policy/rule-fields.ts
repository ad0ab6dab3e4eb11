// A rule as a form's fields, and back. Whatever a person did not touch is kept as it is stored.
import { invalid, invalidFields, Problem, parse } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import { Condition, ToolRule } from "../../contract/tool-policy.ts";
import type { Json } from "../../contract/values.ts";
import { readArguments, readValue, writeArguments, writeValue } from "../../rules/policy/argument-text.ts";
import { isToolGroup } from "../../rules/policy/tools.ts";
import { field, parseFields } from "../manage/submission.tsx";
import { readRoute } from "./route-fields.tsx";

/** A `risk` has no value to type, so each is a test of its own. */
export const TESTS: Record<string, string> = {
  command: "runs a command like",
  under: "is a path under",
  within: "stays within the folder",
  eq: "is exactly",
  in: "is one of",
  glob: "matches the pattern",
  lt: "is less than",
  lte: "is at most",
  gt: "is more than",
  gte: "is at least",
  "risk:secrets": "touches secrets",
  "risk:options": "has a risky option",
  "risk:settings": "touches settings that run code",
};

const LABELS = { name: "Name", tool: "Tool", verdict: "Then", reason: "Reason", arguments: "Arguments" };

function valueText({ op, value }: Condition): string {
  if (op === "risk") return "";
  if (op === "command") return [value].flat().join("\n");
  if (op === "in") return value.map(writeValue).join("\n");
  return op !== "eq" && typeof value === "string" ? value : writeValue(value);
}

function conditionFields(condition: Condition, at: number): Record<string, string> {
  const { path, op, value } = condition;
  return {
    [`path${at}`]: path,
    [`op${at}`]: op === "risk" ? `risk:${value}` : op,
    [`value${at}`]: valueText(condition),
  };
}

export function fieldsOf(rule: ToolRule): Record<string, string> {
  const { name = "", tool, verdict, reason = "", when = [] } = rule;
  return Object.assign(
    { name, tool, verdict, reason, arguments: writeArguments(rule.arguments) },
    ...when.map(conditionFields),
  );
}

function valueIn(op: string, text: string): Json {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  if (op === "command") return lines.length > 1 ? lines : text;
  if (op === "in") return lines.map(readValue);
  if (op === "eq") return readValue(text);
  if (!/^[lg]te?$/.test(op)) return text;
  // 1,500 is two different numbers in two halves of the world.
  if (!/^-?\d+(\.\d+)?$/.test(text))
    throw invalid("value", "Give a number with no commas or spaces, such as 1500 or 1.5.");
  return Number(text);
}

function readCondition(form: URLSearchParams, at: number): Condition {
  const [op = "", risk] = field(form, `op${at}`).split(":");
  const text = field(form, `value${at}`);
  const isFileTool = /^@(read|edit)$/.test(field(form, "tool"));
  const isCommand = op === "command" || (field(form, "tool") === "@shell" && /^(risk|within)$/.test(op));
  const path = field(form, `path${at}`) || (isCommand ? "command" : isFileTool ? "path" : "");
  try {
    if (!risk && text === "") throw invalid("value", "Give a value, or remove the condition.");
    return parse(Condition, { path, op, value: risk ?? valueIn(op, text) });
  } catch (problem) {
    if (!(problem instanceof Problem && problem.body.errors)) throw problem;
    throw invalidFields(
      problem.body.errors.map(({ path, message }) => ({
        path: `${path.split(".")[0]}${at}`,
        message: `Condition ${at + 1}, ${path === "path" ? "argument" : path === "op" ? "test" : "value"}: ${message}`,
      })),
    );
  }
}

/** A browser turns every kind of line break into one. */
const tidy = (text = "") => text.replace(/\r\n?/g, "\n").trim();

export function readRule(form: URLSearchParams, stored?: ToolRule): ToolRule {
  const drawn = stored ? fieldsOf(stored) : {};
  const isKept = (name: string) =>
    name in drawn && (!form.has(name) || tidy(field(form, name)) === tidy(drawn[name]));

  const when: Condition[] = [];
  for (let at = 0; at < limits.ruleConditions; at++) {
    const was = stored?.when?.[at];
    const isBlank =
      !field(form, `path${at}`) && !field(form, `value${at}`) && !field(form, `op${at}`).includes(":");
    if (form.has(`remove${at}`)) continue;
    if (was && ["path", "op", "value"].every((part) => isKept(part + at))) when.push(was);
    else if (was || !isBlank) when.push({ ...was, ...readCondition(form, at) });
  }

  const exact = isKept("arguments") ? {} : readArguments(form.get("arguments") ?? "");
  const typed = {
    name: field(form, "name") || undefined,
    tool: field(form, "tool"),
    arguments: Object.keys(exact).length > 0 ? exact : undefined,
    verdict: field(form, "verdict"),
    reason: field(form, "reason") || undefined,
  };
  const edits = Object.entries(parseFields(ToolRule, typed, LABELS)).filter(([name]) => !isKept(name));
  // Only with `when`, even an empty one, does @shell stand for a group of tools.
  const hasWhen = when.length > 0 || (isKept("tool") ? stored?.when !== undefined : isToolGroup(typed.tool));
  const rule = {
    ...stored,
    ...Object.fromEntries(edits),
    when: hasWhen ? when : undefined,
    route: readRoute(form, stored?.route),
  };
  return Object.fromEntries(
    Object.entries(rule).filter(([, value]) => value !== undefined),
  ) as unknown as ToolRule;
}
