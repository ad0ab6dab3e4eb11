import { and, eq, gt, isNull, lte, or } from "drizzle-orm";
import type { Credential } from "../contract/access.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { Records, Write } from "../records/database.ts";
import { newestFirst, olderThan, paged } from "../records/paging.ts";
import { credentials, signInLinks } from "../records/schema/access.ts";
import { newId } from "../rules/ids.ts";
import { iso } from "../rules/time.ts";
import { hashOf, newSecret } from "./secrets.ts";

type Row = typeof credentials.$inferSelect;

function viewCredential({ id, kind, scope, label, createdAt, expiresAt }: Row): Credential {
  return { id, kind, scope, label, createdAt: iso(createdAt), expiresAt: iso(expiresAt) };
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
): Promise<Page<Credential>> {
  const live = or(isNull(credentials.expiresAt), gt(credentials.expiresAt, Date.now()));
  const rows = await db
    .select()
    .from(credentials)
    .where(and(eq(credentials.ownerId, ownerId), live, olderThan(credentials, cursor)))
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

export function mintLink(db: Records, memberId: string, lifetime: number): { code: string; writes: Write[] } {
  const code = newSecret("link");
  const now = Date.now();
  const tidy = db
    .delete(signInLinks)
    .where(and(eq(signInLinks.memberId, memberId), lte(signInLinks.expiresAt, now)));
  return {
    code,
    writes: [
      tidy,
      db
        .insert(signInLinks)
        .values({ hash: hashOf(code), memberId, createdAt: now, expiresAt: now + lifetime }),
    ],
  };
}

const usable = (code: string) =>
  and(eq(signInLinks.hash, hashOf(code)), gt(signInLinks.expiresAt, Date.now()));

/** Whose link it is. Looking spends nothing. */
export async function linkHolder(db: Records, code: string): Promise<string | null> {
  return (await db.select().from(signInLinks).where(usable(code)).get())?.memberId ?? null;
}

/** One statement, so that of two who spend a link at once only one gets its member. */
export async function spendLink(db: Records, code: string): Promise<string | null> {
  const [spent] = await db
    .delete(signInLinks)
    .where(usable(code))
    .returning({ memberId: signInLinks.memberId });
  return spent?.memberId ?? null;
}
