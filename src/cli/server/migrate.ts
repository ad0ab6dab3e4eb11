import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";

export interface Statement {
  sql: string;
  values?: string[];
}

/** Runs statements in one transaction, and gives the rows of the last. */
export type Batch = (statements: Statement[]) => Promise<Record<string, unknown>[]>;

/** A Worker that runs a `Batch`. Miniflare's own way from Node to D1 takes most of a second to start. */
export const BATCH_WORKER = `export default {
  async fetch(request, { DB, PASSWORD }) {
    if (request.headers.get("Authorization") !== PASSWORD) return new Response("Wrong password.", { status: 401 });
    const statements = (await request.json()).map(({ sql, values = [] }) => DB.prepare(sql).bind(...values));
    return DB.batch(statements).then(
      (replies) => Response.json(replies.at(-1).results),
      (error) => new Response(error.message, { status: 400 }),
    );
  },
};`;

/** Its port is open to every user of this machine, which is why it takes a password. */
export const batchOn =
  (miniflare: Miniflare, password: string): Batch =>
  async (statements) => {
    const init = { method: "POST", headers: { Authorization: password }, body: JSON.stringify(statements) };
    const reply = await miniflare.dispatchFetch("http://localhost", init);
    if (!reply.ok) throw new Error(await reply.text());
    return (await reply.json()) as Record<string, unknown>[];
  };

// The table that `wrangler d1 migrations apply` keeps.
const CREATE_TABLE = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT UNIQUE,
  applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL
)`;

/** Applies each migration that the database lacks, in one transaction with its row in `d1_migrations`. */
export async function migrate(batch: Batch, directory: string): Promise<void> {
  const known = readdirSync(directory)
    .filter((name) => name.endsWith(".sql"))
    .sort();
  const rows = await batch([{ sql: CREATE_TABLE }, { sql: "SELECT name FROM d1_migrations" }]);
  const applied = rows.map((row) => String(row.name));

  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new Error(`This data was written by a newer Holdpoint (it has ${unknown}). Upgrade to open it.`);
  }
  for (const name of known.filter((name) => !applied.includes(name))) {
    const statements = readFileSync(join(directory, name), "utf8")
      .split("--> statement-breakpoint")
      .filter((sql) => sql.trim())
      .map((sql) => ({ sql }));
    await batch([...statements, { sql: "INSERT INTO d1_migrations (name) VALUES (?)", values: [name] }]);
  }
}
