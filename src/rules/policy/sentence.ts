import type { Route } from "../../contract/route.ts";
import type { Condition, Risk, ToolRule } from "../../contract/tool-policy.ts";
import type { Json } from "../../contract/values.ts";
import { groupIn } from "./conditions.ts";

const VERDICTS = { allow: "Allow", ask: "Ask about", deny: "Deny" };
const GROUPS = { "@shell": "a shell call", "@read": "reading files", "@edit": "editing files" };
const COMPARISONS = { lt: "less than", lte: "at most", gt: "more than", gte: "at least" };
const RISKS: Record<Risk, string> = {
  secrets: "touches secrets, such as .env or a private key",
  options: "has an option that writes files, runs other programs or discards work",
  settings: "touches settings that run code, such as Git's hooks or an agent's own",
};
const SPANS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;
const SHOWN = 4;

const quote = (value: Json) => (typeof value === "string" ? `“${value}”` : JSON.stringify(value));

/** Such as "a, b or c". A long list gives its first few, and a count of the rest. */
export function listInWords(items: string[], last: "and" | "or", shown = SHOWN): string {
  const all = items.length > shown + 1 ? [...items.slice(0, shown), `${items.length - shown} more`] : items;
  return all.length < 2 ? (all[0] ?? "nothing") : `${all.slice(0, -1).join(", ")} ${last} ${all.at(-1)}`;
}

function predicate(condition: Condition): string {
  switch (condition.op) {
    case "eq":
      return `is ${quote(condition.value)}`;
    case "in":
      return `is ${listInWords(condition.value.map(quote), "or")}`;
    case "glob":
      return `matches ${quote(condition.value)}`;
    case "under":
      return `is under ${condition.value}`;
    case "within":
      return `stays within ${condition.value}`;
    case "command":
      return `runs ${listInWords([condition.value].flat().map(quote), "or")}`;
    case "risk":
      return RISKS[condition.value];
    default:
      return `is ${COMPARISONS[condition.op]} ${condition.value}`;
  }
}

function describeMatch(rule: ToolRule): string {
  const group = groupIn(rule);
  const named = rule.tool.includes("*") ? `any tool named ${quote(rule.tool)}` : rule.tool;
  const tool = group ? GROUPS[group] : rule.tool === "*" ? "any tool" : named;
  const conditions = [
    ...Object.entries(rule.arguments ?? {}).map(([key, value]) => `${key} is exactly ${quote(value)}`),
    ...(rule.when ?? []).map((condition) => `${condition.path} ${predicate(condition)}`),
  ];
  return `${VERDICTS[rule.verdict]} ${tool}${conditions.length > 0 ? ` when ${conditions.join(" and ")}` : ""}.`;
}

function spanInWords(seconds: number): string {
  const [unit, size] = SPANS.find(([, size]) => seconds % size === 0) ?? ["second", 1];
  return `${seconds / size} ${unit}${seconds === size ? "" : "s"}`;
}

/** Such as: finance, except Rita; 2 must approve; leads added after 15 minutes. `names` are by addressee. */
export function describeRoute(
  { to, except = [], quorum = 1, escalate = [] }: Route,
  names: Record<string, string>,
): string {
  const named = (addressees: string[]) =>
    listInWords(
      addressees.map((one) => names[one.toLowerCase()] ?? one.replace(/^group:/i, "")),
      "and",
      addressees.length,
    );
  return [
    named(to) + (except.length > 0 ? `, except ${named(except)}` : ""),
    ...(quorum > 1 ? [`${quorum} must approve`] : []),
    ...escalate.map((step) => `${named(step.to)} added after ${spanInWords(step.after)}`),
  ].join("; ");
}

/** A rule as plain text, such as: Allow Bash when command runs “git *”. */
export function describeRule(rule: ToolRule, names: Record<string, string> = {}): string {
  return describeMatch(rule) + (rule.route ? ` Route it to ${describeRoute(rule.route, names)}.` : "");
}

/** A rule's name, or else its sentence without the route. */
export const ruleTitle = (rule: ToolRule): string => rule.name ?? describeMatch(rule);
