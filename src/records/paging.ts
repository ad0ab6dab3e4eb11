import { desc, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { invalid, type Problem } from "../contract/errors.ts";
import type { Page } from "../contract/values.ts";

interface Dated {
  createdAt: SQLiteColumn;
  id: SQLiteColumn;
}

interface Position {
  createdAt: number;
  id: string;
}

export const badCursor = (): Problem =>
  invalid("cursor", "Not a cursor. Pass the `next` of the page before, unchanged.");

export function cursorAt({ createdAt, id }: Position): string {
  return Buffer.from(`${createdAt}:${id}`).toString("base64url");
}

export function positionOf(cursor: string): Position {
  const [, at, id] = /^(\d{1,16}):(.+)$/s.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (id === undefined) throw badCursor();
  return { createdAt: Number(at), id };
}

export function olderThan(table: Dated, cursor: string | undefined): SQL | undefined {
  if (!cursor) return undefined;
  const { createdAt, id } = positionOf(cursor);
  return sql`(${table.createdAt}, ${table.id}) < (${createdAt}, ${id})`;
}

export const newestFirst = (table: Dated): SQL[] => [desc(table.createdAt), desc(table.id)];

/** A page from rows that were fetched with `limit + 1`. */
export function paged<Row extends Position, Item>(
  rows: Row[],
  limit: number,
  view: (row: Row) => Item,
): Page<Item> {
  const kept = rows.slice(0, limit);
  const last = kept.at(-1);
  return { items: kept.map(view), next: rows.length > limit && last ? cursorAt(last) : null };
}

export function mapPage<From, To>({ items, next }: Page<From>, view: (item: From) => To): Page<To> {
  return { items: items.map(view), next };
}

/** Every item of a list, a page at a time. */
export async function* everyItem<Item>(
  fetchPage: (cursor: string | undefined) => Promise<Page<Item>>,
): AsyncIterable<Item> {
  let cursor: string | undefined;
  do {
    const page = await fetchPage(cursor);
    yield* page.items;
    cursor = page.next ?? undefined;
  } while (cursor);
}
