import { eq } from "drizzle-orm";
import type { Passkey } from "../contract/passkey.ts";
import { iso } from "../rules/time.ts";
import type { Records } from "./database.ts";
import { newestFirst } from "./paging.ts";
import { passkeys } from "./schema/passkeys.ts";

export type PasskeyRecord = typeof passkeys.$inferSelect;

export function viewPasskey({ id, label, host, createdAt, lastUsedAt }: PasskeyRecord): Passkey {
  return { id, label, host, createdAt: iso(createdAt), lastUsedAt: iso(lastUsedAt) };
}

export function passkeysOf(db: Records, memberId: string): Promise<PasskeyRecord[]> {
  return db
    .select()
    .from(passkeys)
    .where(eq(passkeys.memberId, memberId))
    .orderBy(...newestFirst(passkeys));
}

export function findPasskey(db: Records, credentialId: string): Promise<PasskeyRecord | undefined> {
  return db.select().from(passkeys).where(eq(passkeys.credentialId, credentialId)).get();
}
