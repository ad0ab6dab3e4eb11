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
    if (this.exists) this.makeTables();
  }

  get exists(): boolean {
    return this.applied > 0;
  }

  transaction<Result>(write: () => Result): Result {
    this.makeTables();
    return this.storage.transactionSync(write);
  }

  /** For a write that may need no table, and calls `makeTables` if it does. */
  transactionWithoutTables<Result>(write: () => Result): Result {
    const { applied } = this;
    try {
      return this.storage.transactionSync(write);
    } catch (error) {
      this.applied = applied;
      throw error;
    }
  }

  async erase(): Promise<void> {
    this.applied = 0;
    await this.storage.deleteAll();
    // Self-hosted, this takes the lock on the new, empty file, which the launcher would otherwise delete while it is open.
    this.storage.sql.exec("select count(*) from sqlite_master").one();
  }

  /** Applies the migrations that are due. */
  makeTables(): void {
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
