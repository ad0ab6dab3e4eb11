import { sql } from "drizzle-orm";
import { integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Delivery } from "../contract/ask.ts";
import type { AskRecord, InternalState } from "../rules/ask/state.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionState } from "../rules/session/state.ts";

export { outbox } from "../outbox/schema.ts";

export type StoredAsk = AskRecord & { custody: InternalState };

/** Where release 0.1.0 kept the session's state, in one row. It is now in `buffer.ts`. */
export const session = sqliteTable("session", {
  id: integer("id").primaryKey(),
  state: text("state", { mode: "json" }).$type<SessionState>().notNull(),
});

/** Its migration makes this WITHOUT ROWID, which saves an index and a row written for each ask. */
export const asks = sqliteTable("asks", {
  id: text("id").primaryKey(),
  delivery: text("delivery").$type<Delivery>(),
  state: text("state", { mode: "json" }).$type<StoredAsk>().notNull(),
});

/** Events with no key share a row, as a list. `seq` is then that of the last. */
export const events = sqliteTable(
  "events",
  {
    seq: integer("seq").primaryKey(),
    /** Set on an event that may be sent twice, and must be kept once. */
    key: text("key"),
    event: text("event", { mode: "json" }).$type<StoredSessionEvent | StoredSessionEvent[]>().notNull(),
  },
  (table) => [uniqueIndex("events_by_key").on(table.key).where(sql`key is not null`)],
);
