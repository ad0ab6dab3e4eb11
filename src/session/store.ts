import { and, asc, eq, gt, inArray, isNotNull, lt, sql } from "drizzle-orm";
import type { Delivery } from "../contract/ask.ts";
import { limits } from "../contract/limits.ts";
import { oldestEventQueued } from "../outbox/queue.ts";
import type { AskState } from "../rules/ask/state.ts";
import { LARGE_CHARS, parsePrinted, printJson } from "../rules/large-calls.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionState } from "../rules/session/state.ts";
import type { ObjectDatabase } from "../storage/database.ts";
import { steeredAsk, withoutMessageText } from "../storage/events.ts";
import { prepared } from "../storage/prepared.ts";
import { SessionBuffer } from "./buffer.ts";
import { asks, events, type StoredAsk } from "./schema.ts";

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

/** Past this many characters of JSON, the buffer's asks and events move to their tables. */
const MOST_BUFFERED = 8192;
const ROWS_READ = 20;
/** Old events are forgotten this many at a time. */
const STRIDE = 100;
const UNCONFIRMED: Delivery[] = ["unconfirmed", "interrupted"];

const { placeholder } = sql;
const withId = eq(asks.id, placeholder("id"));

const findAsk = prepared((db) =>
  db
    .select({ text: sql<string>`${asks.state}` })
    .from(asks)
    .where(withId),
);
const findAskId = prepared((db) => db.select({ id: asks.id }).from(asks).where(withId));
const saveAsk = prepared((db) =>
  db
    .insert(asks)
    .values({ id: placeholder("id"), delivery: placeholder("delivery"), state: sql`${placeholder("text")}` })
    .onConflictDoUpdate({
      target: asks.id,
      set: { delivery: sql`excluded.delivery`, state: sql`excluded.state` },
    }),
);
const rowsHolding = sql`(select (select min(seq) from events where seq >= value) from json_each(${placeholder("seqs")}))`;
const findEvents = prepared((db) =>
  db
    .select({ event: events.event })
    .from(events)
    .where(inArray(events.seq, rowsHolding))
    .orderBy(asc(events.seq)),
);
const nextEvents = prepared((db) =>
  db
    .select()
    .from(events)
    .where(gt(events.seq, placeholder("seq")))
    .orderBy(asc(events.seq))
    .limit(ROWS_READ),
);
const addEvents = prepared((db) =>
  db.insert(events).values({ seq: placeholder("seq"), key: placeholder("key"), event: placeholder("event") }),
);

/**
 * One decision reads its ask several times, and a large one is slow to parse. This is used only while the
 * row has the same text, and there is one for all sessions, so that it takes little memory.
 */
let lastLarge: { text: string; state: StoredAsk } | undefined;

function keepIfLarge(text: string, state: StoredAsk): void {
  if (text.length > LARGE_CHARS) lastLarge = { text, state };
}

/** A session's state, asks and events: the newest in its buffer, and the rest in its tables. */
export class SessionStore {
  readonly buffer: SessionBuffer;
  private readonly database: ObjectDatabase;

  constructor(database: ObjectDatabase) {
    this.database = database;
    this.buffer = new SessionBuffer(database);
  }

  /** The `lastSeenAt` that is on disk. The one in memory may be newer. */
  get seenWrittenAt(): number {
    return this.buffer.stored.session?.lastSeenAt ?? 0;
  }

  get session(): SessionState | null {
    return this.buffer.content.session;
  }

  set session(session: SessionState | null) {
    this.buffer.update({ session });
  }

  private get db() {
    return this.database.db;
  }

  ask(id: string): AskState | undefined {
    const stored = this.buffer.content.asks.find((ask) => ask.id === id) ?? this.askInTable(id);
    if (!stored) return undefined;
    const { custody: internal, ...record } = stored;
    return { ...record, internal };
  }

  /** Read only when the session is steered or ends, which is cheaper than an index kept up on every write. */
  unconfirmedAskIds(): string[] {
    const older = this.database.exists
      ? this.db.select({ id: asks.id }).from(asks).where(inArray(asks.delivery, UNCONFIRMED)).all()
      : [];
    const newer = this.buffer.content.asks.filter(
      ({ delivery }) => delivery && UNCONFIRMED.includes(delivery),
    );
    return [...older, ...newer].map(({ id }) => id);
  }

  hasAsks(): boolean {
    if (this.buffer.content.asks.length > 0) return true;
    return this.database.exists && this.db.select({ id: asks.id }).from(asks).limit(1).all().length > 0;
  }

  *eventsAfter(after: number): Iterable<StoredSessionEvent> {
    const isWanted = ({ seq }: StoredSessionEvent) => seq > after;
    const newer = this.buffer.content.events;
    for (let seq = this.mayBeInTable(after + 1) ? after : undefined; seq !== undefined; ) {
      const rows: (typeof events.$inferSelect)[] = nextEvents(this.database).all({ seq });
      yield* rows.flatMap(({ event }) => event).filter(isWanted);
      seq = rows[ROWS_READ - 1]?.seq;
    }
    yield* newer.filter(isWanted);
  }

