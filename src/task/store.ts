import { and, asc, desc, eq, gt, inArray, isNotNull, lt, sql } from "drizzle-orm";
import { listOf } from "../records/database.ts";
import { type AskRecord, isPending } from "../rules/ask/state.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import type { Said } from "../rules/task/brief.ts";
import type { StoredTaskEvent } from "../rules/task/events.ts";
import type { TaskRecord } from "../rules/task/state.ts";
import type { ObjectDatabase } from "../storage/database.ts";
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

  pendingAsks(): { id: string; agentId: string }[] {
    return this.db.select({ id: asks.id, agentId: asks.agentId }).from(asks).where(sql`pending = 1`).all();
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

  /** Messages and comments, newest first. */
  *said(): Iterable<Said> {
    for (let seq: number | undefined = Number.MAX_SAFE_INTEGER; seq !== undefined; ) {
      const rows: { event: StoredTaskEvent }[] = this.db
        .select({ event: events.event })
        .from(events)
        .where(and(isNotNull(events.key), lt(events.seq, seq)))
        .orderBy(desc(events.seq))
        .limit(STRIDE)
        .all();
      for (const { event } of rows) {
        if (event.type === "message") yield { at: event.at, by: event.message.by, text: event.message.text };
        if (event.type === "task.comment" && event.by) yield { at: event.at, by: event.by, text: event.text };
      }
      seq = rows[STRIDE - 1]?.event.seq;
    }
  }

  runs(): (typeof runs.$inferSelect)[] {
    return this.db.select().from(runs).all();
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

  addEvent(event: StoredTaskEvent, key: string | null): void {
    this.db.insert(events).values({ seq: event.seq, key, event }).run();
  }
}
