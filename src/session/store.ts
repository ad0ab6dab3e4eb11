import { and, asc, eq, gt, inArray, isNotNull, lt, sql } from "drizzle-orm";
import { limits } from "../contract/limits.ts";
import { oldestEventQueued } from "../outbox/queue.ts";
import type { AskState } from "../rules/ask/state.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionState } from "../rules/session/state.ts";
import type { ObjectDatabase } from "../storage/database.ts";
import { steeredAsk, withoutMessageText } from "../storage/events.ts";
import { prepared } from "../storage/prepared.ts";
import { asks, events, session } from "./schema.ts";

export interface KeyedEvent {
  key: string | null;
  event: StoredSessionEvent;
}

/** A person's message whose text is to go: a mention by its comment's id, or a steer by an ask that it closed. */
export type ErasedMessage = { key: string } | { steered: string };

export interface SessionWrites {
  session: SessionState;
  asks: Map<string, AskState>;
  erased: Set<string>;
  events: KeyedEvent[];
  erasedMessages: ErasedMessage[];
}

/** Events are read this many at a time, and forgotten this many at a time. */
const STRIDE = 100;

const { placeholder } = sql;
const state = placeholder("state");
const newState = sql`excluded.state`;

const findSession = prepared((db) =>
  db.select({ state: session.state }).from(session).where(eq(session.id, 1)),
);
const saveSession = prepared((db) =>
  db
    .insert(session)
    .values({ id: 1, state })
    .onConflictDoUpdate({ target: session.id, set: { state: newState } }),
);
const findAsk = prepared((db) =>
  db
    .select({ state: asks.state })
    .from(asks)
    .where(eq(asks.id, placeholder("id"))),
);
const saveAsk = prepared((db) =>
  db
    .insert(asks)
    .values({ id: placeholder("id"), delivery: placeholder("delivery"), state })
    .onConflictDoUpdate({ target: asks.id, set: { delivery: sql`excluded.delivery`, state: newState } }),
);
const findEvents = prepared((db) =>
  db
    .select({ event: events.event })
    .from(events)
    .where(inArray(events.seq, sql`(select value from json_each(${placeholder("seqs")}))`))
    .orderBy(asc(events.seq)),
);
const nextEvents = prepared((db) =>
  db
    .select({ event: events.event })
    .from(events)
    .where(gt(events.seq, placeholder("seq")))
    .orderBy(asc(events.seq))
    .limit(STRIDE),
);
const addEvent = prepared((db) =>
  db.insert(events).values({ seq: placeholder("seq"), key: placeholder("key"), event: placeholder("event") }),
);

/** A session's rows. Its own row is read once and then kept in memory. */
export class SessionStore {
  session: SessionState | null;
  /** The `lastSeenAt` that is on disk. The one in memory may be newer. */
  seenWrittenAt: number;
  private readonly database: ObjectDatabase;

  constructor(database: ObjectDatabase) {
    this.database = database;
    this.session = database.exists ? (findSession(database).get()?.state ?? null) : null;
    this.seenWrittenAt = this.session?.lastSeenAt ?? 0;
  }

  private get db() {
    return this.database.db;
  }

  ask(id: string): AskState | undefined {
    const stored = this.session ? findAsk(this.database).get({ id })?.state : undefined;
    if (!stored) return undefined;
    const { custody: internal, ...record } = stored;
    return { ...record, internal };
  }

  /** Read only when the session is steered or ends, which is cheaper than an index kept up on every write. */
  unconfirmedAskIds(): string[] {
    if (!this.session) return [];
    return this.db
      .select({ id: asks.id })
      .from(asks)
      .where(inArray(asks.delivery, ["unconfirmed", "interrupted"]))
      .all()
      .map(({ id }) => id);
  }

  hasAsks(): boolean {
    return this.db.select({ id: asks.id }).from(asks).limit(1).all().length > 0;
  }

  *eventsAfter(after: number): Iterable<StoredSessionEvent> {
    for (let seq: number | undefined = after; seq !== undefined; ) {
      const rows: { event: StoredSessionEvent }[] = nextEvents(this.database).all({ seq });
      for (const { event } of rows) yield event;
      seq = rows[STRIDE - 1]?.event.seq;
    }
  }

  events(seqs: number[]): StoredSessionEvent[] {
    return findEvents(this.database)
      .all({ seqs: JSON.stringify(seqs) })
      .map(({ event }) => event);
  }

  eventByKey(key: string): StoredSessionEvent | undefined {
    if (!this.session) return undefined;
    return this.db.select({ event: events.event }).from(events).where(eq(events.key, key)).get()?.event;
  }

  /** Call it inside a transaction. */
  write({ session: next, ...writes }: SessionWrites): void {
    const { database, db } = this;
    for (const { internal: custody, ...record } of writes.asks.values())
      saveAsk(database).run({ id: record.id, delivery: record.delivery, state: { ...record, custody } });
    for (const id of writes.erased) db.delete(asks).where(eq(asks.id, id)).run();
    for (const { key, event } of writes.events) addEvent(database).run({ seq: event.seq, key, event });
    for (const message of writes.erasedMessages) {
      const which =
        "key" in message ? eq(events.key, message.key) : steeredAsk(events.event, message.steered);
      db.update(events)
        .set({ event: withoutMessageText(events.event) })
        .where(and(isNotNull(events.key), which))
        .run();
    }
    if (next === this.session) return;
    if (writes.events.some(({ event }) => event.seq % STRIDE === 0))
      this.forgetOldEvents(next, writes.events);
    saveSession(database).run({ state: next });
    this.session = next;
    this.seenWrittenAt = next.lastSeenAt;
  }

  /** An event that the outbox has yet to send is kept, however old. */
  private forgetOldEvents({ lastSeq }: SessionState, [firstNew]: KeyedEvent[]): void {
    if (lastSeq <= limits.sessionEvents) return;
    const unsent = oldestEventQueued(this.database) ?? firstNew?.event.seq ?? lastSeq;
    const keptFrom = Math.min(lastSeq - limits.sessionEvents + 1, unsent);
    this.db.delete(events).where(lt(events.seq, keptFrom)).run();
  }
}
