import type { ToolCall } from "../../contract/ask-request.ts";
import type { Condition, ToolPolicy, ToolRule } from "../../contract/tool-policy.ts";
import type { OftenApproved } from "../../contract/tool-statistics.ts";
import type { AskRecord } from "../ask/state.ts";
import { canonicalJson } from "../json.ts";
import { previewOf } from "./call-record.ts";
import { prefixPattern } from "./command-prefix.ts";
import type { Policies } from "./judge.ts";
import { type Coverage, coveragesOf, type Gap, labelOf } from "./offers.ts";
import { BatchJudge, refusalOf } from "./replay.ts";
import { gapIn } from "./standing.ts";
import { GUARDS } from "./starter-sets.ts";
import { commandKeys, groupOf, pathArguments, type ToolGroup } from "./tools.ts";

const LISTED = 10;
const LEAST_APPROVALS = 2;

type Suggestion = Pick<OftenApproved, "label" | "rules">;

/** A standing approval passes over secrets, risky options and settings by itself. A rule needs these before it. */
function guardsFor(group: ToolGroup): ToolPolicy {
  const guards = GUARDS.filter(({ tool }) => tool === group);
  if (guards.some(({ when }) => when?.[0]?.value === "settings")) return guards;
  const isShell = group === "@shell";
  const name = `${isShell ? "Commands that touch" : "Reading"} settings that run code`;
  const when: Condition[] = [{ path: isShell ? "command" : "path", op: "risk", value: "settings" }];
  return [...guards, { name, tool: group, when, verdict: "ask" }];
}

/** The offer as rules, where rules can say no more than it does. An exact call cannot: a rule ignores further arguments. */
function asRules(coverage: Coverage, call: ToolCall): Suggestion[] {
  const { tool } = coverage;
  const group = groupOf(tool);
  const allow = (condition: Condition): ToolRule => ({ tool, when: [condition], verdict: "allow" });
  if (coverage.offer === "command") {
    const [path = "command"] = commandKeys(call);
    return coverage.prefixes.map((prefix) => ({
      label: labelOf({ ...coverage, prefixes: [prefix] }),
      rules: [...guardsFor("@shell"), allow({ path, op: "command", value: prefixPattern(prefix) })],
    }));
  }
  const label = labelOf(coverage);
  if (coverage.offer === "folder") {
    const [first, ...others] = pathArguments(call);
    // A search can leave its folder by its pattern, and an unknown tool by an argument not yet seen.
    if (!group || !first || others.length > 0 || /grep|glob|search/i.test(tool)) return [];
    return [
      { label, rules: [...guardsFor(group), allow({ path: first[0], op: "under", value: coverage.folder })] },
    ];
  }
  // Every file on the machine is too much to suggest, and in a rule a star in the name would be a wildcard.
  const isWhole =
    coverage.offer === "tool" && !group && pathArguments(call).length === 0 && !tool.includes("*");
  return isWhole ? [{ label, rules: [{ tool, verdict: "allow" }] }] : [];
}

/** Rules that would allow the call, drawn only from what could be remembered for it. */
export const suggestionsFor = (gap: Gap): Suggestion[] =>
  coveragesOf(gap).flatMap((coverage) => asRules(coverage, gap.call));

/** What people keep approving and the policies still ask about. The approvals come newest first. */
export function oftenApproved(
  approvals: AskRecord[],
  policiesOf: (agentId: string) => Policies | undefined,
): { items: OftenApproved[]; truncated: boolean } {
  const found = new Map<string, OftenApproved>();
  const batch = new BatchJudge();
  for (const ask of approvals) {
    const { content, agent } = ask;
    const policies = policiesOf(agent.id);
    if (batch.spent) break;
    if (content.kind !== "approval" || !policies || ask.redacted || refusalOf(ask)) continue;
    const examination = batch.examine(policies, content.tool);
    if (examination.judgement.verdict !== "ask") continue;
    const gap = gapIn(ask, examination);
    const suggestions = gap ? suggestionsFor(gap) : [];
    if (suggestions.length === 0)
      suggestions.push({ label: `${content.tool.name}: ${previewOf(content.tool)}`, rules: [] });
    for (const suggestion of suggestions) {
      const key = canonicalJson([agent.id, suggestion.label, suggestion.rules.at(-1) ?? null]);
      const entry = found.get(key) ?? { agent, ...suggestion, count: 0, askId: ask.id };
      found.set(key, { ...entry, count: entry.count + 1 });
    }
  }
  const items = [...found.values()]
    .filter(({ count }) => count >= LEAST_APPROVALS)
    .sort((a, b) => b.count - a.count);
  return { items: items.slice(0, LISTED), truncated: batch.spent };
}
