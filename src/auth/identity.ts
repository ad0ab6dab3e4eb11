import { and, eq, isNull, sql } from "drizzle-orm";
import type { Agent, Credential, Scope } from "../contract/access.ts";
import type { Settings } from "../contract/workspace.ts";
import type { Env } from "../env.ts";
import { agentColumns, viewAgent } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { groupsOfMember } from "../records/groups.ts";
import { agentIdsOfMember, isPresent } from "../records/members.ts";
import { agents, credentials, members } from "../records/schema/access.ts";
import { settingsColumn, settingsFrom } from "../records/settings.ts";
import { hasStandingColumn } from "../records/standing-approvals.ts";
import type { Actor } from "../rules/access.ts";
import { SECOND } from "../rules/time.ts";
import { recordUse } from "./credentials.ts";
import { GUEST_TOKEN_PREFIX, type GuestGrant, openGuestToken } from "./guest-tokens.ts";
import { hashOf, kindOfSecret } from "./secrets.ts";

/** Who is calling, with all that a rule may need to know of the workspace, from one query. */
export interface Identity {
  actor: Actor;
  /** The caller's own record, if it is an agent. */
  agent: Agent | null;
  /** The agent may have a standing approval for all of its sessions. Without one, no call looks for any. */
  hasStanding?: boolean;
  /** A member's own time to undo a decision on the pages, if they have chosen one. A guest has none. */
  undoSeconds?: number | null;
  /** What a guest's token says. */
  guest?: GuestGrant;
  settings: Settings;
  reviewedAgentIds: string[];
  /** Null for a guest, and for a member who is known some other way, as by a paired chat. */
  credential: { id: string; kind: Credential["kind"]; hash: string } | null;
}

/** An agent's key is looked up this often at most. A member is looked up on every request. */
const AGENT_TRUSTED_FOR = 5 * SECOND;
const knownAgents = new Map<string, { identity: Identity; until: number }>();

/** Makes a change take effect at once in this isolate. The others follow within seconds. */
export function forgetKnownAgents(): void {
  knownAgents.clear();
}

const workspaceColumns = {
  settings: settingsColumn,
  reviewed: sql<string>`(select json_group_array(id) from agents where review in ('answers', 'both'))`,
};

const memberColumns = {
  id: members.id,
  name: members.name,
  role: members.role,
  undoSeconds: members.undoSeconds,
  agentIds: agentIdsOfMember,
  groups: groupsOfMember,
  ...workspaceColumns,
};

function prepare(env: Env) {
  const db = recordsOf(env);
  const byHash = eq(credentials.hash, sql.placeholder("hash"));
  const { id: credentialId, scope, sessionId, expiresAt, lastUsedAt } = credentials;
  return {
    agent: db
      .select({
        agent: agentColumns,
        hasStanding: hasStandingColumn,
        credentialId,
        lastUsedAt,
        ...workspaceColumns,
      })
      .from(credentials)
      .innerJoin(agents, eq(agents.id, credentials.ownerId))
      .where(and(byHash, isNull(agents.revokedAt)))
      .prepare(),
    guestKey: db
      .select({ credentialId, lastUsedAt })
      .from(credentials)
      .innerJoin(agents, eq(agents.id, credentials.ownerId))
      .where(and(byHash, isNull(agents.revokedAt)))
      .prepare(),
    guest: db
      .select({ agentId: agents.id, ...workspaceColumns })
      .from(credentials)
      .innerJoin(agents, eq(agents.id, credentials.ownerId))
      .where(and(eq(credentialId, sql.placeholder("keyId")), isNull(agents.revokedAt)))
      .prepare(),
    member: db
      .select({ ...memberColumns, credentialId, scope, sessionId, expiresAt, lastUsedAt })
      .from(credentials)
      .innerJoin(members, eq(members.id, credentials.ownerId))
      .where(and(byHash, isPresent))
      .prepare(),
  };
}

/** Building a query costs about as much as running it, and these run on every request. */
const prepared = new WeakMap<D1Database, ReturnType<typeof prepare>>();

function queries(env: Env): ReturnType<typeof prepare> {
  const ready = prepared.get(env.DB) ?? prepare(env);
  prepared.set(env.DB, ready);
  return ready;
}

function workspaceOf(row: { settings: string; reviewed: string }) {
  return { settings: settingsFrom(row.settings), reviewedAgentIds: JSON.parse(row.reviewed) as string[] };
}

