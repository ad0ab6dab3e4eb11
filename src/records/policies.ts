import { and, eq, inArray, isNull, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { ToolPolicy } from "../contract/tool-policy.ts";
import { listOf, type Records, type Write } from "./database.ts";
import { agents, settings } from "./schema/access.ts";

/** The policies of those of the agents that are not revoked. */
export async function agentPolicies(db: Records, ids: string[]): Promise<Map<string, ToolPolicy>> {
  const rows = await db
    .select({ id: agents.id, toolPolicy: agents.toolPolicy })
    .from(agents)
    .where(and(inArray(agents.id, listOf(ids)), isNull(sql`+${agents.revokedAt}`)));
  return new Map(rows.map(({ id, toolPolicy }) => [id, toolPolicy]));
}

/**
 * Replaces an agent's policy, or with null the workspace's, if it is still `from`. D1 has no transaction
 * that spans a read, so otherwise this writes a null, which the column refuses, and the whole batch fails.
 */
export function swapPolicy(db: Records, agentId: string | null, from: ToolPolicy, to: ToolPolicy): Write {
  const value = JSON.stringify(to);
  const swapped = (column: SQLiteColumn) =>
    sql`case when ${column} = ${JSON.stringify(from)} then ${value} end`;
  if (agentId !== null)
    return db
      .update(agents)
      .set({ toolPolicy: swapped(agents.toolPolicy) })
      .where(eq(agents.id, agentId));
  return db
    .insert(settings)
    .values({ area: "workspace", key: "toolPolicy", value })
    .onConflictDoUpdate({ target: [settings.area, settings.key], set: { value: swapped(settings.value) } });
}
