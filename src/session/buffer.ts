import { type NewMessage, type Queue, type Queued, TableQueue } from "../outbox/queue.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionState } from "../rules/session/state.ts";
import type { ObjectDatabase } from "../storage/database.ts";
import { type StoredAsk, session } from "./schema.ts";

const KEY = "session";
/** Past this many, as when a destination is down, messages move to their table. */
const MOST_MESSAGES = 16;

/** Stored, so change it only by adding. */
export interface Buffered {
  session: SessionState | null;
  /** An ask is here or in its table, never in both, so redaction has one copy to erase. */
  asks: StoredAsk[];
  /** These events and messages are all newer than those in the tables. */
  events: StoredSessionEvent[];
  messages: Queued[];
}

const EMPTY: Buffered = { session: null, asks: [], events: [], messages: [] };

/**
 * One stored value with a session's state and its newest asks, events and outbox messages. Cloudflare
 * bills each row written, and a change to all four is then one row. A small session never makes its tables.
 */
export class SessionBuffer implements Queue {
  /** A change is stored when its transaction ends. One made outside any waits for the next. */
  content: Buffered;
  /** The content as it is on disk. */
  stored: Buffered;
  private readonly kv: SyncKvStorage;
  private readonly table: TableQueue;
  private usesTable: boolean;
  private lastMessageId: number;
  /** Release 0.1.0 kept the state in a table. It moves here with the first write. */
  private stateIsInTable: boolean;

  constructor(private readonly database: ObjectDatabase) {
    this.kv = database.db.$client.kv;
    const stored = this.kv.get<Buffered>(KEY);
    const row = !stored && database.exists ? database.db.select().from(session).get() : undefined;
    this.content = stored ?? { ...EMPTY, session: row?.state ?? null };
    this.stored = this.content;
    this.stateIsInTable = row !== undefined;
    this.table = new TableQueue(database);
    const lastInTable = this.table.lastId();
    this.usesTable = lastInTable > 0;
    this.lastMessageId = this.content.messages.at(-1)?.id ?? lastInTable;
  }

  update(changes: Partial<Buffered>): void {
    this.content = { ...this.content, ...changes };
  }

  transaction<Result>(write: () => Result): Result {
    const before = this.content;
    try {
      const committed = this.database.transactionWithoutTables(() => {
        const result = write();
        if (this.content !== before) this.save();
        return result;
      });
      if (this.content !== before) {
        this.stored = this.content;
        this.stateIsInTable = false;
      }
      return committed;
    } catch (error) {
      this.content = before;
      throw error;
    }
  }

  append(message: NewMessage): void {
    this.update({ messages: [...this.content.messages, { ...message, id: ++this.lastMessageId }] });
    if (this.content.messages.length > MOST_MESSAGES) this.moveMessagesToTable();
  }

  moveMessagesToTable(): void {
    this.database.makeTables();
    for (const message of this.content.messages) this.table.append(message);
    this.usesTable = true;
    this.update({ messages: [] });
  }

  oldest(address: string, limit: number): Queued[] {
    const older = this.tableHasMessages ? this.table.oldest(address, limit) : [];
    return [...older, ...this.messagesTo(address)].slice(0, limit);
  }

  count(address: string): number {
    return (this.tableHasMessages ? this.table.count(address) : 0) + this.messagesTo(address).length;
  }

  removeThrough(address: string, id: number): void {
    if (this.tableHasMessages) this.table.removeThrough(address, id);
    const messages = this.content.messages.filter((each) => each.destination !== address || each.id > id);
    if (messages.length < this.content.messages.length) this.update({ messages });
  }

  waiting(): Pick<Queued, "destination" | "dueAt">[] {
    return [...(this.tableHasMessages ? this.table.waiting() : []), ...this.content.messages];
  }

  erase(): Promise<void> {
    this.content = EMPTY;
    this.stored = EMPTY;
    this.usesTable = false;
    this.stateIsInTable = false;
    return this.database.erase();
  }

  /** The tables are gone again if the transaction that made them failed. */
  private get tableHasMessages(): boolean {
    return this.usesTable && this.database.exists;
  }

  private messagesTo(address: string): Queued[] {
    return this.content.messages.filter(({ destination }) => destination === address);
  }

  private save(): void {
    this.kv.put(KEY, this.content);
    if (this.stateIsInTable) this.database.db.delete(session).run();
  }
}
