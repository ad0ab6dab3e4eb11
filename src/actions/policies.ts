// An `id` here is an agent's, or "workspace".
import { limits } from "../contract/limits.ts";
import type { Policy, PolicyChange, PolicyPreview, Trial, TrialInput } from "../contract/policy-editing.ts";
import type { ToolPolicy } from "../contract/tool-policy.ts";
import { recordsOf } from "../records/database.ts";
import { agentPolicies, swapPolicy } from "../records/policies.ts";
import { approvalsSince, loadApprovals } from "../records/tool-calls.ts";
import { requireAdmin, requireMember } from "../rules/access.ts";
import { changesTo } from "../rules/changes.ts";
import { applyChange, policyChanged, versionOf } from "../rules/policy/editing.ts";
import { judge } from "../rules/policy/judge.ts";
import { replay } from "../rules/policy/replay.ts";
import { wasAsked } from "../rules/policy/statistics.ts";
import { DAY } from "../rules/time.ts";
import { managedAgent, readAgent } from "./agents.ts";
import { administer, type Context, refreshed } from "./context.ts";
import { warningsFor } from "./policy-warnings.ts";
import { readSettings } from "./workspace.ts";

export const WORKSPACE = "workspace";

type Stored = Pick<Policy, "agent" | "rules">;

async function stored(context: Context, id: string, findAgent = readAgent): Promise<Stored> {
  if (id === WORKSPACE) return { agent: null, rules: readSettings(context).toolPolicy };
  const { name, toolPolicy } = await findAgent(context, id);
  return { agent: { id, name }, rules: toolPolicy };
}

const view = async (context: Context, { agent, rules }: Stored): Promise<Policy> => ({
  agent,
  rules,
  version: versionOf(rules),
  warnings: await warningsFor(context, rules),
});

export const readPolicy = async (context: Context, id: string): Promise<Policy> =>
  view(context, await stored(context, id));

/** A policy that the caller may change. */
export async function managedPolicy(context: Context, id: string): Promise<Policy> {
  if (id === WORKSPACE) requireAdmin(context.actor, "admin");
  return view(context, await stored(context, id, managedAgent));
}

export async function changePolicy(context: Context, id: string, change: PolicyChange): Promise<Policy> {
  const { agent, rules: from, version } = await managedPolicy(context, id);
  const toolPolicy = applyChange(from, change);
  const data = { toolPolicy, changes: changesTo({ toolPolicy: from }, { toolPolicy }) };
  const agentId = agent?.id ?? null;
  const entry = { type: agent ? "agent.changed" : "settings.changed", subject: id, agentId, data };
  try {
    await administer(context, entry, [swapPolicy(recordsOf(context.env), agentId, from, toolPolicy)]);
  } catch (error) {
    const now = await stored(await refreshed(context), id);
    throw versionOf(now.rules) === version ? error : policyChanged();
  }
  return view(context, { agent, rules: toolPolicy });
}

/** The policy as a change would leave it, and what it would have made of the last week's approvals. */
export async function previewPolicy(
  context: Context,
  id: string,
  change: PolicyChange,
): Promise<PolicyPreview> {
  (id === WORKSPACE ? requireAdmin : requireMember)(context.actor, "read");
  const { agent, rules: saved } = await stored(context, id);
  const rules = applyChange(saved, change);
  const db = recordsOf(context.env);
  const { rows, cutAt } = await approvalsSince(db, agent && [id], Date.now() - limits.replayedDays * DAY);
  // A rejection that the new rules would allow matters most, so a replay that is cut short keeps those.
  const rejectedFirst = rows
    .filter(wasAsked)
    .sort((a, b) => Number(b.status === "rejected") - Number(a.status === "rejected"));
  const { records, truncated } = await loadApprovals(db, rejectedFirst);
  const own = agent ? null : await agentPolicies(db, [...new Set(records.map((ask) => ask.agent.id))]);
  const beside = (agentId: string, edited: ToolPolicy) =>
    own
      ? { workspace: edited, agent: own.get(agentId) ?? [] }
      : { workspace: context.settings.toolPolicy, agent: edited };
  return {
    ...(await view(context, { agent, rules })),
    version: versionOf(saved),
    replay: replay({ records, truncated: truncated || cutAt !== null }, (agentId) => ({
      saved: beside(agentId, saved),
      proposed: beside(agentId, rules),
    })),
  };
}

/** How each piece of a call would be judged. Nothing is recorded. */
export async function tryCall(
  context: Context,
  id: string,
  { rules: draft, ...call }: TrialInput,
): Promise<Trial> {
  const { agent, rules: saved } = await stored(context, id);
  const rules = draft ?? saved;
  const policies = agent
    ? { agent: rules, workspace: context.settings.toolPolicy }
    : { agent: [], workspace: rules };
  const { verdict, rule, pieces } = judge(policies, call);
  return { verdict, rule, pieces };
}
