import { invalid, Problem } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import type { PolicyChange } from "../../contract/policy-editing.ts";
import { type ToolPolicy, ToolRule } from "../../contract/tool-policy.ts";
import { fingerprint } from "../ids.ts";
import { canonicalJson } from "../json.ts";
import { readPolicyDocument } from "./document.ts";
import { STARTER_SETS, type StarterSet, withStarterSets } from "./starter-sets.ts";

export const versionOf = (rules: ToolPolicy): string => fingerprint(canonicalJson(rules), 12);

export const policyChanged = (): Problem =>
  new Problem(
    "policy_changed",
    "Someone has changed the policy since it was read. Read it again, and redo your change.",
  );

/** A name for each rule that holds while other rules come, go and move, and lapses when the rule itself changes. */
export function ruleIds(rules: ToolPolicy): string[] {
  const prints = rules.map((rule) => versionOf([rule]));
  return prints.map((print, at) => `${print}-${prints.slice(0, at).filter((one) => one === print).length}`);
}

/** Those of `rules` that `policy` does not have. */
export function missingFrom(policy: ToolPolicy, rules: ToolPolicy): ToolPolicy {
  const present = new Set(policy.map(canonicalJson));
  return rules.filter((rule) => !present.has(canonicalJson(rule)));
}

export function applyChange(saved: ToolPolicy, change: PolicyChange): ToolPolicy {
  const { rules = saved, add = [], starterSets = [], folder, version } = change;
  if (version !== undefined && version !== versionOf(saved)) throw policyChanged();
  if (folder !== undefined && starterSets.length === 0)
    throw invalid("folder", "A folder confines starter sets. Choose at least one.");
  const changed = withStarterSets([...rules, ...missingFrom(rules, add)], starterSets, folder);
  if (changed.length > limits.toolRules)
    throw invalid(
      "rules",
      `That makes ${changed.length} rules, and the limit is ${limits.toolRules}. Remove some.`,
    );
  if (JSON.stringify(changed).length > limits.contextBytes)
    throw invalid("rules", "That makes the policy too large: the limit is 64 KiB. Remove some rules.");
  // A field that this version does not know is kept, and so must not fail the check.
  const isKnown = ([name]: [string, unknown]) => Object.hasOwn(ToolRule.shape, name);
  readPolicyDocument(changed.map((rule) => Object.fromEntries(Object.entries(rule).filter(isKnown))));
  return changed;
}

/** By its rule's name, so a set that was confined to a folder, or edited since, counts too. */
export const hasStarterSet = (rules: ToolPolicy, set: StarterSet): boolean =>
  rules.some(({ name }) => name === STARTER_SETS[set].title);
