import { and, between, eq, gt, lte, sql } from "drizzle-orm";
import type { SignInLink } from "../contract/access.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { Records, Write } from "../records/database.ts";
import { newestFirst, olderThan, paged } from "../records/paging.ts";
import { signInLinks } from "../records/schema/access.ts";
import { iso } from "../rules/time.ts";
import { hashOf, newSecret } from "./secrets.ts";

type Row = typeof signInLinks.$inferSelect;

/** A link's id is the start of its hash, which gives nothing of its code away. */
const idOf = (hash: string): string => `lnk_${hash.slice(0, 20)}`;

function withId(id: string) {
  const start = /^lnk_([0-9a-f]{20})$/.exec(id)?.[1];
  return start ? between(signInLinks.hash, start, `${start}g`) : eq(signInLinks.hash, sql`''`);
}

const isOpen = () => gt(signInLinks.expiresAt, Date.now());

function viewLink({ hash, memberId, createdAt, expiresAt }: Row): SignInLink {
  return { id: idOf(hash), memberId, createdAt: iso(createdAt), expiresAt: iso(expiresAt) };
}

export function mintLink(
  db: Records,
  memberId: string,
  lifetime: number,
): { id: string; code: string; writes: Write[] } {
  const code = newSecret("link");
  const now = Date.now();
  const row = { hash: hashOf(code), memberId, createdAt: now, expiresAt: now + lifetime };
  const tidy = db
    .delete(signInLinks)
    .where(and(eq(signInLinks.memberId, memberId), lte(signInLinks.expiresAt, now)));
  return { id: idOf(row.hash), code, writes: [tidy, db.insert(signInLinks).values(row)] };
}

const usable = (code: string) => and(eq(signInLinks.hash, hashOf(code)), isOpen());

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

/** The links that still work, the last to expire first: one member's, or with null everyone's. */
export async function pageOfLinks(
  db: Records,
  memberId: string | null,
  { cursor, limit }: PageQuery,
): Promise<Page<SignInLink>> {
  const order = { createdAt: signInLinks.expiresAt, id: signInLinks.hash };
  const rows = await db
    .select()
    .from(signInLinks)
    .where(and(isOpen(), memberId ? eq(signInLinks.memberId, memberId) : undefined, olderThan(order, cursor)))
    .orderBy(...newestFirst(order))
    .limit(limit + 1);
  const positioned = rows.map((row) => ({ createdAt: row.expiresAt, id: row.hash, row }));
  return paged(positioned, limit, ({ row }) => viewLink(row));
}

export async function findLink(db: Records, id: string): Promise<SignInLink | null> {
  const row = await db
    .select()
    .from(signInLinks)
    .where(and(withId(id), isOpen()))
    .get();
  return row ? viewLink(row) : null;
}

export function dropLink(db: Records, id: string): Write {
  return db.delete(signInLinks).where(withId(id));
}

export function dropLinksOf(db: Records, memberId: string): Write {
  return db.delete(signInLinks).where(eq(signInLinks.memberId, memberId));
}
