import { and, count, desc, eq, gte, inArray, not, or, type SQL, sql } from "drizzle-orm";
import { type Actor, agentIdsOf, isAdmin } from "../rules/access.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { activityOf } from "../rules/session/activity.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import { unindexed } from "./asks.ts";
import { listOf, type Records } from "./database.ts";
import { forHeadlines, listedColumns } from "./large-rows.ts";
import { newestFirst } from "./paging.ts";
import { asks, sessions } from "./schema/records.ts";
import { isRunning } from "./sessions.ts";

const RUNNING_READ = 1000;
/** How many of the latest endings are searched for a member's own, so that the cost never grows. */
const ENDINGS_SEARCHED = 500;
const ASKS_READ = 500;

/** `isForOneAsk`, in SQL. */
const forOneAsk = sql`(${sessions.record} ->> '$.name' glob 'ask-*'
  and length(${sessions.record} ->> '$.name') = 24
  and substr(${sessions.record} ->> '$.name', 5) not glob '*[^a-z2-7]*')`;
const heldUp = sql`(json_array_length(${sessions.record}, '$.waitingOn') > 0
  and ${sessions.record} ->> '$.onlyGuests' is null)`;
const mayNeedSomeone = sql`(${sessions.record} ->> '$.asking' = 'question'
  or ${sessions.record} ->> '$.reported.activity' = 'needs_you')`;

function visibleTo(actor: Actor): SQL | undefined {
  if (isAdmin(actor)) return undefined;
  return inArray(unindexed(sessions.agentId), listOf(agentIdsOf(actor)));
}

const running = (actor: Actor) => and(isRunning, visibleTo(actor));

async function readRunning(db: Records, where: SQL | undefined): Promise<SessionRecord[]> {
  const rows = await db
    .select({ record: sessions.record })
    .from(sessions)
    .where(where)
    .orderBy(...newestFirst(sessions))
    .limit(RUNNING_READ);
  return rows.map(({ record }) => record);
}

export function unendedRuns(db: Records, actor: Actor): Promise<SessionRecord[]> {
  return readRunning(db, and(running(actor), not(forOneAsk)));
}

export async function recentlyEndedRuns(db: Records, actor: Actor, limit: number): Promise<SessionRecord[]> {
  // Sessions with a task and those without each have their own index of endings.
  const latest = [sql`task is null`, sql`task is not null`].map((half) =>
    db
      .select({ id: sessions.id })
      .from(sessions)
      .where(and(sql`ended_at is not null`, gte(sessions.endedAt, 0), half))
      .orderBy(desc(sessions.endedAt))
      .limit(ENDINGS_SEARCHED),
  );
  const rows = await db
    .select({ record: sessions.record })
    .from(sessions)
    .where(and(or(...latest.map((ids) => inArray(sessions.id, ids))), visibleTo(actor), not(forOneAsk)))
    .orderBy(desc(unindexed(sessions.endedAt)))
    .limit(limit);
  return rows.map(({ record }) => record);
}

/** How many sessions need a person: all of them, or only those that one ask made for itself. */
export async function countWaiting(
  db: Records,
  actor: Actor,
  now: number,
  among: "all" | "single asks",
): Promise<number> {
  const wanted = and(running(actor), among === "all" ? undefined : forOneAsk);
  // Whether the others do depends on the time, so they are read and judged.
  const [certain, others] = await Promise.all([
    db.select({ total: count() }).from(sessions).where(and(wanted, heldUp)).get(),
    readRunning(db, and(wanted, not(heldUp), mayNeedSomeone)),
  ]);
  return (certain?.total ?? 0) + others.filter((other) => activityOf(other, now) === "needs_you").length;
}

/** These sessions' open asks, the most pressing first, whoever may read them. */
export async function pendingAsksOf(db: Records, sessionIds: string[]): Promise<AskRecord[]> {
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(and(eq(asks.status, "pending"), inArray(unindexed(asks.sessionId), listOf(sessionIds))))
    .orderBy(asks.urgency, asks.createdAt)
    .limit(ASKS_READ);
  return forHeadlines(db, rows);
}
