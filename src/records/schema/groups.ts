import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const groups = sqliteTable(
  "groups",
  {
    id: text("id").primaryKey(),
    name: text("name").notNull(),
    /** As a route names it: "group:" and the name, in lower case. */
    handle: text("handle").notNull().unique(),
    createdAt: integer("created_at").notNull(),
  },
  (table) => [index("groups_newest").on(table.createdAt, table.id)],
);

export const groupMembers = sqliteTable(
  "group_members",
  { groupId: text("group_id").notNull(), memberId: text("member_id").notNull() },
  (table) => [
    primaryKey({ columns: [table.groupId, table.memberId] }),
    index("group_members_by_member").on(table.memberId),
  ],
);
