// Where a session's approvals meet the tool policy and the standing approvals.
import type { Decision } from "../contract/decision.ts";
import { invalid } from "../contract/errors.ts";
import type { ToolPolicy } from "../contract/tool-policy.ts";
import type { Env } from "../env.ts";
import { findAgent } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { liveStanding } from "../records/standing-approvals.ts";
import { actOf, type Caller, notFound } from "../rules/access.ts";
import type { AskState } from "../rules/ask/state.ts";
import {
  type AgentRules,
  coverOpen,
  remember,
  requireNotDenied,
  type Standing,
} from "../rules/policy/standing.ts";
import type { SessionChange } from "./change.ts";
import { restoredAt } from "./transaction.ts";

/** Without the records nothing is covered, and so a person is asked. */
export function standingOf(env: Env, agentId: string): Promise<Standing[]> {
  return liveStanding(recordsOf(env), agentId, restoredAt(env)).catch(() => []);
}

export async function rulesOf(
  env: Env,
  agentId: string,
  workspace: ToolPolicy,
  remembering: boolean,
): Promise<AgentRules> {
  const db = recordsOf(env);
  const [agent, standing] = await Promise.all([
    findAgent(db, agentId),
    remembering ? liveStanding(db, agentId, restoredAt(env)) : [],
  ]);
  if (!agent) throw notFound("agent");
  return { agent, policies: { agent: agent.toolPolicy, workspace }, standing: standing.length };
}

/**
 * Holds a decision that has just approved a call to the policy, and makes the standing approval that it asks for.
 * That is kept in the ask's own outcome, so the two are committed, and reach the records, as one.
 */
export function saveApproval(
  change: SessionChange,
  ask: AskState,
  decision: Extract<Decision, { action: "approve" }>,
  rules: AgentRules,
  caller: Caller,
): AskState {
  const { content, settlement } = ask;
  const isReplay = ask === change.ask(ask.id);
  if (isReplay || content.kind !== "approval" || !settlement) return ask;
  requireNotDenied(content, settlement.editedArguments, rules.policies);
  if (!decision.remember) return ask;
  if (settlement.editedArguments !== undefined)
    throw invalid("remember", "An edited call cannot be remembered. Approve the edit just this once.");
  const remembered = remember(ask, decision.remember, rules, caller, change.now);
  const saved = change.save({ ...ask, settlement: { ...settlement, remembered } });
  change.session = { ...change.session, remembers: true };
  const standing = { ...remembered, by: actOf(caller).by };
  for (const open of change.openAsks()) change.save(coverOpen(open, rules.policies, standing, change.now));
  return saved;
}
