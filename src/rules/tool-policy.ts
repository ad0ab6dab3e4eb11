import type { ToolCall } from "../contract/ask-request.ts";
import type { ToolClassification, ToolPolicy } from "../contract/tool-policy.ts";
import type { Json } from "../contract/values.ts";
import { canonicalJson } from "./json.ts";

/** The first rule that matches decides. With no match, a person is asked. */
export function classifyTool(policy: ToolPolicy, call: ToolCall): ToolClassification {
  const argument = canonicalArguments(call.arguments);
  const rule = policy.find(
    ({ tool, arguments: required = {} }) =>
      matchesPattern(tool, call.name) &&
      Object.entries(required).every(([key, value]) => argument(key) === canonicalJson(value)),
  );
  return rule ? { verdict: rule.verdict, rule } : { verdict: "ask", rule: null };
}

/** Serialises each argument at most once, however many rules look at it. */
function canonicalArguments(given: Json): (key: string) => string | undefined {
  const named = typeof given === "object" && given !== null && !Array.isArray(given) ? given : {};
  const known = new Map<string, string>();
  return (key) => {
    if (!known.has(key) && Object.hasOwn(named, key)) known.set(key, canonicalJson(named[key]));
    return known.get(key);
  };
}

/** `*` stands for any run of characters. The earliest place for each piece is the best, so none is retried. */
function matchesPattern(pattern: string, name: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let from = first.length;
  for (const piece of pieces) {
    const at = name.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return name.length - last.length >= from && name.endsWith(last);
}
