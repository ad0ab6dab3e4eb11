import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { AskStatus } from "../../contract/ask.ts";
import type { AskKind } from "../../contract/ask-request.ts";
import type { AuditEvent } from "../../contract/audit.ts";
import type { TaskStatus } from "../../contract/task.ts";
import type { AskRecord } from "../../rules/ask/state.ts";
import type { SessionRecord } from "../../rules/session/state.ts";
import type { TaskRecord } from "../../rules/task/state.ts";

// Each index is billed as one more row on every write, so these tables have only those that a query needs.

export const asks = sqliteTable(
  "asks",
  {
    id: text("id").primaryKey(),
    version: integer("version").notNull(),
    agentId: text("agent_id").notNull(),
    sessionId: text("session_id").notNull(),
    task: text("task"),
    kind: text("kind").$type<AskKind>().notNull(),
    status: text("status").$type<AskStatus>().notNull(),
    withheld: integer("withheld", { mode: "boolean" }).notNull(),
    createdAt: integer("created_at").notNull(),
    expiresAt: integer("expires_at"),
    settledAt: integer("settled_at"),
    /** 0 blocks a task, 1 holds up its session, 2 is any other question, 3 is a note. */
    urgency: integer("urgency").notNull(),
    /** Of a routed ask, or a guest's: `{to, except, voted, needsAdmin}`, for lists to filter by. */
    route: text("route"),
    /** The guest whom it is for. */
    guest: text("guest"),
    /** The length of `record`, so that a page can be bounded before it is loaded. */
    size: integer("size").notNull(),
    record: text("record", { mode: "json" }).$type<AskRecord>().notNull(),
  },
  (table) => [
    index("asks_by_status_and_agent").on(table.status, table.agentId, table.createdAt, table.id),
    index("asks_by_session").on(table.sessionId, table.createdAt, table.id),
    index("asks_by_task").on(table.task, table.createdAt, table.id).where(sql`task is not null`),
    index("asks_by_guest")
      .on(table.guest, table.agentId, table.createdAt, table.id)
      .where(sql`guest is not null`),
    index("asks_settled").on(table.settledAt).where(sql`settled_at is not null`),
  ],
);

export const sessions = sqliteTable(
  "sessions",
  {
    id: text("id").primaryKey(),
    version: integer("version").notNull(),
    agentId: text("agent_id").notNull(),
    task: text("task"),
    createdAt: integer("created_at").notNull(),
    endedAt: integer("ended_at"),
    record: text("record", { mode: "json" }).$type<SessionRecord>().notNull(),
  },
  (table) => [
    index("sessions_newest").on(table.createdAt, table.id),
    index("sessions_by_agent").on(table.agentId, table.createdAt, table.id),
    index("sessions_by_task").on(table.task, table.createdAt, table.id).where(sql`task is not null`),
    index("sessions_running").on(table.createdAt, table.id).where(sql`ended_at is null`),
    index("sessions_erasable").on(table.endedAt).where(sql`ended_at is not null and task is null`),
    index("sessions_ended_on_task").on(table.endedAt).where(sql`ended_at is not null and task is not null`),
  ],
);

export const tasks = sqliteTable(
  "tasks",
  {
    id: text("id").primaryKey(),
    version: integer("version").notNull(),
    status: text("status").$type<TaskStatus>().notNull(),
    /** It has a resume that could be claimed now. */
    resumable: integer("resumable", { mode: "boolean" }).notNull(),
    createdAt: integer("created_at").notNull(),
    size: integer("size").notNull(),
    record: text("record", { mode: "json" }).$type<TaskRecord>().notNull(),
  },
  (table) => [
    index("tasks_newest").on(table.createdAt, table.id),
    index("tasks_by_status").on(table.status, table.createdAt, table.id),
    index("tasks_by_activity").on(table.status, sql`(record ->> '$.updatedAt')`, table.id),
    index("tasks_resumable").on(table.resumable, table.createdAt).where(sql`resumable = 1`),
  ],
);

// A query must spell these exactly as the indexes do.
export const agentOfEvent = sql`(case when agent_id is null then '' else agent_id end)`;
export const isAgentsOwnAct = sql`(actor_id is agent_id)`;
export const isOthersAct = sql`actor_id is not null and actor_id is not agent_id`;

/** The audit log. Its migration adds what Drizzle cannot say: WITHOUT ROWID, and append-only triggers. */
export const events = sqliteTable(
  "events",
  {
    /** Starts with its time, so that its key is also its order. */
    id: text("id").primaryKey(),
    type: text("type").notNull(),
    actorId: text("actor_id"),
    subject: text("subject").notNull(),
    agentId: text("agent_id"),
    task: text("task"),
    event: text("event", { mode: "json" }).$type<AuditEvent>().notNull(),
  },
  (table) => [
    index("events_by_type_and_agent").on(table.type, agentOfEvent, isAgentsOwnAct, table.id),
    index("events_by_subject").on(table.subject, table.id),
    index("events_by_actor").on(table.actorId, table.id).where(isOthersAct),
    index("events_by_tool")
      .on(sql`(event ->> '$.data.tool')`, table.id)
      .where(sql`(event ->> '$.data.tool') is not null`),
    index("events_by_task").on(table.task, table.id).where(sql`task is not null`),
  ],
);
