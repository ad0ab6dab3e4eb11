import { and, count, eq, getTableColumns, inArray, isNull, sql } from "drizzle-orm";
import type { Agent } from "../contract/access.ts";
import type { Page, PageQuery } from "../contract/values.ts";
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

/** The agents that are not revoked: all of them, or those among the given ids. */
export async function pageOfAgents(
  db: Records,
  among: string[] | null,
  { cursor, limit }: PageQuery,
): Promise<Page<Agent>> {
  const rows = await db
    .select(agentColumns)
    .from(agents)
    .where(
      and(
        isNull(agents.revokedAt),
        among ? inArray(agents.id, listOf(among)) : undefined,
        olderThan(agents, cursor),
      ),
    )
    .orderBy(...newestFirst(agents))
    .limit(limit + 1);
  return paged(rows, limit, viewAgent);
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
