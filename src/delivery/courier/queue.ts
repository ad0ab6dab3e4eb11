import { and, asc, eq, gt, isNotNull, isNull, lt, lte, max, notInArray, or, sql } from "drizzle-orm";
import { DAY, MINUTE } from "../../rules/time.ts";
import type { ObjectDatabase } from "../../storage/database.ts";
import type { Mail } from "../channel.ts";
import { emptied, subjectOf } from "./mail.ts";
import { parcels } from "./schema.ts";

export type Parcel = typeof parcels.$inferSelect & { mail: Mail };

export const KEPT_FOR = 7 * DAY;
const KEPT_IDS = 20_000;
const KEPT_COPIES = 500;

/** After a recovery, what was failing is tried again at most this long after its last try. */
const RECOVERY_DELAY = 10 * MINUTE;

/** One destination's mail. Its methods expect the database to exist, which the first transaction sees to. */
export class Queue {
  private readonly db: ObjectDatabase["db"];

  constructor({ db }: ObjectDatabase) {
    this.db = db;
  }

  add(mail: Mail, now: number): void {
    this.db
      .insert(parcels)
      .values({ id: mail.id, subject: subjectOf(mail), dueAt: now, touchedAt: now, mail })
      .onConflictDoNothing()
      .run();
  }

  find(id: string): Parcel | undefined {
    const row = this.db.select().from(parcels).where(eq(parcels.id, id)).get();
    return row?.mail ? { ...row, mail: row.mail } : undefined;
  }

  /** The parcel that is due first, among those about other subjects. */
  next(busySubjects: string[]): { id: string; dueAt: number | null } | undefined {
    return this.db
      .select({ id: parcels.id, dueAt: parcels.dueAt })
      .from(parcels)
      .where(and(isNotNull(parcels.dueAt), notInArray(parcels.subject, busySubjects)))
      .orderBy(asc(parcels.dueAt), asc(parcels.seq))
      .limit(1)
      .get();
  }

  change(id: string, change: Partial<typeof parcels.$inferSelect>): void {
    this.db.update(parcels).set(change).where(eq(parcels.id, id)).run();
  }

  /** The destination works again, so nothing need wait for hours. */
  hurry(now: number): void {
    const soon = sql`max(${now}, ${parcels.touchedAt} + ${RECOVERY_DELAY})`;
    this.db
      .update(parcels)
      .set({ dueAt: soon })
      .where(and(gt(parcels.dueAt, now), gt(parcels.dueAt, soon)))
      .run();
  }

  abandonAll(): void {
    this.db.update(parcels).set({ dueAt: null, failingSince: null }).where(isNotNull(parcels.dueAt)).run();
  }

  /** What waits is still sent, without its content. What has gone can no longer be sent again. */
  empty(subject: string): void {
    const about = this.db.select({ id: parcels.id }).from(parcels).where(eq(parcels.subject, subject));
    for (const { id } of about.all()) {
      const parcel = this.find(id);
      if (!parcel) continue;
      const mail = emptied(parcel.mail);
      if (mail !== parcel.mail) this.change(id, { mail: parcel.dueAt === null ? null : mail });
    }
  }

  dropCopies(upToSeq = Number.MAX_SAFE_INTEGER): void {
    const kept = and(isNull(parcels.dueAt), lte(parcels.seq, upToSeq), isNotNull(parcels.mail));
    this.db.update(parcels).set({ mail: null }).where(kept).run();
  }

  /** Keeps what has gone within its bounds. True if nothing at all is left. */
  prune(now: number): boolean {
    const newest =
      this.db
        .select({ seq: max(parcels.seq) })
        .from(parcels)
        .get()?.seq ?? 0;
    const gone = isNull(parcels.dueAt);
    const old = or(lte(parcels.seq, newest - KEPT_IDS), lt(parcels.touchedAt, now - KEPT_FOR));
    this.db.delete(parcels).where(and(gone, old)).run();
    this.dropCopies(newest - KEPT_COPIES);
    return !this.db.select({ seq: parcels.seq }).from(parcels).limit(1).get();
  }
}
