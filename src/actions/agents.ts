import { and, eq, inArray } from "drizzle-orm";
import { mintCredential } from "../auth/credentials.ts";
import { forgetKnownAgents } from "../auth/identity.ts";
import type { Agent, AgentChange, AgentInput, AgentQuery } from "../contract/access.ts";
import { invalid, Problem } from "../contract/errors.ts";
import type { Named, Page } from "../contract/values.ts";
import { findAgent, openByAgent, pageOfAgents, viewAgent } from "../records/agents.ts";
import { auditEvent } from "../records/audit.ts";
import { listOf, type Records, recordsOf, rowsFor, type Write } from "../records/database.ts";
import { findMember, isPresent } from "../records/members.ts";
import { agents, members, responders } from "../records/schema/access.ts";
import {
  actOf,
  isAdmin,
  isAgent,
  isEntitled,
  notFound,
  requireManager,
  requireMember,
  requireWholeWorkspace,
} from "../rules/access.ts";
import { changesTo } from "../rules/changes.ts";
import { newId } from "../rules/ids.ts";
import { workspaceOf } from "../stubs.ts";
import { administer, type Context } from "./context.ts";

export async function readAgent({ env, actor }: Context, id: string): Promise<Agent> {
  requireWholeWorkspace(actor);
  const agent = isEntitled(actor, id) || isAgent(actor, id) ? await findAgent(recordsOf(env), id) : null;
  if (!agent) throw notFound("agent");
  return agent;
}

/** An agent that is not revoked, and that the caller may change. */
export async function managedAgent(context: Context, id: string): Promise<Agent> {
  const agent = await changeable(context, id);
  if (agent.revokedAt) throw new Problem("not_found", `${agent.name} has been revoked. Create a new agent.`);
  return agent;
}

async function changeable({ env, actor }: Context, id: string): Promise<Agent> {
  requireMember(actor, "admin");
  const agent = await findAgent(recordsOf(env), id);
  if (!agent) throw notFound("agent");
  requireManager(actor, agent);
  return agent;
}

export function listAgents({ env, actor }: Context, query: AgentQuery): Promise<Page<Agent>> {
  const member = requireMember(actor, "read");
  requireWholeWorkspace(member);
  return pageOfAgents(recordsOf(env), isAdmin(member) ? null : member.agentIds, query);
}

export function countOpenByAgent({ env, actor }: Context): Promise<Map<string, number>> {
  return openByAgent(recordsOf(env), actor);
}

/** Review watches the agent's own people too, so they cannot switch it. */
function requireMayReview({ actor }: Context, from: Agent["review"], to: Agent["review"] | undefined): void {
  if (to !== undefined && to !== from && !isAdmin(actor))
    throw new Problem("forbidden", "Only an admin may change an agent's review.");
}

/** Agents of one operator may be each other's parents, so a member cannot push one on a colleague. */
async function requireMayTransfer(
  { env, actor }: Context,
  from: string,
  to: string | undefined,
): Promise<void> {
  if (to === undefined || to === from) return;
  if (!isAdmin(actor)) throw new Problem("forbidden", "Only an admin may hand an agent to another operator.");
  if (!(await findMember(recordsOf(env), to))) throw noSuchMember("operatorId");
}

export const noSuchMember = (path: string): Problem =>
  invalid(path, "This is no member, or they have been removed. Choose another.");

async function setResponders(db: Records, agentId: string, memberIds: string[]): Promise<Write[]> {
  const found = await db
    .select({ id: members.id })
    .from(members)
    .where(and(inArray(members.id, listOf(memberIds)), isPresent));
  const known = new Set(found.map(({ id }) => id));
  const unknown = memberIds.findIndex((id) => !known.has(id));
  if (unknown >= 0) throw noSuchMember(`responders.${unknown}`);
  const rows = found.map(({ id }) => ({ agentId, memberId: id }));
  return [
    db.delete(responders).where(eq(responders.agentId, agentId)),
    ...rowsFor(responders, rows).map((chunk) => db.insert(responders).select(chunk)),
  ];
}

export async function createAgent(
  context: Context,
  input: AgentInput,
): Promise<{ agent: Agent; key: string }> {
  const operator = requireMember(context.actor, "admin");
  requireMayReview(context, "none", input.review);
  const db = recordsOf(context.env);
  const { responders: memberIds = [], ...settings } = input;
  const defaults = {
    mayAnswerChildren: false,
    review: "none" as const,
    questionsEnabled: true,
    defaultExpiresIn: null,
    toolPolicy: [],
    groups: [],
  };
  const row = {
    id: newId("agt"),
    ...defaults,
    ...settings,
    operatorId: operator.id,
    createdAt: Date.now(),
    revokedAt: null,
  };
  const key = mintCredential(db, { kind: "key", ownerId: row.id, label: "First key" });
  await administer(context, { type: "agent.created", subject: row.id, agentId: row.id, data: input }, [
    db.insert(agents).values(row),
    ...(memberIds.length > 0 ? await setResponders(db, row.id, memberIds) : []),
    ...key.writes,
  ]);
  return {
    agent: viewAgent({ ...row, responders: JSON.stringify([...new Set(memberIds)]) }),
    key: key.secret,
  };
}

export async function changeAgent(context: Context, id: string, change: AgentChange): Promise<Agent> {
  const agent = await managedAgent(context, id);
  requireMayReview(context, agent.review, change.review);
  await requireMayTransfer(context, agent.operatorId, change.operatorId);
  const db = recordsOf(context.env);
  const { responders: memberIds, ...settings } = change;
  const data = { ...change, changes: changesTo(agent, change) };
  await administer(context, { type: "agent.changed", subject: id, agentId: id, data }, [
    ...(Object.keys(settings).length > 0 ? [db.update(agents).set(settings).where(eq(agents.id, id))] : []),
    ...(memberIds ? await setResponders(db, id, memberIds) : []),
  ]);
  return readAgent(context, id);
}

/** Its keys stop working, its pending asks close, and its sessions end. */
export async function revokeAgent(context: Context, id: string): Promise<Agent> {
  const agent = await changeable(context, id);
  return { ...agent, revokedAt: agent.revokedAt ?? (await commitRevocation(context, agent)) };
}

/** Returns when it happened. The caller must already have been found entitled to revoke it. */
export async function commitRevocation(context: Context, { id, name }: Named): Promise<string> {
  const event = auditEvent(actOf(context), {
    type: "agent.revoked",
    subject: id,
    agentId: id,
    data: { name },
  });
  await workspaceOf(context.env).revoke({ job: "revoke", event });
  forgetKnownAgents();
  return event.at;
}
