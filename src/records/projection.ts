import { and, eq, inArray, lt, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { AuditEvent } from "../contract/audit.ts";
import type { Env } from "../env.ts";
import { type AskRecord, holdsUpSession, isAnswerHeld, isBlocker, statusOf } from "../rules/ask/state.ts";
import { audienceOfAsk, guestOf, membersRouteOf } from "../rules/audience.ts";
import { printJson } from "../rules/large-calls.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import type { Subscription } from "../rules/subscription.ts";
import { type TaskRecord, taskStatusOf } from "../rules/task/state.ts";
import { appendEvents, eraseCommentText, eraseToolNames } from "./audit.ts";
import { listOf, type Records, recordsOf, rowsFor, type Write } from "./database.ts";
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

/** An upsert that takes these columns from the new row, if its version is the higher. */
function ifNewer<Table extends { id: SQLiteColumn; version: SQLiteColumn }>(
  table: Table,
  changing: (keyof Table & string)[],
) {
  const incoming = (key: keyof Table) => sql.raw(`excluded.${(table[key] as SQLiteColumn).name}`);
  const set = Object.fromEntries(["version" as const, ...changing].map((key) => [key, incoming(key)]));
  return { target: table.id, set, setWhere: sql`${incoming("version")} > ${table.version}` };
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
  return rowsFor(asks, rows).map((chunk) => db.insert(asks).select(chunk).onConflictDoUpdate(update));
}

/** An erased ask's key may be used again. Its row goes first, or its higher version would keep the new ask out. */
function deleteErasedAsks(db: Records, events: AuditEvent[]): Write[] {
  const ids = events.flatMap(({ type, subject }) => (type === "ask.erased" ? subject : []));
  return ids.length > 0 ? [db.delete(asks).where(inArray(asks.id, listOf(ids)))] : [];
}

function erasedApprovalIds(events: AuditEvent[]): string[] {
  const erasures = events.filter(({ type }) => type === "ask.redacted" || type === "ask.erased");
  return erasures.flatMap(({ subject, data }) => (data.kind === "approval" ? subject : []));
}

/** Setting an indexed column is billed even if its value stays, so those are set only when they differ. */
function writeSession(db: Records, record: SessionRecord): Write[] {
  const { id, version, task, createdAt } = record;
  const endedAt = record.ending?.at ?? null;
  const differs = sql`(${sessions.task}, ${sessions.endedAt}) is not (${task}, ${endedAt})`;
  return [
    db
      .update(sessions)
      .set({ version, task, endedAt, record })
      .where(and(eq(sessions.id, id), lt(sessions.version, version), differs)),
    db
      .insert(sessions)
      .values({ id, version, task, createdAt, agentId: record.agent.id, endedAt, record })
      .onConflictDoUpdate(ifNewer(sessions, ["record"])),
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
    ...eraseToolNames(db, erasedApprovalIds(changes.events)),
    ...eraseCommentText(db, changes.redactedComments ?? []),
    ...(announce ? [subscriptionsQuery(db)] : []),
  ]);
  const rows = announce ? (results.at(-1) as SubscriptionRow[]) : [];
  return { subscriptions: rows.map(subscriptionOf), agentRevoked: standing[0]?.revokedAt != null };
}
