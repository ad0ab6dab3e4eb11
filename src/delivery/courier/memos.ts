import { and, eq, gt, lte } from "drizzle-orm";
import type { ObjectDatabase } from "../../storage/database.ts";
import type { Memos } from "../channel.ts";
import { memos } from "./schema.ts";

export class StoredMemos implements Memos {
  private readonly database: ObjectDatabase;

  constructor(database: ObjectDatabase) {
    this.database = database;
  }

  get<Value>(key: string): Value | undefined {
    if (!this.database.exists) return undefined;
    const current = and(eq(memos.key, key), gt(memos.expiresAt, Date.now()));
    return this.database.db.select().from(memos).where(current).get()?.value as Value | undefined;
  }

  set(key: string, value: unknown, { keepFor, askId }: { keepFor: number; askId?: string }): void {
    const set = { value, askId: askId ?? null, expiresAt: Date.now() + keepFor };
    this.database.transaction(() =>
      this.database.db
        .insert(memos)
        .values({ key, ...set })
        .onConflictDoUpdate({ target: memos.key, set })
        .run(),
    );
  }

  delete(key: string): void {
    if (this.database.exists) this.database.db.delete(memos).where(eq(memos.key, key)).run();
  }

  mention(askId: string): boolean {
    return Boolean(
      this.database.db.select({ key: memos.key }).from(memos).where(eq(memos.askId, askId)).get(),
    );
  }

  /** True if none is left. */
  prune(now: number): boolean {
    const { db } = this.database;
    db.delete(memos).where(lte(memos.expiresAt, now)).run();
    return !db.select({ key: memos.key }).from(memos).limit(1).get();
  }
}
