import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const pairingCodes = sqliteTable("pairing_codes", {
  hash: text("hash").primaryKey(),
  memberId: text("member_id").notNull(),
  origin: text("origin").notNull(),
  expiresAt: integer("expires_at").notNull(),
  /** The update that used it, which alone may use it again if it failed halfway. */
  spentBy: text("spent_by"),
});

/** Updates come again and out of order, so each is remembered, and not only the highest. */
export const handledUpdates = sqliteTable(
  "handled_updates",
  { id: text("id").primaryKey(), at: integer("at").notNull() },
  (table) => [index("handled_updates_by_age").on(table.at)],
);
