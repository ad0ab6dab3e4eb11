import { type DrizzleSqliteDODatabase, drizzle } from "drizzle-orm/durable-sqlite";
import type { ObjectDatabase } from "./database.ts";

let target: SqlStorage;

const shared = drizzle({
  get sql() {
    return target;
  },
} as DurableObjectStorage);

/**
 * A query that is built once and run by any object. Building one costs more than running it, and most
 * objects are too short-lived to prepare their own. Run it at once: `find(database).get({ id })`.
 */
export function prepared<Query>(
  build: (db: DrizzleSqliteDODatabase) => { prepare(): Query },
): (database: ObjectDatabase) => Query {
  let query: Query | undefined;
  return (database) => {
    target = database.db.$client.sql;
    query ??= build(shared).prepare();
    return query;
  };
}
