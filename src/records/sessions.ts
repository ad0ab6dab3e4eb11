import { and, eq, inArray, isNotNull, sql } from "drizzle-orm";
import type { SessionQuery } from "../contract/session.ts";
import type { Page } from "../contract/values.ts";
import { type Actor, agentIdsOf, isAdmin } from "../rules/access.ts";
import { activityOf } from "../rules/session/activity.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import { unindexed } from "./asks.ts";
import { listOf, type Records } from "./database.ts";
import { cursorAt, newestFirst, olderThan, paged } from "./paging.ts";
import { sessions } from "./schema/records.ts";

const RUNNING_SEARCHED = 1000;

/** A range of the index that holds only the running sessions. */
export const isRunning = sql`ended_at is null and ${sessions.createdAt} >= 0`;

export async function pageOfSessions(
  db: Records,
  actor: Actor,
  query: SessionQuery,
  now: number,
): Promise<Page<SessionRecord>> {
  const agentIds = agentIdsOf(actor);
  const agentId = query.agentId ?? (actor.type === "agent" ? actor.id : undefined);
  const { activity } = query;
  // Any other activity depends on the time, so it is found by reading through the running sessions.
  const running = activity !== undefined && activity !== "ended";
  const searched = running ? RUNNING_SEARCHED : query.limit;
  const rows = await db
    .select()
    .from(sessions)
    .where(
      and(
        agentId === undefined ? undefined : eq(sessions.agentId, agentId),
        query.task === undefined ? undefined : eq(sessions.task, query.task),
        activity && (running ? isRunning : isNotNull(unindexed(sessions.endedAt))),
        isAdmin(actor) ? undefined : inArray(unindexed(sessions.agentId), listOf(agentIds)),
        olderThan(sessions, query.cursor),
      ),
    )
    .orderBy(...newestFirst(sessions))
    .limit(searched + 1);
  const last = rows[searched] && rows[searched - 1];
  const found = rows
    .slice(0, searched)
    .filter(({ record }) => !activity || activityOf(record, now) === activity);
  const page = paged(found, query.limit, ({ record }) => record);
  return { ...page, next: page.next ?? (last ? cursorAt(last) : null) };
}

export async function sessionIdsOnTask(db: Records, task: string): Promise<string[]> {
  const rows = await db.select({ id: sessions.id }).from(sessions).where(eq(sessions.task, task));
  return rows.map(({ id }) => id);
}
