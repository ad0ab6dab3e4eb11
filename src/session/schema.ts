import { sql } from "drizzle-orm";
import { integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Delivery } from "../contract/ask.ts";
import type { AskRecord, InternalState } from "../rules/ask/state.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionState } from "../rules/session/state.ts";

export { outbox } from "../outbox/schema.ts";

/** One row. */
export const session = sqliteTable("session", {
  id: integer("id").primaryKey(),
  state: text("state", { mode: "json" }).$type<SessionState>().notNull(),
});

/** Its migration makes this WITHOUT ROWID, which saves an index and a row written for each ask. */
export const asks = sqliteTable("asks", {
  id: text("id").primaryKey(),
  delivery: text("delivery").$type<Delivery>(),
  state: text("state", { mode: "json" }).$type<AskRecord & { custody: InternalState }>().notNull(),
});

export const events = sqliteTable(
  "events",
  {
    seq: integer("seq").primaryKey(),
    /** Set on an event that may be sent twice, and must be kept once. */
    key: text("key"),
    event: text("event", { mode: "json" }).$type<StoredSessionEvent>().notNull(),
  },
  (table) => [uniqueIndex("events_by_key").on(table.key).where(sql`key is not null`)],
);
