import { asc, eq, gt, inArray } from "drizzle-orm";
import { listOf } from "../records/database.ts";
import type { AskState } from "../rules/ask/state.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionState } from "../rules/session/state.ts";
import type { ObjectDatabase } from "../storage/database.ts";
import { asks, events, session } from "./schema.ts";

export interface KeyedEvent {
  key: string | null;
  event: StoredSessionEvent;
}

/** A session's rows. Its own row is read once and then kept in memory. */
export class SessionStore {
  session: SessionState | null;
  private readonly database: ObjectDatabase;

  constructor(database: ObjectDatabase) {
    this.database = database;
    this.session = database.exists
      ? (this.db.select().from(session).where(eq(session.id, 1)).get()?.state ?? null)
      : null;
  }

  private get db() {
    return this.database.db;
  }

  ask(id: string): AskState | undefined {
    return this.session
      ? this.db.select({ state: asks.state }).from(asks).where(eq(asks.id, id)).get()?.state
      : undefined;
  }

  /** Read once, when the session ends, which is cheaper than an index kept up on every write. */
  unconfirmedAskIds(): string[] {
    if (!this.session) return [];
    return this.db
      .select({ id: asks.id })
      .from(asks)
      .where(eq(asks.delivery, "unconfirmed"))
      .all()
      .map(({ id }) => id);
  }

  hasAsks(): boolean {
    return this.db.select({ id: asks.id }).from(asks).limit(1).all().length > 0;
  }

  eventsAfter(seq: number, limit: number): StoredSessionEvent[] {
    const rows = this.db
      .select({ event: events.event })
      .from(events)
      .where(gt(events.seq, seq))
      .orderBy(asc(events.seq));
    return rows
      .limit(limit)
      .all()
      .map(({ event }) => event);
  }

  events(seqs: number[]): StoredSessionEvent[] {
    if (seqs.length === 0) return [];
    const rows = this.db
      .select({ event: events.event })
      .from(events)
      .where(inArray(events.seq, listOf(seqs)));
    return rows
      .orderBy(asc(events.seq))
      .all()
      .map(({ event }) => event);
  }

  eventByKey(key: string): StoredSessionEvent | undefined {
    if (!this.session) return undefined;
    return this.db.select({ event: events.event }).from(events).where(eq(events.key, key)).get()?.event;
  }

  /** Call it inside a transaction. */
  write(
    state: SessionState | null,
    changed: Iterable<AskState>,
    erased: Iterable<string>,
    added: KeyedEvent[],
  ): void {
    if (state)
      this.db
        .insert(session)
        .values({ id: 1, state })
        .onConflictDoUpdate({ target: session.id, set: { state } })
        .run();
    for (const ask of changed) {
      const row = { delivery: ask.delivery, state: ask };
      this.db
        .insert(asks)
        .values({ id: ask.id, ...row })
        .onConflictDoUpdate({ target: asks.id, set: row })
        .run();
    }
    for (const id of erased) this.db.delete(asks).where(eq(asks.id, id)).run();
    for (const { key, event } of added) this.db.insert(events).values({ seq: event.seq, key, event }).run();
  }
}
