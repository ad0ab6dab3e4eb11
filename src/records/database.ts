import { getTableColumns, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Env } from "../env.ts";
import { printJson } from "../rules/large-calls.ts";

export type Records = DrizzleD1Database;
export type Write = BatchItem<"sqlite">;

export function recordsOf(env: Env): Records {
  return drizzle(env.DB);
}

/** All of the writes, or none. */
export async function atomically(db: Records, writes: Write[]): Promise<void> {
  const [first, ...rest] = writes;
  if (first) await db.batch([first, ...rest]);
}

/** A list of any length as one parameter, for `in`: D1 binds at most 100. */
export function listOf(values: readonly (string | number)[]): SQL {
  return sql`(select value from json_each(${JSON.stringify(values)}))`;
}

/** At three bytes each, fewer than the 2 MB that D1 takes in one value. */
const MOST_CHARS = 600_000;

/**
 * Rows for `insert(table).select(…)`, in as few statements as will hold them. They travel as one JSON
 * parameter: D1 binds at most 100, and a statement that never changes is built and compiled quickly.
 */
export function rowsFor<Table extends SQLiteTable>(
  table: Table,
  rows: Required<Table["$inferInsert"]>[],
): SQL[] {
  const columns = Object.entries(getTableColumns(table));
  const values = columns.map(
    ([, { dataType, name }], index) =>
      `${dataType === "json" ? `nullif(value -> ${index}, 'null')` : `value ->> ${index}`} as "${name}"`,
  );
  const chunks: string[][] = [];
  let chars = Number.POSITIVE_INFINITY;
  for (const row of rows) {
    const text = printJson(columns.map(([name]) => row[name]));
    if (chars + text.length > MOST_CHARS) {
      chunks.push([]);
      chars = 0;
    }
    chunks.at(-1)?.push(text);
    chars += text.length;
  }
  return chunks.map((chunk) => {
    // With an `offset`, SQLite prints each row once, and not again for each of its columns.
    const each = sql`(select value from json_each(${`[${chunk.join()}]`}) limit -1 offset 0)`;
    // Without a `where`, it would take the `on` of an upsert for that of a join.
    return sql`select ${sql.raw(values.join())} from ${each} where true`;
  });
}