type MemberRow = Pick<typeof members.$inferSelect, "id" | "name" | "role" | "undoSeconds"> & {
  agentIds: string;
  groups: string;
  settings: string;
  reviewed: string;
};

function memberIdentity(
  row: MemberRow,
  scope: Scope,
  credential: Identity["credential"],
  onlySession: string | null,
): Identity {
  const { id, name, role } = row;
  const actor = {
    type: "member" as const,
    id,
    name,
    role,
    scope,
    agentIds: JSON.parse(row.agentIds),
    groups: JSON.parse(row.groups),
  };
  return {
    actor: onlySession ? { ...actor, onlySession } : actor,
    agent: null,
    undoSeconds: row.undoSeconds,
    credential,
    ...workspaceOf(row),
  };
}

async function lookUpAgent(env: Env, hash: string): Promise<Identity | null> {
  const until = Date.now() + AGENT_TRUSTED_FOR;
  const row = await queries(env).agent.get({ hash });
  if (!row) {
    knownAgents.delete(hash);
    return null;
  }
  const agent = viewAgent(row.agent);
  const actor = { type: "agent" as const, id: agent.id, name: agent.name };
  const identity = {
    actor,
    agent,
    hasStanding: row.hasStanding === 1,
    credential: { id: row.credentialId, kind: "key" as const, hash },
    ...workspaceOf(row),
  };
  knownAgents.set(hash, { identity, until });
  await recordUse(recordsOf(env), row.credentialId, row.lastUsedAt);
  return identity;
}

/** Reads a credential's holder from D1, never from memory. */
export async function lookUp(env: Env, kind: Credential["kind"], hash: string): Promise<Identity | null> {
  if (kind === "key") return lookUpAgent(env, hash);
  const row = await queries(env).member.get({ hash });
  if (!row || (row.expiresAt !== null && row.expiresAt <= Date.now())) return null;
  await recordUse(recordsOf(env), row.credentialId, row.lastUsedAt);
  return memberIdentity(row, row.scope ?? "read", { id: row.credentialId, kind, hash }, row.sessionId);
}

/** The holder of a secret of one of the kinds that this door takes, or null. */
export async function identify(
  env: Env,
  secret: string,
  kinds: readonly Credential["kind"][],
): Promise<Identity | null> {
  const kind = kindOfSecret(secret, kinds);
  return kind ? recall(env, kind, hashOf(secret)) : null;
}

/** A credential's holder: from memory for an agent that was looked up a moment ago, and otherwise from D1. */
export async function recall(env: Env, kind: Credential["kind"], hash: string): Promise<Identity | null> {
  const known = knownAgents.get(hash);
  return known && Date.now() < known.until ? known.identity : lookUp(env, kind, hash);
}

/** The id of the guest key that this secret is, or null. */
export async function identifyGuestKey(env: Env, secret: string): Promise<string | null> {
  const row = kindOfSecret(secret, ["guest"]) && (await queries(env).guestKey.get({ hash: hashOf(secret) }));
  if (!row) return null;
  await recordUse(recordsOf(env), row.credentialId, row.lastUsedAt);
  return row.credentialId;
}

/** Null once the token has expired, or its key or its agent has been revoked. */
export async function lookUpGuest(env: Env, guest: GuestGrant): Promise<Identity | null> {
  const { id, name, keyId, expiresAt } = guest;
  const row = Date.now() < expiresAt && (await queries(env).guest.get({ keyId }));
  if (!row) return null;
  const actor = { type: "guest" as const, id, name, agentId: row.agentId };
  return { actor, agent: null, credential: null, undoSeconds: 0, guest, ...workspaceOf(row) };
}

export async function identifyGuest(env: Env, secret: string): Promise<Identity | null> {
  const grant = secret.startsWith(GUEST_TOKEN_PREFIX) ? await openGuestToken(env, secret) : null;
  return grant && lookUpGuest(env, grant);
}

/** A member whom a door has recognised by its own means. Null if they have been removed. */
export async function identifyMember(env: Env, memberId: string, scope: Scope): Promise<Identity | null> {
  const row = await recordsOf(env)
    .select(memberColumns)
    .from(members)
    .where(and(eq(members.id, memberId), isPresent))
    .get();
  return row ? memberIdentity(row, scope, null, null) : null;
}
