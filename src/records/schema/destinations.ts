import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { NoticeType } from "../../rules/notice.ts";

/** Wherever a courier takes notices: a webhook, a phone's push service, a chat. */
export const destinations = sqliteTable(
  "destinations",
  {
    id: text("id").primaryKey(),
    channel: text("channel").notNull(),
    /** It hears only what this member is entitled to, for as long as they are. */
    memberId: text("member_id").notNull(),
    agentId: text("agent_id"),
    types: text("types", { mode: "json" }).$type<NoticeType[]>(),
    /** What the channel finds it by: a push endpoint, a chat. */
    address: text("address").notNull(),
    /** The channel's own. */
    config: text("config", { mode: "json" }).notNull(),
    /** For links, when the server has no public URL. Taken from a member's request, never an agent's. */
    origin: text("origin").notNull(),
    createdAt: integer("created_at").notNull(),
    disabledAt: integer("disabled_at"),
    failingSince: integer("failing_since"),
    lastError: text("last_error"),
  },
  (table) => [
    index("destinations_active").on(table.disabledAt),
    index("destinations_by_member").on(table.memberId, table.channel),
    index("destinations_by_address").on(table.channel, table.address),
  ],
);
