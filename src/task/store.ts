import { and, asc, desc, eq, gt, inArray, isNotNull, lt, sql } from "drizzle-orm";
import { listOf } from "../records/database.ts";
import { type AskRecord, isPending } from "../rules/ask/state.ts";
import type { Audience } from "../rules/audience.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import type { Run } from "../rules/task/comments.ts";
import type { StoredTaskEvent } from "../rules/task/events.ts";
import type { TaskRecord } from "../rules/task/state.ts";
import type { ObjectDatabase } from "../storage/database.ts";
import { steeredAsk, withoutMessageText } from "../storage/events.ts";
import { asks, claims, events, runs, task } from "./schema.ts";

/** Rows are read this many at a time, so that a brief can stop early and memory stays bounded. */
const STRIDE = 20;

export type Claim = typeof claims.$inferSelect;

/** A task's rows. Its own row is read once and then kept in memory. Write only inside a transaction. */
export class TaskStore {
  task: TaskRecord | null;
  private readonly database: ObjectDatabase;

  constructor(database: ObjectDatabase) {
    this.database = database;
    this.task = database.exists
      ? (this.db.select().from(task).where(eq(task.id, 1)).get()?.state ?? null)
      : null;
  }

  private get db() {
    return this.database.db;
  }

  saveTask(state: TaskRecord): void {
    this.db
      .insert(task)
      .values({ id: 1, state })
      .onConflictDoUpdate({ target: task.id, set: { state } })
      .run();
  }

  ask(id: string): AskRecord | undefined {
    return this.db.select({ record: asks.record }).from(asks).where(eq(asks.id, id)).get()?.record;
  }

  saveAsk(record: AskRecord): void {
    const set = { pending: isPending(record), record };
    this.db
      .insert(asks)
      .values({ id: record.id, agentId: record.agent.id, ...set })
      .onConflictDoUpdate({ target: asks.id, set })
      .run();
  }

  pendingAsks(): (Audience & { id: string })[] {
    const withheld = sql<number>`${asks.record} ->> '$.withheld'`;
    const rows = this.db
      .select({ id: asks.id, agentId: asks.agentId, withheld })
      .from(asks)
      .where(sql`pending = 1`)
      .all();
    return rows.map(({ withheld, ...ask }) => (withheld ? { ...ask, readers: "admins" } : ask));
  }

  /** Those that could still run. Read only on a change of status, which is cheaper than keeping an index. */
  unclaimedApprovals(): { id: string; agentId: string }[] {
    const { id, agentId, record } = asks;
    const unclaimed = sql`${record} ->> '$.content.kind' = 'approval' and (pending = 1 or (
      ${record} ->> '$.settlement.status' = 'approved'
      and ${record} ->> '$.delivery' != 'consumed' and ${record} ->> '$.revokedAt' is null))`;
    return this.db.select({ id, agentId }).from(asks).where(unclaimed).all();
  }

  *asks(order: "oldest" | "newest"): Iterable<AskRecord> {
    const [beyond, sorted, start] = order === "oldest" ? [gt, asc, 0] : [lt, desc, Number.MAX_SAFE_INTEGER];
    for (let position: number | undefined = start; position !== undefined; ) {
      const rows: { position: number; record: AskRecord }[] = this.db
        .select({ position: asks.position, record: asks.record })
        .from(asks)
        .where(beyond(asks.position, position))
        .orderBy(sorted(asks.position))
        .limit(STRIDE)
        .all();
      for (const { record } of rows) yield record;
      position = rows[STRIDE - 1]?.position;
    }
  }

  /** Newest first. */
  *messagesAndComments(): Iterable<StoredTaskEvent> {
    for (let seq: number | undefined = Number.MAX_SAFE_INTEGER; seq !== undefined; ) {
      const rows: { event: StoredTaskEvent }[] = this.db
        .select({ event: events.event })
        .from(events)
        .where(and(isNotNull(events.key), lt(events.seq, seq)))
        .orderBy(desc(events.seq))
        .limit(STRIDE)
        .all();
      for (const { event } of rows) yield event;
      seq = rows[STRIDE - 1]?.event.seq;
    }
  }

  runs(): Run[] {
    return this.db
      .select({ sessionId: runs.sessionId, agent: { id: runs.agentId, name: runs.agentName } })
      .from(runs)
      .all();
  }

  trackRun({ id, agent, ending }: SessionRecord): void {
    if (ending) this.db.delete(runs).where(eq(runs.sessionId, id)).run();
    else
      this.db
        .insert(runs)
        .values({ sessionId: id, agentId: agent.id, agentName: agent.name })
        .onConflictDoNothing()
        .run();
  }

  /** The session's version when it was last reported to start or end. It outlives the row in `runs`. */
  runVersion(sessionId: string): number {
    return this.db.$client.kv.get<number>(`run:${sessionId}`) ?? 0;
  }

  saveRunVersion({ id, version }: SessionRecord): void {
    this.db.$client.kv.put(`run:${id}`, version);
  }

  claim(sessionId: string): Claim | undefined {
    return this.db.select().from(claims).where(eq(claims.sessionId, sessionId)).get();
  }

  saveClaim(claim: Claim): void {
    this.db.insert(claims).values(claim).onConflictDoUpdate({ target: claims.sessionId, set: claim }).run();
  }

  dropClaim(sessionId: string): void {
    this.db.delete(claims).where(eq(claims.sessionId, sessionId)).run();
  }

  events(seqs: number[]): StoredTaskEvent[] {
    const rows = this.db
      .select({ event: events.event })
      .from(events)
      .where(inArray(events.seq, listOf(seqs)));
    return rows
      .orderBy(asc(events.seq))
      .all()
      .map(({ event }) => event);
  }

  eventByKey(key: string): StoredTaskEvent | undefined {
    return this.db.select({ event: events.event }).from(events).where(eq(events.key, key)).get()?.event;
  }

  replaceEvent(event: StoredTaskEvent): void {
    this.db.update(events).set({ event }).where(eq(events.seq, event.seq)).run();
  }

  eraseSteer(askId: string): void {
    this.db
      .update(events)
      .set({ event: withoutMessageText(events.event) })
      .where(and(isNotNull(events.key), steeredAsk(events.event, askId)))
      .run();
  }

  addEvent(event: StoredTaskEvent, key: string | null): void {
    this.db.insert(events).values({ seq: event.seq, key, event }).run();
  }
}
