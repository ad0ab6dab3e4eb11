import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { AskRecord } from "../rules/ask/state.ts";
import type { StoredTaskEvent } from "../rules/task/events.ts";
import type { OfferedResume, TaskRecord } from "../rules/task/state.ts";

export { outbox } from "../outbox/schema.ts";

/** One row. */
export const task = sqliteTable("task", {
  id: integer("id").primaryKey(),
  state: text("state", { mode: "json" }).$type<TaskRecord>().notNull(),
});

/** Copies of the task's asks, without tool arguments. Their sessions are the authority. */
export const asks = sqliteTable(
  "asks",
  {
    position: integer("position").primaryKey(),
    id: text("id").notNull().unique(),
    agentId: text("agent_id").notNull(),
    pending: integer("pending", { mode: "boolean" }).notNull(),
    record: text("record", { mode: "json" }).$type<AskRecord>().notNull(),
  },
  (table) => [index("asks_pending").on(table.pending).where(sql`pending = 1`)],
);

/** The sessions on the task that have not ended. */
export const runs = sqliteTable("runs", {
  sessionId: text("session_id").primaryKey(),
  agentId: text("agent_id").notNull(),
  agentName: text("agent_name").notNull(),
});

/** The resumes that running sessions hold. */
export const claims = sqliteTable("claims", {
  sessionId: text("session_id").primaryKey(),
  /** Names the passage of the gate that made the claim. */
  ticket: text("ticket").notNull(),
  resume: text("resume", { mode: "json" }).$type<OfferedResume>().notNull(),
});

export const events = sqliteTable(
  "events",
  {
    seq: integer("seq").primaryKey(),
    /** Set on what may be sent twice: redactions, and the messages and comments that the brief reads. */
    key: text("key"),
    event: text("event", { mode: "json" }).$type<StoredTaskEvent>().notNull(),
  },
  (table) => [
    uniqueIndex("events_by_key").on(table.key).where(sql`key is not null`),
    index("events_said").on(table.seq).where(sql`key is not null`),
  ],
);
