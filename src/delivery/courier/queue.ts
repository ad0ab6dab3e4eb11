import {
  and,
  asc,
  count,
  eq,
  gt,
  isNotNull,
  isNull,
  lt,
  lte,
  max,
  ne,
  notInArray,
  or,
  sql,
} from "drizzle-orm";
import { DAY, MINUTE } from "../../rules/time.ts";
import type { ObjectDatabase } from "../../storage/database.ts";
import type { Message } from "../channel.ts";
import { emptied, subjectOf } from "./messages.ts";
import { deliveries } from "./schema.ts";

export type Delivery = typeof deliveries.$inferSelect & { message: Message };

export const KEPT_FOR = 7 * DAY;
const KEPT_IDS = 20_000;
const KEPT_COPIES = 500;

/** After a recovery, what was failing is tried again at most this long after its last try. */
const RECOVERY_DELAY = 10 * MINUTE;

/** One destination's messages. Its methods expect the database to exist, which the first transaction sees to. */
export class Queue {
  private readonly db: ObjectDatabase["db"];

  constructor({ db }: ObjectDatabase) {
    this.db = db;
  }

  add(message: Message, now: number): void {
    this.db
      .insert(deliveries)
      .values({ id: message.id, subject: subjectOf(message), dueAt: now, touchedAt: now, message })
      .onConflictDoNothing()
      .run();
  }

  find(id: string): Delivery | undefined {
    const row = this.db.select().from(deliveries).where(eq(deliveries.id, id)).get();
    return row?.message ? { ...row, message: row.message } : undefined;
  }

  /** The delivery that is due first, among those about other subjects. */
  next(busySubjects: string[]): { id: string; dueAt: number | null } | undefined {
    return this.db
      .select({ id: deliveries.id, dueAt: deliveries.dueAt })
      .from(deliveries)
      .where(and(isNotNull(deliveries.dueAt), notInArray(deliveries.subject, busySubjects)))
      .orderBy(asc(deliveries.dueAt), asc(deliveries.seq))
      .limit(1)
      .get();
  }

  /** The other messages that wait, soonest first. */
  waitingBesides(id: string, limit: number): Message[] {
    return this.db
      .select({ message: deliveries.message })
      .from(deliveries)
      .where(and(isNotNull(deliveries.dueAt), ne(deliveries.id, id)))
      .orderBy(asc(deliveries.dueAt), asc(deliveries.seq))
      .limit(limit)
      .all()
      .flatMap(({ message }) => message ?? []);
  }

  /** Makes due what was put off, and not because it failed. */
  wake(now: number): void {
    this.db
      .update(deliveries)
      .set({ dueAt: now })
      .where(and(gt(deliveries.dueAt, now), isNull(deliveries.failingSince)))
      .run();
  }

  change(id: string, change: Partial<typeof deliveries.$inferSelect>): void {
    this.db.update(deliveries).set(change).where(eq(deliveries.id, id)).run();
  }

  /** The destination works again, so nothing need wait for hours. */
  hurry(now: number): void {
    const soon = sql`max(${now}, ${deliveries.touchedAt} + ${RECOVERY_DELAY})`;
    this.db
      .update(deliveries)
      .set({ dueAt: soon })
      .where(and(gt(deliveries.dueAt, now), gt(deliveries.dueAt, soon)))
      .run();
  }

  countWaiting(): number {
    return (
      this.db.select({ waiting: count() }).from(deliveries).where(isNotNull(deliveries.dueAt)).get()
        ?.waiting ?? 0
    );
  }

  abandonAll(): void {
    this.db
      .update(deliveries)
      .set({ dueAt: null, failingSince: null })
      .where(isNotNull(deliveries.dueAt))
      .run();
  }

  /** Whether something about the subject came after this notice. One sender's ids sort in its order. */
  hasLater(subject: string, id: string): boolean {
    const later = and(eq(deliveries.subject, subject), gt(deliveries.id, id));
    return this.db.select({ seq: deliveries.seq }).from(deliveries).where(later).get() !== undefined;
  }

  /** What waits is still sent, without its content. What has gone can no longer be sent again. */
  empty(subject: string): void {
    const about = this.db
      .select({ id: deliveries.id })
      .from(deliveries)
      .where(eq(deliveries.subject, subject));
    for (const { id } of about.all()) {
      const delivery = this.find(id);
      if (!delivery) continue;
      const message = emptied(delivery.message);
      if (message !== delivery.message)
        this.change(id, { message: delivery.dueAt === null ? null : message });
    }
  }

  dropCopies(upToSeq = Number.MAX_SAFE_INTEGER): void {
    const kept = and(isNull(deliveries.dueAt), lte(deliveries.seq, upToSeq), isNotNull(deliveries.message));
    this.db.update(deliveries).set({ message: null }).where(kept).run();
  }

  /** Keeps what has gone within its bounds. True if nothing at all is left. */
  prune(now: number): boolean {
    const newest =
      this.db
        .select({ seq: max(deliveries.seq) })
        .from(deliveries)
        .get()?.seq ?? 0;
    const gone = isNull(deliveries.dueAt);
    const old = or(lte(deliveries.seq, newest - KEPT_IDS), lt(deliveries.touchedAt, now - KEPT_FOR));
    this.db.delete(deliveries).where(and(gone, old)).run();
    this.dropCopies(newest - KEPT_COPIES);
    return !this.db.select({ seq: deliveries.seq }).from(deliveries).limit(1).get();
  }
}
