import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { AuditEvent } from "../contract/audit.ts";
import type { Env } from "../env.ts";
import { type AskRecord, holdsUpSession, isAnswerHeld, isBlocker, statusOf } from "../rules/ask/state.ts";
import { audienceOfAsk, guestOf, membersRouteOf } from "../rules/audience.ts";
import { printJson } from "../rules/large-calls.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import type { Subscription } from "../rules/subscription.ts";
import { type TaskRecord, taskStatusOf } from "../rules/task/state.ts";
import { appendEvents, eraseCommentText, eraseToolNames, isLogged } from "./audit.ts";
import { type Records, recordsOf, rowsFor, type Write } from "./database.ts";
import { agents } from "./schema/access.ts";
import { asks, sessions, tasks } from "./schema/records.ts";
import { endSessionStanding, writeStanding } from "./standing-approvals.ts";
import { type SubscriptionRow, subscriptionOf, subscriptionsQuery } from "./subscriptions.ts";

export interface Changes {
  asks?: AskRecord[];
  session?: SessionRecord;
  task?: TaskRecord;
  events: AuditEvent[];
  /** The audit events of comments whose text is to be erased. */
  redactedComments?: string[];
  /** The agent whose standing the sender wants to know. */
  agentId?: string;
}

type Versioned = typeof asks | typeof sessions | typeof tasks;

/** An erased id may be used again, and its versions then count from 1. So the later creation wins first. */
function isOlder(table: Versioned, createdAt: SQL | number, version: SQL | number): SQL {
  return sql`(${table.createdAt}, ${table.version}) < (${createdAt}, ${version})`;
}

/** An upsert that takes these columns from the new row, if that is the newer. */
function ifNewer<Table extends Versioned>(table: Table, changing: (keyof Table & string)[]) {
  const incoming = (key: keyof Table) => sql.raw(`excluded.${(table[key] as SQLiteColumn).name}`);
  const set = Object.fromEntries(["version" as const, ...changing].map((key) => [key, incoming(key)]));
  return { target: table.id, set, setWhere: isOlder(table, incoming("createdAt"), incoming("version")) };
}

/**
 * The rows, less those that retention has erased: a batch that timed out may land after it. A missing row
 * counts as erased if the audit log has its `witness`, an event that is never logged before the row is written.
 */
function unlessErased(table: Versioned, rows: SQL, witness: string): SQL {
  return sql`select * from (${rows}) as incoming where exists (select 1 from ${table} where id = incoming.id)
    or not ${isLogged(witness, sql`incoming.id`, sql`incoming.created_at`)}`;
}

function urgencyOf(ask: AskRecord): number {
  if (isBlocker(ask) && ask.task !== null) return 0;
  if (holdsUpSession(ask)) return 1;
  return ask.content.kind === "note" ? 3 : 2;
}

function routeOf(ask: AskRecord): string | null {
  const route = membersRouteOf(audienceOfAsk(ask));
  if (!route) return null;
  const { to, except, unreachable } = route;
  const voted = (ask.votes ?? []).map(({ by }) => by.id);
  return JSON.stringify({ to, except, voted, needsAdmin: unreachable || ask.withheld || isAnswerHeld(ask) });
}

function writeAsks(db: Records, records: AskRecord[]): Write[] {
  const rows = records.map((record) => ({
    id: record.id,
    version: record.version,
    agentId: record.agent.id,
    sessionId: record.session.id,
    task: record.task,
    kind: record.content.kind,
    status: statusOf(record),
    withheld: record.withheld,
    createdAt: record.createdAt,
    expiresAt: record.expiresAt,
    settledAt: record.settlement?.at ?? null,
    urgency: urgencyOf(record),
    route: routeOf(record),
    guest: guestOf(record) ?? null,
    size: printJson(record).length,
    record,
  }));
  const update = ifNewer(asks, ["status", "withheld", "route", "guest", "settledAt", "size", "record"]);
  return rowsFor(asks, rows).map((chunk) =>
    db
      .insert(asks)
      .select(unlessErased(asks, chunk, "ask.created"))
      .onConflictDoUpdate(update),
  );
}

/** An erased ask's key may be used again, so its row goes first. If this is a repeat, the new ask's row stays. */
function deleteErasedAsks(db: Records, events: AuditEvent[]): Write[] {
  const erasures = events.flatMap(({ type, subject, at }) =>
    type === "ask.erased" ? { subject, at: Date.parse(at) } : [],
  );
  if (erasures.length === 0) return [];
  const ids = sql`(select asks.id from json_each(${JSON.stringify(erasures)}) cross join asks
    where asks.id = value ->> 'subject' and created_at < value ->> 'at')`;
  return [db.delete(asks).where(inArray(asks.id, ids))];
}

/** Setting an indexed column is billed even if its value stays, so those are set only when they differ. */
function writeSession(db: Records, record: SessionRecord): Write[] {
  const { id, version, task, createdAt } = record;
  const endedAt = record.ending?.at ?? null;
  const differs = sql`(${sessions.task}, ${sessions.createdAt}, ${sessions.endedAt})
    is not (${task}, ${createdAt}, ${endedAt})`;
  const row = { id, version, task, createdAt, agentId: record.agent.id, endedAt, record };
  return [
    db
      .update(sessions)
      .set({ version, task, createdAt, endedAt, record })
      .where(and(eq(sessions.id, id), isOlder(sessions, createdAt, version), differs)),
    ...rowsFor(sessions, [row]).map((chunk) =>
      db
        .insert(sessions)
        .select(unlessErased(sessions, chunk, "session.ended"))
        .onConflictDoUpdate(ifNewer(sessions, ["record"])),
    ),
  ];
}

function writeTask(db: Records, record: TaskRecord): Write {
  const { id, version, createdAt } = record;
  const status = taskStatusOf(record);
  const resumable = status === "open" && record.resumes.length > 0;
  return db
    .insert(tasks)
    .values({ id, version, createdAt, status, resumable, size: JSON.stringify(record).length, record })
    .onConflictDoUpdate(ifNewer(tasks, ["status", "resumable", "size", "record"]));
}

/**
 * Writes one batch, which is safe to repeat, and reads in the same transaction. So a revocation either
 * finds these rows, or is found here.
 */
export async function project(
  env: Env,
  changes: Changes,
  announce: boolean,
): Promise<{ subscriptions: Subscription[]; agentRevoked: boolean }> {
  const db = recordsOf(env);
  const [standing, ...results] = await db.batch([
    db
      .select({ revokedAt: agents.revokedAt })
      .from(agents)
      .where(eq(agents.id, changes.agentId ?? "")),
    ...deleteErasedAsks(db, changes.events),
    ...writeStanding(db, changes.asks ?? []),
    ...endSessionStanding(db, changes.events),
    ...writeAsks(db, changes.asks ?? []),
    ...(changes.session ? writeSession(db, changes.session) : []),
    ...(changes.task ? [writeTask(db, changes.task)] : []),
    ...appendEvents(db, changes.events),
    ...eraseToolNames(db, changes.events),
    ...eraseCommentText(db, changes.redactedComments ?? []),
    ...(announce ? [subscriptionsQuery(db)] : []),
  ]);
  const rows = announce ? (results.at(-1) as SubscriptionRow[]) : [];
  return { subscriptions: rows.map(subscriptionOf), agentRevoked: standing[0]?.revokedAt != null };
}
