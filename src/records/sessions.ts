import { and, eq, inArray } from "drizzle-orm";
import type { SessionQuery } from "../contract/session.ts";
import type { Page } from "../contract/values.ts";
import { type Actor, isAdmin } from "../rules/access.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import { unindexed } from "./asks.ts";
import { listOf, type Records } from "./database.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { sessions } from "./schema/records.ts";

export async function pageOfSessions(
  db: Records,
  actor: Actor,
  query: SessionQuery,
): Promise<Page<SessionRecord>> {
  const agentIds = actor.type === "agent" ? [actor.id] : actor.agentIds;
  const agentId = query.agentId ?? (actor.type === "agent" ? actor.id : undefined);
  const rows = await db
    .select()
    .from(sessions)
    .where(
      and(
        agentId === undefined ? undefined : eq(sessions.agentId, agentId),
        query.task === undefined ? undefined : eq(sessions.task, query.task),
        isAdmin(actor) ? undefined : inArray(unindexed(sessions.agentId), listOf(agentIds)),
        olderThan(sessions, query.cursor),
      ),
    )
    .orderBy(...newestFirst(sessions))
    .limit(query.limit + 1);
  return paged(rows, query.limit, ({ record }) => record);
}

export async function sessionIdsOnTask(db: Records, task: string): Promise<string[]> {
  const rows = await db.select({ id: sessions.id }).from(sessions).where(eq(sessions.task, task));
  return rows.map(({ id }) => id);
}
