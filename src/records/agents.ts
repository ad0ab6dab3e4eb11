import { and, eq, getTableColumns, inArray, isNull, sql } from "drizzle-orm";
import type { Agent } from "../contract/access.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import { iso } from "../rules/time.ts";
import { listOf, type Records } from "./database.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { agents } from "./schema/access.ts";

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
