import { and, asc, eq, gt, inArray, isNull, lt, sql } from "drizzle-orm";
import { unindexed } from "./asks.ts";
import { listOf, type Records } from "./database.ts";
import { isAmongNewest } from "./newest-asks.ts";
import { olderThan } from "./paging.ts";
import { asks, sessions } from "./schema/records.ts";

/** Rows a sweep takes at a time. Each may cost a call to a session. */
export const STRIDE = 100;

const askPosition = { id: asks.id, createdAt: asks.createdAt, sessionId: asks.sessionId };

/** Pending asks, newest first: one agent's, or with null everyone's. */
export function pendingAsks(db: Records, agentId: string | null, cursor: string | undefined) {
  return db
    .select(askPosition)
    .from(asks)
    .where(
      isAmongNewest({ status: "pending", agentIds: agentId ? [agentId] : undefined, cursor, limit: STRIDE }),
    )
    .orderBy(sql`created_at desc, id desc`);
}

export function runningSessions(db: Records, agentId: string, cursor: string | undefined) {
  return db
    .select({ id: sessions.id, createdAt: sessions.createdAt, sessionId: sql<string>`${sessions.id}` })
    .from(sessions)
    .where(and(eq(sessions.agentId, agentId), isNull(sessions.endedAt), olderThan(sessions, cursor)))
    .orderBy(sql`created_at desc, id desc`)
    .limit(STRIDE);
}

/** Asks with no task that settled between the two times. */
export function asksPastRetention(db: Records, from: number, cutoff: number) {
  return db
    .select({ id: asks.id, sessionId: asks.sessionId, settledAt: asks.settledAt })
    .from(asks)
    .where(and(sql`${asks.settledAt} >= ${from}`, lt(asks.settledAt, cutoff), isNull(unindexed(asks.task))))
    .orderBy(asc(asks.settledAt))
    .limit(STRIDE);
}

export function sessionsPastRetention(db: Records, after: number, cutoff: number) {
  return db
    .select({ id: sessions.id, endedAt: sessions.endedAt })
    .from(sessions)
    .where(and(gt(sessions.endedAt, after), lt(sessions.endedAt, cutoff), isNull(sessions.task)))
    .orderBy(asc(sessions.endedAt))
    .limit(STRIDE);
}

/** How much a sweep with this cutoff would come to. */
export async function countPastRetention(db: Records, cutoff: number) {
  const [askCount, sessionCount] = await Promise.all([
    db.$count(asks, and(lt(asks.settledAt, cutoff), isNull(unindexed(asks.task)))),
    db.$count(sessions, and(lt(sessions.endedAt, cutoff), isNull(sessions.task))),
  ]);
  return { asks: askCount, sessions: sessionCount };
}

/** The cutoff spares an ask that has since been made again under the same key. */
export async function deleteAsks(db: Records, ids: string[], cutoff: number): Promise<void> {
  if (ids.length > 0)
    await db.delete(asks).where(and(inArray(asks.id, listOf(ids)), lt(unindexed(asks.settledAt), cutoff)));
}

/** The cutoff spares a session that has since been opened again under the same name. */
export async function deleteSessions(db: Records, ids: string[], cutoff: number): Promise<void> {
  if (ids.length > 0)
    await db
      .delete(sessions)
      .where(and(inArray(sessions.id, listOf(ids)), lt(unindexed(sessions.endedAt), cutoff)));
}
