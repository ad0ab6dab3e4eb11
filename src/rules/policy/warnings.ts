import type { Condition, ToolPolicy, ToolRule } from "../../contract/tool-policy.ts";
import type { Json } from "../../contract/values.ts";
import { isObject } from "../is-object.ts";
import { canonicalJson } from "../json.ts";
import { patternWords } from "./command-pattern.ts";
import { groupIn } from "./conditions.ts";
import { fits, wildcard } from "./match.ts";
import { isUnder, resolvePath } from "./paths.ts";
import { groupOf, SANDBOX_KEYS } from "./tools.ts";

/** What is probably not what the policy's author meant. Rules are numbered from 1. */
export function policyWarnings(policy: ToolPolicy): string[] {
  const rules = policy.map((rule) => ({ rule, conditions: conditionsOf(rule) }));
  let comparisons = 0;
  const shadows = (earlier: Read, later: Read) =>
    coversTool(earlier.rule, later.rule) &&
    !reachesMore(earlier.rule, later.rule) &&
    earlier.conditions.every((wide) =>
      later.conditions.some((narrow) => {
        comparisons += wide.size * narrow.size;
        return comparisons < MAX_COMPARISONS && implies(narrow, wide);
      }),
    );
  return rules.flatMap((later, index) => {
    const shadow = rules.slice(0, index).findIndex((earlier) => shadows(earlier, later));
    const faults = [
      ...(shadow < 0
        ? []
        : [`can never be reached: rule ${shadow + 1} matches all that it does, and comes first.`]),
      ...(later.rule.when ?? []).flatMap(neverHolds),
      ...Object.entries(later.rule.arguments ?? {}).flatMap(looksInexact),
    ];
    return faults.map(
      (fault) => `Rule ${index + 1}${later.rule.name ? ` (${later.rule.name})` : ""} ${fault}`,
    );
  });
}

/** Past this many, the largest policies are saved with some shadowed rules unreported. */
const MAX_COMPARISONS = 500_000;

/** A condition, with its values in the form in which they are compared. */
type Known = Condition & { values: string[]; patterns: string[][]; size: number };
type Read = { rule: ToolRule; conditions: Known[] };

function conditionsOf(rule: ToolRule): Known[] {
  const exact = Object.entries(rule.arguments ?? {}).map(
    // A dot in an argument's own name is not a step into an object.
    ([key, value]): Condition => ({ path: key.replaceAll(".", "\0"), op: "eq", value }),
  );
  return [...exact, ...(rule.when ?? [])].map((condition) => {
    const values = (condition.op === "in" ? condition.value : [condition.value]).map(canonicalJson);
    const written = condition.op === "command" ? [condition.value].flat() : [];
    const patterns = written.map((pattern) => patternWords(pattern) ?? [pattern]);
    return { ...condition, values, patterns, size: values.length + patterns.length };
  });
}

function coversTool(earlier: ToolRule, later: ToolRule): boolean {
  if (groupIn(later)) return earlier.tool === "*" || groupIn(earlier) === later.tool;
  // A star in the later name is fitted only by a star in the earlier one.
  return groupIn(earlier) ? groupOf(later.tool) === earlier.tool : fits(wildcard(earlier.tool), later.tool);
}

/** An `allow` passes over a call that leaves its sandbox, so a later rule for those is reached. */
function reachesMore(earlier: ToolRule, later: ToolRule): boolean {
  const names = (rule: ToolRule, key: string) =>
    Object.hasOwn(rule.arguments ?? {}, key) || rule.when?.some(({ path }) => path === key);
  return earlier.verdict === "allow" && SANDBOX_KEYS.some((key) => names(later, key) && !names(earlier, key));
}

function implies(narrow: Known, wide: Known): boolean {
  if (narrow.path !== wide.path) return false;
  const exact = narrow.op === "eq" ? [narrow.value] : narrow.op === "in" ? narrow.value : null;
  const texts = (op: string): Json[] => exact ?? (narrow.op === op ? [narrow.value] : [null]);
  switch (wide.op) {
    case "eq":
    case "in":
      return exact !== null && narrow.values.every((value) => wide.values.includes(value));
    case "glob":
      return texts("glob").every((text) => typeof text === "string" && fits(wildcard(wide.value), text));
    case "under":
    case "within":
      return texts(wide.op).every((text) => {
        const [folder, path] = [resolvePath(wide.value), typeof text === "string" ? resolvePath(text) : null];
        return folder !== null && path !== null && isUnder(folder, path) === "yes";
      });
    case "command": {
      const commands = exact?.map((text) => (typeof text === "string" ? patternWords(text) : null));
      if (!commands && narrow.op !== "command") return false;
      return (commands ?? narrow.patterns).every(
        (words) => words && wide.patterns.some((one) => coversWords(one, words)),
      );
    }
    case "risk":
      return narrow.op === "risk" && narrow.value === wide.value;
    default: {
      const sign = wide.op.startsWith("g") ? 1 : -1;
      const passes = (value: Json, strictly: boolean) =>
        typeof value === "number" &&
        (sign * value > sign * wide.value || (value === wide.value && (strictly || wide.op.endsWith("e"))));
      if (exact) return exact.every((value) => passes(value, false));
      return (
        /^[lg]te?$/.test(narrow.op) &&
        narrow.op[0] === wide.op[0] &&
        passes(narrow.value, !narrow.op.endsWith("e"))
      );
    }
  }
}

function coversWords(wide: string[], narrow: string[]): boolean {
  const fixed = (words: string[]) => (words.at(-1) === "*" ? words.slice(0, -1) : words);
  const [needed, given] = [fixed(wide), fixed(narrow)];
  const isOpen = needed.length < wide.length;
  if (isOpen ? given.length < needed.length : given.length !== needed.length || given.length < narrow.length)
    return false;
  return needed.every((word, at) => fits(wildcard(word), given[at] ?? ""));
}

function neverHolds(condition: Condition): string[] {
  if (condition.op === "in" && condition.value.length === 0)
    return [`can never be reached: its list for ${condition.path} is empty.`];
  if (condition.op !== "command") return [];
  return [condition.value]
    .flat()
    .filter((pattern) => patternWords(pattern) === null)
    .map(
      (pattern) =>
        `can never be reached by ${JSON.stringify(pattern)}: a line is judged piece by piece, so a pattern must be one simple command, with no pipe, list, redirection or variable.`,
    );
}

function looksInexact([key, value]: [string, Json]): string[] {
  const operator = /^\$?(eq|ne|in|lte?|gte?|min|max|glob|regex|pattern|op|[<>]=?)$/;
  const compares =
    (typeof value === "string" && /^\s*([<>]=?|!=)\s*-?[\d.]/.test(value)) ||
    (isObject(value) && Object.keys(value).some((name) => operator.test(name)));
  const isPattern = typeof value === "string" && /\*|^\^/.test(value);
  if (!compares && !isPattern) return [];
  const [looks, instead] = compares
    ? ["comparison", "lt, lte, gt or gte"]
    : ["pattern", "command, glob or under"];
  return [
    `has a value for ${key} that looks like a ${looks}, but arguments must be exactly equal. Use a condition in "when", with the op ${instead}.`,
  ];
}
