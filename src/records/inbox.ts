import { and, count, desc, eq, inArray, isNotNull, ne, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { AskKind } from "../contract/ask-request.ts";
import type { Actor, GuestActor } from "../rules/access.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { awaiting, readableBy, unindexed } from "./asks.ts";
import { listOf, type Records } from "./database.ts";
import { forHeadlines, listedColumns, READ_BUDGET, type Reading, withRecords } from "./large-rows.ts";
import { newestFirst } from "./paging.ts";
import { agents } from "./schema/access.ts";
import { asks, tasks } from "./schema/records.ts";

/** How many of the newest outcomes are searched for a member's own, so that the cost never grows. */
const OUTCOMES_SEARCHED = 200;
const MOST_GROUPS = 500;
const GUEST_ASKS_SHOWN = { open: 100, settled: 20 };

export interface OpenFilter {
  agentId?: string;
  sessionId?: string;
  kind?: AskKind;
  task?: string;
  /** Whether they are the reader's to decide, or routed to other people. */
  whose?: "mine" | "others";
}

const isMine = (actor: Actor): SQL => sql`(${awaiting(actor) ?? sql`true`}) is true`;

/** Always by the status index, which holds the open asks apart from the settled ones. */
function openFor(actor: Actor, { agentId, sessionId, kind, task, whose }: OpenFilter = {}): SQL | undefined {
  return and(
    eq(asks.status, "pending"),
    agentId === undefined ? undefined : eq(unindexed(asks.agentId), agentId),
    sessionId === undefined ? undefined : eq(unindexed(asks.sessionId), sessionId),
    kind === undefined ? undefined : eq(asks.kind, kind),
    task === undefined ? undefined : eq(unindexed(asks.task), task),
    whose && (whose === "mine" ? isMine(actor) : sql`not (${isMine(actor)})`),
    readableBy(actor),
  );
}

const byNeed = [asks.urgency, sql`${asks.expiresAt} nulls last`, asks.createdAt, asks.id];

export async function countOpen(db: Records, actor: Actor, filter?: OpenFilter): Promise<number> {
  return (await db.select({ open: count() }).from(asks).where(openFor(actor, filter)).get())?.open ?? 0;
}

/** The open asks that are of one kind, from one agent, on one task. */
export interface OpenGroup {
  kind: AskKind;
  agentId: string;
  agentName: string;
  task: string | null;
  open: number;
}

/** The largest groups among the open asks. */
export function openGroups(db: Records, actor: Actor, filter: OpenFilter): Promise<OpenGroup[]> {
  const { kind, agentId, task } = asks;
  const agentName = sql<string>`(select name from ${agents} where agents.id = asks.agent_id)`;
  return db
    .select({ kind, agentId, agentName, task, open: count() })
    .from(asks)
    .where(openFor(actor, filter))
    .groupBy(kind, unindexed(agentId), unindexed(task))
    .orderBy(desc(count()))
    .limit(MOST_GROUPS);
}

export interface Tally {
  /** Those that are the reader's to decide. */
  open: number;
  routedToOthers: number;
  blockedTasks: number;
  nextDeadline: number | null;
}

export async function tally(db: Records, actor: Actor): Promise<Tally> {
  const [row] = await db
    .select({
      open: sql<number>`count(*) filter (where ${isMine(actor)})`,
      routedToOthers: sql<number>`count(*) filter (where not (${isMine(actor)}))`,
      blockedTasks: db.$count(tasks, eq(tasks.status, "blocked")),
      nextDeadline: sql<number | null>`min(${asks.expiresAt}) filter (where ${isMine(actor)})`,
    })
    .from(asks)
    .where(openFor(actor));
  return row ?? { open: 0, routedToOthers: 0, blockedTasks: 0, nextDeadline: null };
}

interface Range {
  from: number;
  limit: number;
}

/** Only ids are sorted, so that no record is read in vain. */
async function rangeOf(
  db: Records,
  where: SQL | undefined,
  order: (SQL | SQLiteColumn)[],
  { from, limit }: Range,
): Promise<{ items: AskRecord[]; more: boolean }> {
  const wanted = db
    .select({ id: asks.id })
    .from(asks)
    .where(where)
    .orderBy(...order)
    .limit(limit + 1)
    .offset(from);
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(inArray(asks.id, wanted))
    .orderBy(...order);
  const items = (await withRecords(db, asks, rows.slice(0, limit), READ_BUDGET.page)).map(
    ({ record }) => record,
  );
  return { items, more: items.length < rows.length };
}

/** Blockers first, then by deadline and age. */
export function openAsks(db: Records, actor: Actor, filter: OpenFilter, range: Range) {
  return rangeOf(db, openFor(actor, filter), byNeed, range);
}

export async function recentlySettled(db: Records, actor: Actor, limit: number): Promise<AskRecord[]> {
  const newest = db
    .select({ id: asks.id })
    .from(asks)
    .where(isNotNull(asks.settledAt))
    .orderBy(desc(asks.settledAt))
    .limit(OUTCOMES_SEARCHED);
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(and(inArray(asks.id, newest), readableBy(actor)))
    .orderBy(desc(unindexed(asks.settledAt)))
    .limit(limit);
  return (await withRecords(db, asks, rows, READ_BUDGET.page)).map(({ record }) => record);
}

/** A guest's open asks and their newest settled ones, oldest first. */
export async function asksOfGuest(db: Records, guest: GuestActor): Promise<AskRecord[]> {
  const newest = (isOpen: boolean, limit: number) =>
    db
      .select({ id: asks.id })
      .from(asks)
      .where(and(readableBy(guest), (isOpen ? eq : ne)(unindexed(asks.status), "pending")))
      .orderBy(...newestFirst(asks))
      .limit(limit);
  const { open, settled } = GUEST_ASKS_SHOWN;
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(or(inArray(asks.id, newest(true, open)), inArray(asks.id, newest(false, settled))))
    // Where the asks are too large to be read at once, it is settled ones that are left out.
    .orderBy(sql`${asks.status} != 'pending'`, desc(unindexed(asks.createdAt)));
  const records = (await withRecords(db, asks, rows)).map(({ record }) => record);
  return records.sort((a, b) => a.createdAt - b.createdAt || a.id.localeCompare(b.id));
}

/** A task's asks: the open ones first, blockers leading, and then the newest. */
export function taskAsks(db: Records, actor: Actor, task: string, range: Range) {
  const order = [
    sql`iif(${asks.status} = 'pending', ${asks.urgency}, null) nulls last`,
    ...newestFirst(asks),
  ];
  return rangeOf(db, and(eq(asks.task, task), readableBy(actor, true)), order, range);
}

export async function countHiddenApprovals(db: Records, actor: Actor, task: string): Promise<number> {
  const readable = readableBy(actor, true);
  if (!readable) return 0;
  return db.$count(asks, and(eq(asks.task, task), eq(asks.kind, "approval"), sql`not (${readable})`));
}

export async function asksById(
  db: Records,
  actor: Actor,
  ids: string[],
  reading: Reading,
): Promise<AskRecord[]> {
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(and(inArray(asks.id, listOf(ids)), readableBy(actor, true)))
    .orderBy(unindexed(asks.createdAt));
  if (reading === "headlines") return forHeadlines(db, rows);
  return (await withRecords(db, asks, rows, READ_BUDGET[reading])).map(({ record }) => record);
}
