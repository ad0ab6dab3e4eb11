import { and, count, eq, getTableColumns, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import type { Agent, AgentQuery } from "../contract/access.ts";
import type { Named, Page } from "../contract/values.ts";
import type { Actor } from "../rules/access.ts";
import { iso } from "../rules/time.ts";
import { readableBy, unindexed } from "./asks.ts";
import { listOf, type Records } from "./database.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { agents } from "./schema/access.ts";
import { asks } from "./schema/records.ts";

export const agentColumns = {
  ...getTableColumns(agents),
  responders: sql<string>`(select json_group_array(member_id) from responders where agent_id = agents.id)`,
};

export function viewAgent(row: typeof agents.$inferSelect & { responders: string }): Agent {
  return {
    ...row,
    responders: JSON.parse(row.responders),
    createdAt: iso(row.createdAt),
    revokedAt: iso(row.revokedAt),
  };
}

/** A revoked agent is found too: its records remain. */
export async function findAgent(db: Records, id: string): Promise<Agent | null> {
  const row = await db.select(agentColumns).from(agents).where(eq(agents.id, id)).get();
  return row ? viewAgent(row) : null;
}

/** All agents, or those among the given ids. */
export async function pageOfAgents(
  db: Records,
  among: string[] | null,
  { cursor, limit, operatorId, include }: AgentQuery,
): Promise<Page<Agent>> {
  const rows = await db
    .select(agentColumns)
    .from(agents)
    .where(
      and(
        include ? undefined : isNull(agents.revokedAt),
        operatorId ? eq(agents.operatorId, operatorId) : undefined,
        among ? inArray(agents.id, listOf(among)) : undefined,
        olderThan(agents, cursor),
      ),
    )
    .orderBy(...newestFirst(agents))
    .limit(limit + 1);
  return paged(rows, limit, viewAgent);
}

/** The agents that a member operates, but for revoked ones. */
export function operatedBy(db: Records, operatorId: string): Promise<Named[]> {
  return db
    .select({ id: agents.id, name: agents.name })
    .from(agents)
    .where(and(eq(agents.operatorId, operatorId), isNull(agents.revokedAt)));
}

export async function revokedAmong(db: Records, ids: string[]): Promise<string[]> {
  const rows = await db
    .select({ id: agents.id })
    .from(agents)
    .where(and(inArray(agents.id, listOf(ids)), isNotNull(agents.revokedAt)));
  return rows.map(({ id }) => id);
}

/** How many open asks the actor may read, for each agent that has any. */
export async function openByAgent(db: Records, actor: Actor): Promise<Map<string, number>> {
  const rows = await db
    .select({ agentId: asks.agentId, open: count() })
    .from(asks)
    .where(and(eq(asks.status, "pending"), readableBy(actor)))
    .groupBy(unindexed(asks.agentId));
  return new Map(rows.map(({ agentId, open }) => [agentId, open]));
}
