import { and, eq, gt, lte } from "drizzle-orm";
import type { ObjectDatabase } from "../../storage/database.ts";
import type { ChannelState } from "../channel.ts";
import { channelState } from "./schema.ts";

export class StoredChannelState implements ChannelState {
  private readonly database: ObjectDatabase;

  constructor(database: ObjectDatabase) {
    this.database = database;
  }

  get<Value>(key: string): Value | undefined {
    if (!this.database.exists) return undefined;
    const current = and(eq(channelState.key, key), gt(channelState.expiresAt, Date.now()));
    return this.database.db.select().from(channelState).where(current).get()?.value as Value | undefined;
  }

  set(key: string, value: unknown, { keepFor, askId }: { keepFor: number; askId?: string }): void {
    const set = { value, askId: askId ?? null, expiresAt: Date.now() + keepFor };
    this.database.transaction(() =>
      this.database.db
        .insert(channelState)
        .values({ key, ...set })
        .onConflictDoUpdate({ target: channelState.key, set })
        .run(),
    );
  }

  delete(key: string): void {
    if (this.database.exists) this.database.db.delete(channelState).where(eq(channelState.key, key)).run();
  }

  mention(askId: string): boolean {
    return Boolean(
      this.database.db
        .select({ key: channelState.key })
        .from(channelState)
        .where(eq(channelState.askId, askId))
        .get(),
    );
  }

  /** True if none is left. */
  prune(now: number): boolean {
    const { db } = this.database;
    db.delete(channelState).where(lte(channelState.expiresAt, now)).run();
    return !db.select({ key: channelState.key }).from(channelState).limit(1).get();
  }
}
