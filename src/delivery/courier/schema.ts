import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Mail } from "../channel.ts";

/** Mail that waits, and for a while mail that has gone, so that it is known if it is handed over again. */
export const parcels = sqliteTable(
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
    mail: text("mail", { mode: "json" }).$type<Mail>(),
  },
  (table) => [index("parcels_due").on(table.dueAt), index("parcels_by_subject").on(table.subject)],
);

export const attempts = sqliteTable("attempts", {
  seq: integer("seq").primaryKey(),
  parcelId: text("parcel_id").notNull(),
  type: text("type").$type<Mail["type"]>().notNull(),
  at: integer("at").notNull(),
  ms: integer("ms").notNull(),
  status: integer("status"),
  error: text("error"),
});

export const memos = sqliteTable(
  "memos",
  {
    key: text("key").primaryKey(),
    askId: text("ask_id"),
    expiresAt: integer("expires_at").notNull(),
    value: text("value", { mode: "json" }).notNull(),
  },
  (table) => [index("memos_by_ask").on(table.askId)],
);
