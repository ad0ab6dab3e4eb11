import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Coverage } from "../../rules/policy/offers.ts";

/** A row comes from the approval that made it, through its session's outbox. Revoking it happens here alone. */
export const standingApprovals = sqliteTable(
  "standing_approvals",
  {
    id: text("id").primaryKey(),
    agentId: text("agent_id").notNull(),
    memberId: text("member_id").notNull(),
    askId: text("ask_id").notNull(),
    /** Null if it covers all of the agent's sessions. */
    sessionId: text("session_id"),
    coverage: text("coverage", { mode: "json" }).$type<Coverage>().notNull(),
    uses: integer("uses").notNull(),
    createdAt: integer("created_at").notNull(),
    expiresAt: integer("expires_at"),
    revokedAt: integer("revoked_at"),
  },
  (table) => [
    index("standing_approvals_by_agent")
      .on(table.agentId, table.sessionId, table.expiresAt)
      .where(sql`revoked_at is null`),
    index("standing_approvals_newest").on(table.revokedAt, table.createdAt, table.id),
  ],
);
