import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

interface Statement {
  bind(...values: unknown[]): Statement;
  all(): Promise<{ results: Record<string, unknown>[] }>;
}

/** The part of D1 that migrating needs. */
export interface Database {
  prepare(sql: string): Statement;
  batch(statements: Statement[]): Promise<unknown>;
}

// The table that `wrangler d1 migrations apply` keeps.
const CREATE_TABLE = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL
)`;

/** Applies each migration that the database lacks, in one transaction with its row in `d1_migrations`. */
export async function migrate(db: Database, directory: string): Promise<void> {
  const known = readdirSync(directory)
    .filter((name) => name.endsWith(".sql"))
    .sort();
  await db.prepare(CREATE_TABLE).all();
  const rows = await db.prepare("SELECT name FROM d1_migrations").all();
  const applied = rows.results.map((row) => String(row.name));

  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new Error(`This data was written by a newer Holdpoint (it has ${unknown}). Upgrade to open it.`);
  }
  for (const name of known.filter((name) => !applied.includes(name))) {
    const statements = readFileSync(join(directory, name), "utf8")
      .split("--> statement-breakpoint")
      .filter((sql) => sql.trim())
      .map((sql) => db.prepare(sql));
    await db.batch([...statements, db.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(name)]);
  }
}
