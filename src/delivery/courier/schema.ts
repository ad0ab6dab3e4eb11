import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Message } from "../channel.ts";

/** Messages that wait, and for a while those already sent, so that a repeat is recognised. */
export const deliveries = sqliteTable(
  "parcels",
  {
    seq: integer("seq").primaryKey(),
    id: text("id").notNull().unique(),
    /** The ask, session or task that it is about. */
    subject: text("subject").notNull(),
    /** Null once nothing more is to be tried. */
    dueAt: integer("due_at"),
    failingSince: integer("failing_since"),
    touchedAt: integer("touched_at").notNull(),
    /** Null once dropped. Last, since SQLite reads past a large value to reach the columns after it. */
    message: text("mail", { mode: "json" }).$type<Message>(),
  },
  (table) => [index("parcels_due").on(table.dueAt), index("parcels_by_subject").on(table.subject)],
);

export const attempts = sqliteTable("attempts", {
  seq: integer("seq").primaryKey(),
  deliveryId: text("parcel_id").notNull(),
  type: text("type").$type<Message["type"]>().notNull(),
  at: integer("at").notNull(),
  ms: integer("ms").notNull(),
  status: integer("status"),
  error: text("error"),
});

export const channelState = sqliteTable(
  "memos",
  {
    key: text("key").primaryKey(),
    askId: text("ask_id"),
    expiresAt: integer("expires_at").notNull(),
    value: text("value", { mode: "json" }).notNull(),
  },
  (table) => [index("memos_by_ask").on(table.askId)],
);