  events(seqs: number[]): StoredSessionEvent[] {
    const older = seqs.filter((seq) => this.mayBeInTable(seq));
    const rows = older.length > 0 ? findEvents(this.database).all({ seqs: JSON.stringify(older) }) : [];
    const wanted = new Set(seqs);
    return [...rows.flatMap(({ event }) => event), ...this.buffer.content.events].filter(({ seq }) =>
      wanted.has(seq),
    );
  }

  eventByKey(key: string): StoredSessionEvent | undefined {
    if (!this.database.exists) return undefined;
    const rows = this.db.select({ event: events.event }).from(events).where(eq(events.key, key)).all();
    return rows.flatMap(({ event }) => event)[0];
  }

  /** Call it inside the buffer's transaction. */
  write({ session: next, ...writes }: SessionWrites): void {
    for (const { internal: custody, ...record } of writes.asks.values())
      this.writeAsk({ ...record, custody });
    for (const id of writes.erased) this.eraseAsk(id);
    for (const event of writes.events) this.addEvent(event);
    for (const message of writes.erasedMessages) this.eraseMessage(message);
    const { content } = this.buffer;
    const grew = writes.asks.size + writes.events.length > 0;
    if (grew && printJson([content.asks, content.events]).length > MOST_BUFFERED) {
      this.moveAsksToTable();
      this.moveEventsToTable();
    }
    if (next === this.session) return;
    if (writes.events.some(({ event }) => event.seq % STRIDE === 0))
      this.forgetOldEvents(next, writes.events);
    this.session = next;
  }

  private mayBeInTable(seq: number): boolean {
    return this.database.exists && seq < (this.buffer.content.events[0]?.seq ?? Number.POSITIVE_INFINITY);
  }

  private askInTable(id: string): StoredAsk | undefined {
    const row = this.database.exists ? findAsk(this.database).get({ id }) : undefined;
    if (!row) return undefined;
    const state = row.text === lastLarge?.text ? lastLarge.state : (parsePrinted(row.text) as StoredAsk);
    keepIfLarge(row.text, state);
    return state;
  }

  private saveInTable(state: StoredAsk): void {
    const text = printJson(state);
    saveAsk(this.database).run({ id: state.id, delivery: state.delivery, text });
    keepIfLarge(text, state);
  }

  private writeAsk(state: StoredAsk): void {
    const { id } = state;
    const buffered = this.buffer.content.asks;
    const index = buffered.findIndex((ask) => ask.id === id);
    if (index >= 0) this.buffer.update({ asks: buffered.with(index, state) });
    else if (this.database.exists && findAskId(this.database).get({ id })) this.saveInTable(state);
    else this.buffer.update({ asks: [...buffered, state] });
  }

  private eraseAsk(id: string): void {
    this.buffer.update({ asks: this.buffer.content.asks.filter((ask) => ask.id !== id) });
    if (this.database.exists) this.db.delete(asks).where(eq(asks.id, id)).run();
  }

  /** An event with a key gets its own row at once, to be found and redacted there. */
  private addEvent({ key, event }: KeyedEvent): void {
    if (key === null) {
      this.buffer.update({ events: [...this.buffer.content.events, event] });
    } else {
      this.moveEventsToTable();
      addEvents(this.database).run({ seq: event.seq, key, event });
    }
  }

  private eraseMessage(message: ErasedMessage): void {
    if (!this.database.exists) return;
    const which = "key" in message ? eq(events.key, message.key) : steeredAsk(events.event, message.steered);
    this.db
      .update(events)
      .set({ event: withoutMessageText(events.event) })
      .where(and(isNotNull(events.key), which))
      .run();
  }

  private moveAsksToTable(): void {
    this.database.makeTables();
    for (const state of this.buffer.content.asks) this.saveInTable(state);
    this.buffer.update({ asks: [] });
  }

  private moveEventsToTable(): void {
    this.database.makeTables();
    const list = this.buffer.content.events;
    const last = list.at(-1);
    if (last) addEvents(this.database).run({ seq: last.seq, key: null, event: list });
    this.buffer.update({ events: [] });
  }

  /** An event that the outbox has yet to send is kept, however old. */
  private forgetOldEvents({ lastSeq }: SessionState, [firstNew]: KeyedEvent[]): void {
    if (lastSeq <= limits.sessionEvents) return;
    this.buffer.moveMessagesToTable();
    const unsent = oldestEventQueued(this.database) ?? firstNew?.event.seq ?? lastSeq;
    const keptFrom = Math.min(lastSeq - limits.sessionEvents + 1, unsent);
    this.db.delete(events).where(lt(events.seq, keptFrom)).run();
  }
}
