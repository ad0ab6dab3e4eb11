import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

export const passkeys = sqliteTable(
  "passkeys",
  {
    id: text("id").primaryKey(),
    /** The authenticator's own name for it. */
    credentialId: text("credential_id").notNull().unique(),
    memberId: text("member_id").notNull(),
    host: text("host").notNull(),
    publicKey: text("public_key").notNull(),
    counter: integer("counter").notNull(),
    label: text("label").notNull(),
    createdAt: integer("created_at").notNull(),
    lastUsedAt: integer("last_used_at"),
  },
  (table) => [index("passkeys_by_member").on(table.memberId, table.createdAt, table.id)],
);

/** Passkey challenges that have been met, kept until they would have expired anyway. */
export const spentChallenges = sqliteTable(
  "spent_challenges",
  { nonce: text("nonce").primaryKey(), expiresAt: integer("expires_at").notNull() },
  (table) => [index("spent_challenges_by_expiry").on(table.expiresAt)],
);
