import { and, eq, inArray, isNull, ne, notExists, or, sql } from "drizzle-orm";
import { DEFAULT_UNDO_SECONDS, type Member, type MemberQuery } from "../contract/access.ts";
import type { Named, Page } from "../contract/values.ts";
import { iso } from "../rules/time.ts";
import { listOf, type Records } from "./database.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { members } from "./schema/access.ts";
import { destinations } from "./schema/destinations.ts";

/** In a query on `members`: the agents that the row's member operates or responds for, as a JSON array. */
export const agentIdsOfMember = sql<string>`(select json_group_array(id) from (
  select id from agents where operator_id = members.id
  union select agent_id from responders where member_id = members.id))`;

export const isPresent = isNull(members.removedAt);

export function viewMember(row: typeof members.$inferSelect): Member {
  const { id, name, role, createdAt, removedAt } = row;
  const undoSeconds = row.undoSeconds ?? DEFAULT_UNDO_SECONDS;
  return { id, name, role, undoSeconds, createdAt: iso(createdAt), removedAt: iso(removedAt) };
}

export async function findMember(db: Records, id: string): Promise<Member | null> {
  const row = await db
    .select()
    .from(members)
    .where(and(eq(members.id, id), isPresent))
    .get();
  return row ? viewMember(row) : null;
}

export async function findOwner(db: Records): Promise<Member | null> {
  const row = await db.select().from(members).where(sql`role = 'owner'`).get();
  return row ? viewMember(row) : null;
}

export async function pageOfMembers(
  db: Records,
  { cursor, limit, include }: MemberQuery,
): Promise<Page<Member>> {
  const rows = await db
    .select()
    .from(members)
    .where(and(include ? undefined : isPresent, olderThan(members, cursor)))
    .orderBy(...newestFirst(members))
    .limit(limit + 1);
  return paged(rows, limit, viewMember);
}

/** The names of those who may answer an agent. */
export async function entitledNames(db: Records, agentId: string): Promise<string[]> {
  const assigned = sql`${members.id} in (
    select operator_id from agents where id = ${agentId}
    union select member_id from responders where agent_id = ${agentId})`;
  const rows = await db
    .select({ name: members.name })
    .from(members)
    .where(and(isPresent, or(ne(members.role, "member"), assigned)))
    .orderBy(members.createdAt)
    .limit(20);
  return rows.map(({ name }) => name);
}

/** Those of the members who are present, each with the agents that they operate or respond for. */
export async function entitlementsOf(db: Records, ids: string[]) {
  const rows = await db
    .select({ id: members.id, name: members.name, role: members.role, agentIds: agentIdsOfMember })
    .from(members)
    .where(and(inArray(members.id, listOf(ids)), isPresent));
  return rows.map((row) => ({ ...row, agentIds: JSON.parse(row.agentIds) as string[] }));
}

/** The members who have no working destination on any of the channels. */
export function membersNotOn(db: Records, channels: string[]): Promise<Named[]> {
  const paired = db
    .select({ id: destinations.id })
    .from(destinations)
    .where(
      and(
        eq(destinations.memberId, members.id),
        inArray(destinations.channel, channels),
        isNull(destinations.disabledAt),
      ),
    );
  return db
    .select({ id: members.id, name: members.name })
    .from(members)
    .where(and(isPresent, notExists(paired)))
    .orderBy(members.createdAt);
}
