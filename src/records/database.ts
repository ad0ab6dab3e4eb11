import { type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type { Env } from "../env.ts";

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

const MOST_PARAMETERS = 100;

/** Rows in groups that each fit one insert. */
export function inChunks<Row extends object>(rows: Row[]): Row[][] {
  const size = Math.floor(MOST_PARAMETERS / Object.keys(rows[0] ?? { none: 0 }).length);
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, index) =>
    rows.slice(index * size, (index + 1) * size),
  );
}
