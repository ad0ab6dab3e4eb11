import { desc, eq, lt, lte, max, or, sql } from "drizzle-orm";
import type { DeliveryAttempt } from "../../contract/delivery.ts";
import type { Page, PageQuery } from "../../contract/values.ts";
import { badCursor } from "../../records/paging.ts";
import { iso } from "../../rules/time.ts";
import type { ObjectDatabase } from "../../storage/database.ts";
import { KEPT_FOR } from "./queue.ts";
import { attempts, deliveries } from "./schema.ts";

const KEPT_ATTEMPTS = 1000;

/** What was tried, and how it went. It holds no content. */
export class AttemptLog {
  private readonly db: ObjectDatabase["db"];

  constructor({ db }: ObjectDatabase) {
    this.db = db;
  }

  /** Returns the attempt's number. */
  add(attempt: typeof attempts.$inferInsert): number {
    return this.db.insert(attempts).values(attempt).returning({ seq: attempts.seq }).get().seq;
  }

  page({ cursor, limit }: PageQuery): Page<DeliveryAttempt> {
    if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) throw badCursor();
    const rows = this.db
      .select({
        attempt: attempts,
        dueAt: deliveries.dueAt,
        kept: sql<number>`${deliveries.message} is not null`,
      })
      .from(attempts)
      .leftJoin(deliveries, eq(deliveries.id, attempts.deliveryId))
      .where(cursor ? lt(attempts.seq, Number(cursor)) : undefined)
      .orderBy(desc(attempts.seq))
      .limit(limit + 1)
      .all();
    const items = rows.slice(0, limit).map(({ attempt, dueAt, kept }) => ({
      id: String(attempt.seq),
      eventId: attempt.deliveryId,
      type: attempt.type,
      at: iso(attempt.at),
      durationMs: attempt.ms,
      ok: attempt.error === null,
      status: attempt.status,
      error: attempt.error,
      retryAt: iso(dueAt),
      redeliverable: kept === 1,
    }));
    return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
  }

  prune(now: number): void {
    const newest =
      this.db
        .select({ seq: max(attempts.seq) })
        .from(attempts)
        .get()?.seq ?? 0;
    this.db
      .delete(attempts)
      .where(or(lte(attempts.seq, newest - KEPT_ATTEMPTS), lt(attempts.at, now - KEPT_FOR)))
      .run();
  }
}
