import { asc, eq, gt, inArray, sql } from "drizzle-orm";
import type { AskState } from "../rules/ask/state.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionState } from "../rules/session/state.ts";
import type { ObjectDatabase } from "../storage/database.ts";
import { prepared } from "../storage/prepared.ts";
import { asks, events, session } from "./schema.ts";

export interface KeyedEvent {
  key: string | null;
  event: StoredSessionEvent;
}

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
const addEvent = prepared((db) =>
  db.insert(events).values({ seq: placeholder("seq"), key: placeholder("key"), event: placeholder("event") }),
);

/** A session's rows. Its own row is read once and then kept in memory. */
export class SessionStore {
  session: SessionState | null;
  private readonly database: ObjectDatabase;

  constructor(database: ObjectDatabase) {
    this.database = database;
    this.session = database.exists ? (findSession(database).get()?.state ?? null) : null;
  }

  private get db() {
    return this.database.db;
  }

  ask(id: string): AskState | undefined {
    return this.session ? findAsk(this.database).get({ id })?.state : undefined;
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
    return findEvents(this.database)
      .all({ seqs: JSON.stringify(seqs) })
      .map(({ event }) => event);
  }

  eventByKey(key: string): StoredSessionEvent | undefined {
    if (!this.session) return undefined;
    return this.db.select({ event: events.event }).from(events).where(eq(events.key, key)).get()?.event;
  }

  /** Call it inside a transaction. */
  write(
    next: SessionState | null,
    changed: Iterable<AskState>,
    erased: Iterable<string>,
    added: KeyedEvent[],
  ): void {
    if (next) saveSession(this.database).run({ state: next });
    for (const ask of changed) saveAsk(this.database).run({ id: ask.id, delivery: ask.delivery, state: ask });
    for (const id of erased) this.db.delete(asks).where(eq(asks.id, id)).run();
    for (const { key, event } of added) addEvent(this.database).run({ seq: event.seq, key, event });
  }
}
