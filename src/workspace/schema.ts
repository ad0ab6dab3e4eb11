import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

export { outbox } from "../outbox/schema.ts";

/** Each agent's newest note. */
export const notes = sqliteTable("notes", {
  agentId: text("agent_id").primaryKey(),
  askId: text("ask_id").notNull(),
  createdAt: integer("created_at").notNull(),
});

/** The outboxes that are behind. Kept here and not in D1, which is the likeliest thing to be down. */
export const lags = sqliteTable(
  "lags",
  {
    source: text("source").notNull(),
    destination: text("destination").notNull(),
    since: text("since").notNull(),
    error: text("error").notNull(),
    reportedAt: integer("reported_at").notNull(),
  },
  (table) => [primaryKey({ columns: [table.source, table.destination] })],
);

/** Which keys have a socket on which sessions, so that a revocation can close those that are idle. */
export const sockets = sqliteTable(
  "sockets",
  {
    agentId: text("agent_id").notNull(),
    keyId: text("key_id").notNull(),
    sessionId: text("session_id").notNull(),
  },
  (table) => [primaryKey({ columns: [table.agentId, table.keyId, table.sessionId] })],
);
