import { and, eq, isNull, ne, or, sql } from "drizzle-orm";
import type { Member } from "../contract/access.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import { iso } from "../rules/time.ts";
import type { Records } from "./database.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { members } from "./schema/access.ts";

/** In a query on `members`: the agents that the row's member operates or responds for, as a JSON array. */
export const agentIdsOfMember = sql<string>`(select json_group_array(id) from (
  select id from agents where operator_id = members.id
  union select agent_id from responders where member_id = members.id))`;

export const isPresent = isNull(members.removedAt);

export function viewMember({
  id,
  name,
  role,
  createdAt,
}: Omit<typeof members.$inferSelect, "removedAt">): Member {
  return { id, name, role, createdAt: iso(createdAt) };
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

export async function pageOfMembers(db: Records, { cursor, limit }: PageQuery): Promise<Page<Member>> {
  const rows = await db
    .select()
    .from(members)
    .where(and(isPresent, olderThan(members, cursor)))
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
