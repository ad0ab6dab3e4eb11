import { and, eq, gt, isNull, lte, or } from "drizzle-orm";
import type { Credential } from "../contract/access.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { Records, Write } from "../records/database.ts";
import { newestFirst, olderThan, paged } from "../records/paging.ts";
import { credentials } from "../records/schema/access.ts";
import { newId } from "../rules/ids.ts";
import { iso, MINUTE } from "../rules/time.ts";
import { describeError, log } from "../storage/log.ts";
import { hashOf, newSecret } from "./secrets.ts";

type Row = typeof credentials.$inferSelect;

function viewCredential({
  id,
  kind,
  scope,
  label,
  lastChars,
  createdAt,
  lastUsedAt,
  expiresAt,
}: Row): Credential {
  return {
    id,
    kind,
    scope,
    label,
    lastChars,
    createdAt: iso(createdAt),
    lastUsedAt: iso(lastUsedAt),
    expiresAt: iso(expiresAt),
  };
}

export type Grant = Pick<Row, "kind" | "ownerId"> &
  Partial<Pick<Row, "scope" | "label" | "sessionId" | "expiresAt">>;

/** A new credential. It works once the writes are committed, and its secret is never stored. */
export function mintCredential(
  db: Records,
  grant: Grant,
): { secret: string; credential: Credential; writes: Write[] } {
  const secret = newSecret(grant.kind);
  const now = Date.now();
  const { scope = null, label = null, sessionId = null, expiresAt = null } = grant;
  const row = {
    ...grant,
    scope,
    label,
    sessionId,
    expiresAt,
    id: newId("key"),
    hash: hashOf(secret),
    lastChars: secret.slice(-4),
    createdAt: now,
    lastUsedAt: null,
  };
  const tidy = db
    .delete(credentials)
    .where(and(eq(credentials.ownerId, grant.ownerId), lte(credentials.expiresAt, now)));
  return { secret, credential: viewCredential(row), writes: [tidy, db.insert(credentials).values(row)] };
}

export async function pageOfCredentials(
  db: Records,
  ownerId: string,
  { cursor, limit }: PageQuery,
  kind?: Credential["kind"],
): Promise<Page<Credential>> {
  const live = or(isNull(credentials.expiresAt), gt(credentials.expiresAt, Date.now()));
  const rows = await db
    .select()
    .from(credentials)
    .where(
      and(
        eq(credentials.ownerId, ownerId),
        kind && eq(credentials.kind, kind),
        live,
        olderThan(credentials, cursor),
      ),
    )
    .orderBy(...newestFirst(credentials))
    .limit(limit + 1);
  return paged(rows, limit, viewCredential);
}

const owned = (ownerId: string, id: string) => and(eq(credentials.id, id), eq(credentials.ownerId, ownerId));

export async function findCredential(db: Records, ownerId: string, id: string): Promise<Credential | null> {
  const row = await db.select().from(credentials).where(owned(ownerId, id)).get();
  return row ? viewCredential(row) : null;
}

export function dropCredential(db: Records, ownerId: string, id: string): Write {
  return db.delete(credentials).where(owned(ownerId, id));
}

/** A use is recorded this often at most, so that a busy key does not cost a write with each request. */
const USE_RECORDED_EVERY = 5 * MINUTE;

export async function recordUse(db: Records, id: string, lastUsedAt: number | null): Promise<void> {
  const now = Date.now();
  if (lastUsedAt !== null && now - lastUsedAt < USE_RECORDED_EVERY) return;
  try {
    await db.update(credentials).set({ lastUsedAt: now }).where(eq(credentials.id, id));
  } catch (error) {
    // Asking and answering must go on while D1 takes no writes.
    log("warn", "credential.use_unrecorded", { error: describeError(error) });
  }
}
