import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const outbox = sqliteTable("outbox", {
  id: integer("id").primaryKey(),
  destination: text("destination").notNull(),
  message: text("message", { mode: "json" }).notNull(),
  /** About how many characters delivering it will load. */
  weight: integer("weight").notNull(),
  dueAt: integer("due_at").notNull(),
});
