import { type DrizzleSqliteDODatabase, drizzle } from "drizzle-orm/durable-sqlite";

const APPLIED = "migrations";

/**
 * A Durable Object's SQLite database. Any id reaches an object, so the tables are made by the first
 * write: asking for something that does not exist stores nothing. Drizzle's own migrator cannot do
 * that, since it is asynchronous and always writes.
 */
export class ObjectDatabase {
  readonly db: DrizzleSqliteDODatabase & { $client: DurableObjectStorage };
  private readonly storage: DurableObjectStorage;
  private readonly migrations: readonly string[];
  private applied: number;

  constructor(storage: DurableObjectStorage, migrations: readonly string[]) {
    this.db = drizzle(storage);
    this.storage = storage;
    this.migrations = migrations;
    this.applied = storage.kv.get<number>(APPLIED) ?? 0;
    if (this.exists) this.migrate();
  }

  get exists(): boolean {
    return this.applied > 0;
  }

  transaction<Result>(write: () => Result): Result {
    this.migrate();
    return this.storage.transactionSync(write);
  }

  async erase(): Promise<void> {
    this.applied = 0;
    await this.storage.deleteAll();
  }

  private migrate(): void {
    if (this.applied >= this.migrations.length) return;
    this.storage.transactionSync(() => {
      const due = this.migrations
        .slice(this.applied)
        .flatMap((file) => file.split("--> statement-breakpoint"));
      for (const statement of due) this.storage.sql.exec(statement);
      this.storage.kv.put(APPLIED, this.migrations.length);
    });
    this.applied = this.migrations.length;
  }
}
