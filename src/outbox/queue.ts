import { and, asc, count, eq, lte, max, min, sql } from "drizzle-orm";
import type { ObjectDatabase } from "../storage/database.ts";
import { prepared } from "../storage/prepared.ts";
import type { Batch, Destination, DestinationKind } from "./messages.ts";
import { outbox } from "./schema.ts";

/** These keep one batch within D1's 50 queries an invocation, and far from the Worker's memory. */
const BATCH_MESSAGES = 40;
const BATCH_WEIGHT = 1_000_000;

/** A destination as it is stored, and as admins are shown it. */
export const addressOf = ({ to, id }: Destination): string => (id ? `${to}:${id}` : to);

export type Queued = typeof outbox.$inferSelect;
export type NewMessage = Omit<Queued, "id">;

/** Where an outbox keeps its messages. Their ids give their order. */
export interface Queue {
  /** Runs the object's own writes and the queue's, all or none. */
  transaction<Result>(write: () => Result): Result;
  append(message: NewMessage): void;
  oldest(address: string, limit: number): Queued[];
  count(address: string): number;
  removeThrough(address: string, id: number): void;
  /** Each address that has messages, first with the time of its oldest. */
  waiting(): Pick<Queued, "destination" | "dueAt">[];
  /** Erases all that the object stores. */
  erase(): Promise<void>;
}

const { placeholder } = sql;
const toAddress = eq(outbox.destination, placeholder("address"));

const append = prepared((db) =>
  db.insert(outbox).values({
    id: placeholder("id"),
    destination: placeholder("destination"),
    message: placeholder("message"),
    weight: placeholder("weight"),
    dueAt: placeholder("dueAt"),
  }),
);

const oldest = prepared((db) =>
  db.select().from(outbox).where(toAddress).orderBy(asc(outbox.id)).limit(placeholder("limit")),
);

const countQueued = prepared((db) => db.select({ queued: count() }).from(outbox).where(toAddress));

const removeThrough = prepared((db) =>
  db.delete(outbox).where(and(toAddress, lte(outbox.id, placeholder("id")))),
);

const waiting = prepared((db) =>
  db
    .select({ destination: outbox.destination, dueAt: min(outbox.dueAt).mapWith(Number) })
    .from(outbox)
    .groupBy(outbox.destination),
);

const lastId = prepared((db) => db.select({ id: max(outbox.id) }).from(outbox));

/** A row for each message. */
export class TableQueue implements Queue {
  constructor(private readonly database: ObjectDatabase) {}

  transaction<Result>(write: () => Result): Result {
    return this.database.transaction(write);
  }

  append(message: NewMessage | Queued): void {
    append(this.database).run({ id: null, ...message });
  }

  oldest(address: string, limit: number): Queued[] {
    return oldest(this.database).all({ address, limit });
  }

  count(address: string): number {
    return countQueued(this.database).get({ address })?.queued ?? 0;
  }

  removeThrough(address: string, id: number): void {
    removeThrough(this.database).run({ address, id });
  }

  waiting(): Pick<Queued, "destination" | "dueAt">[] {
    return this.database.exists ? waiting(this.database).all() : [];
  }

  erase(): Promise<void> {
    return this.database.erase();
  }

  /** Zero if the table is empty. */
  lastId(): number {
    return (this.database.exists && lastId(this.database).get()?.id) || 0;
  }
}

export function nextBatch<Kind extends DestinationKind>(queue: Queue, address: string) {
  let weight = 0;
  const rows = queue.oldest(address, BATCH_MESSAGES).filter((row, index) => {
    weight += row.weight;
    return index === 0 || weight <= BATCH_WEIGHT;
  });
  const [to, id = ""] = address.split(":");
  // Only `Outbox` appends, and it is given typed messages.
  const batch = { to, id, bodies: rows.map(({ message }) => message) } as Batch<Kind>;
  const [first, last] = [rows[0], rows.at(-1)];
  return first && last && { batch, dueAt: first.dueAt, lastId: last.id };
}

/** The oldest of the object's events that a message in the table still names. */
export function oldestEventQueued({ db }: ObjectDatabase): number | null {
  const seq = sql<number | null>`min(value)`;
  return db.select({ seq }).from(sql`${outbox}, json_each(${outbox.message}, '$.events')`).get()?.seq ?? null;
}
