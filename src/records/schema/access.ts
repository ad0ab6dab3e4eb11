import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Credential, ReviewMode, Role, Scope } from "../../contract/access.ts";
import type { ToolPolicy } from "../../contract/tool-policy.ts";

export const members = sqliteTable(
  "members",
  {
    id: text("id").primaryKey(),
    name: text("name").notNull(),
    role: text("role").$type<Role>().notNull(),
    createdAt: integer("created_at").notNull(),
    removedAt: integer("removed_at"),
    undoSeconds: integer("undo_seconds"),
  },
  (table) => [
    uniqueIndex("members_one_owner").on(table.role).where(sql`role = 'owner'`),
    index("members_present").on(table.removedAt, table.createdAt, table.id),
    index("members_newest").on(table.createdAt, table.id),
  ],
);

export const agents = sqliteTable(
  "agents",
  {
    id: text("id").primaryKey(),
    name: text("name").notNull(),
    operatorId: text("operator_id").notNull(),
    mayAnswerChildren: integer("may_answer_children", { mode: "boolean" }).notNull(),
    review: text("review").$type<ReviewMode>().notNull(),
    questionsEnabled: integer("questions_enabled", { mode: "boolean" }).notNull(),
    defaultExpiresIn: integer("default_expires_in"),
    toolPolicy: text("tool_policy", { mode: "json" }).$type<ToolPolicy>().notNull(),
    groups: text("route_groups", { mode: "json" }).$type<string[]>().notNull().default([]),
    createdAt: integer("created_at").notNull(),
    revokedAt: integer("revoked_at"),
  },
  (table) => [
    index("agents_by_operator").on(table.operatorId),
    index("agents_by_review").on(table.review),
    index("agents_active").on(table.revokedAt, table.createdAt, table.id),
    index("agents_newest").on(table.createdAt, table.id),
  ],
);

export const responders = sqliteTable(
  "responders",
  { agentId: text("agent_id").notNull(), memberId: text("member_id").notNull() },
  (table) => [
    primaryKey({ columns: [table.agentId, table.memberId] }),
    index("responders_by_member").on(table.memberId),
  ],
);

/** Agent keys, member tokens, signed-in browsers and embed links. Only hashes are kept. */
export const credentials = sqliteTable(
  "credentials",
  {
    id: text("id").primaryKey(),
    hash: text("hash").notNull().unique(),
    kind: text("kind").$type<Credential["kind"]>().notNull(),
    /** An agent or a member. */
    ownerId: text("owner_id").notNull(),
    scope: text("scope").$type<Scope>(),
    label: text("label"),
    /** The one session that an embed link reaches. */
    sessionId: text("session_id"),
    createdAt: integer("created_at").notNull(),
    expiresAt: integer("expires_at"),
    /** The end of the secret, by which a person tells two apart. Null if 0.1.0 made it. */
    lastChars: text("last_chars"),
    lastUsedAt: integer("last_used_at"),
  },
  (table) => [index("credentials_by_owner").on(table.ownerId, table.createdAt, table.id)],
);

export const signInLinks = sqliteTable(
  "sign_in_links",
  {
    hash: text("hash").primaryKey(),
    memberId: text("member_id").notNull(),
    expiresAt: integer("expires_at").notNull(),
    /** Null if 0.1.0 made it. */
    createdAt: integer("created_at"),
  },
  (table) => [
    index("sign_in_links_by_member").on(table.memberId),
    index("sign_in_links_open").on(table.expiresAt),
  ],
);

/** Workspace-wide values, each under its own key so that two changes never overwrite each other. */
export const settings = sqliteTable(
  "settings",
  { area: text("area").notNull(), key: text("key").notNull(), value: text("value").notNull() },
  (table) => [primaryKey({ columns: [table.area, table.key] })],
);

/** Which session an agent's idempotency key started. The key's session keeps the body. */
export const startKeys = sqliteTable(
  "start_keys",
  {
    hash: text("hash").primaryKey(),
    sessionId: text("session_id").notNull(),
    createdAt: integer("created_at").notNull().default(0),
  },
  (table) => [index("start_keys_oldest").on(table.createdAt)],
);
