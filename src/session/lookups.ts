// What a session reads from the records before a transaction, which cannot wait for anything.
import type { ToolPolicy } from "../contract/tool-policy.ts";
import type { Env } from "../env.ts";
import { findAgent } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { lookUpAddressees, membershipsOf } from "../records/groups.ts";
import { liveStanding } from "../records/standing-approvals.ts";
import { notFound } from "../rules/access.ts";
import { everyAddressee, reassignedRoute } from "../rules/ask/routing.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import type { Standing } from "../rules/policy/standing.ts";
import { SECOND } from "../rules/time.ts";
import type { Creation } from "./asking.ts";
import type { ApprovalFacts } from "./deciding.ts";
import { restoredAt, type SessionParts } from "./transaction.ts";

const JUST_REMEMBERED = 5 * SECOND;

const voterIds = ({ votes = [] }: AskRecord): string[] => votes.map(({ by }) => by.id);

/** A standing approval is looked for in the records, so they must first learn that it was made or taken back. */
export async function publishRemembered({ store, outbox }: SessionParts): Promise<boolean> {
  const isRecent = Date.now() - (store.session?.rememberedAt ?? 0) < JUST_REMEMBERED;
  return !isRecent || outbox.flushBriefly([{ to: "records" }]);
}

export function mayBeCovered({ store }: SessionParts, { policy }: Creation): boolean {
  return policy !== undefined && (policy.hasStanding || store.session?.rememberedAt !== undefined);
}

/** Without the records nothing is covered, and so a person is asked. */
export async function standingOf(parts: SessionParts, agentId: string): Promise<Standing[]> {
  if (!(await publishRemembered(parts))) return [];
  return liveStanding(recordsOf(parts.env), agentId, restoredAt(parts.env)).catch(() => []);
}

export async function approvalFacts(
  env: Env,
  ask: AskRecord,
  workspace: ToolPolicy,
  remembering: boolean,
): Promise<ApprovalFacts> {
  const db = recordsOf(env);
  const [agent, standing, memberships] = await Promise.all([
    findAgent(db, ask.agent.id),
    remembering ? liveStanding(db, ask.agent.id, restoredAt(env)) : [],
    membershipsOf(db, voterIds(ask)),
  ]);
  if (!agent) throw notFound("agent");
  const policies = { agent: agent.toolPolicy, workspace };
  return { rules: { agent, policies, standing: standing.length }, memberships };
}

export function reassignmentFacts(env: Env, ask: AskRecord, to: string[]) {
  const db = recordsOf(env);
  const route = reassignedRoute(ask, to);
  return Promise.all([
    lookUpAddressees(db, everyAddressee(route), route.except),
    membershipsOf(db, voterIds(ask)),
  ]);
}
