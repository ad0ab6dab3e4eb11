import { inArray, sql } from "drizzle-orm";
import type { AskRecord } from "../rules/ask/state.ts";
import { parsePrinted } from "../rules/large-calls.ts";
import { listOf, type Records } from "./database.ts";
import { cursorAt } from "./paging.ts";
import { asks, type tasks } from "./schema/records.ts";

type Sized = typeof asks | typeof tasks;

const SMALL = 16_384;
/** In characters of large records: for the API, and for a web page, which shows only the headline of each. */
export const READ_BUDGET = { api: 4_000_000, page: 600_000 };
/** What a list of asks is read for, which decides how much of its large records it takes. */
export type Reading = keyof typeof READ_BUDGET | "headlines";

/**
 * A row may be nearly 2 MB, and 200 of those would not fit in a Worker. So a list selects these
 * columns, which leave a large record out, and `withRecords` fetches as many as there is room for.
 */
export function listedColumns(table: Sized) {
  const { id, createdAt, size } = table;
  return {
    id,
    createdAt,
    size,
    small: sql<string | null>`case when ${size} <= ${SMALL} then ${table.record} end`,
  };
}

interface Listed {
  id: string;
  createdAt: number;
  size: number;
  small: string | null;
}

/** The first rows: all of them, or as many as fit. */
function fittingIn(budget: number, rows: Listed[]): Listed[] {
  let total = 0;
  return rows.filter(({ size, small }, index) => {
    total += small === null ? size : 0;
    return index === 0 || total <= budget;
  });
}

/** The first rows with their records. `text` is how a large record is read. */
export async function withRecords<Table extends Sized>(
  db: Records,
  table: Table,
  rows: Listed[],
  budget = READ_BUDGET.api,
  text = sql<string>`${table.record}`,
) {
  const fitting = fittingIn(budget, rows);
  const largeIds = fitting.filter(({ small }) => small === null).map(({ id }) => id);
  const large =
    largeIds.length > 0
      ? await db
          .select({ id: table.id, text })
          .from(table as Sized)
          .where(inArray(table.id, listOf(largeIds)))
      : [];
  const texts = new Map(large.map(({ id, text }) => [id, text]));
  return fitting.flatMap(({ id, createdAt, small }) => {
    const text = small ?? texts.get(id);
    return text ? [{ id, createdAt, record: parsePrinted(text) as Table["$inferSelect"]["record"] }] : [];
  });
}

/** Asks of which a page shows only the headlines. Past its budget, a large call comes with no arguments. */
export async function forHeadlines(db: Records, rows: Listed[]): Promise<AskRecord[]> {
  const whole = fittingIn(READ_BUDGET.page, rows).map(({ id }) => id);
  const text = sql<string>`iif(${inArray(asks.id, listOf(whole))}, ${asks.record}, json_replace(${asks.record},
    '$.content.tool.arguments', json_object(), '$.settlement.editedArguments', json_object()))`;
  return (await withRecords(db, asks, rows, READ_BUDGET.api, text)).map(({ record }) => record);
}

/** A page from rows that were fetched with `limit + 1`. It ends early if its records are large. */
export async function pageOfRecords<Table extends Sized>(
  db: Records,
  table: Table,
  rows: Listed[],
  limit: number,
) {
  const loaded = await withRecords(db, table, rows.slice(0, limit));
  const last = loaded.at(-1);
  const more = last !== undefined && last.id !== rows.at(-1)?.id;
  return { items: loaded.map(({ record }) => record), next: more ? cursorAt(last) : null };
}
