import { earliest, MINUTE, SECOND } from "../rules/time.ts";
import type { ObjectDatabase } from "../storage/database.ts";
import { within } from "../storage/timing.ts";
import { RECORDS, recordsDueAt } from "./destinations.ts";
import { append, countLetters, firstLetters, removeThrough, waitingLanes } from "./queue.ts";

/** These keep one batch within D1's 50 queries an invocation, and far from the Worker's memory. */
const BATCH_LETTERS = 40;
const BATCH_WEIGHT = 1_000_000;
const DELIVERY_TIMEOUT = 20 * SECOND;
const LAGGING_AFTER = 10 * SECOND;

export interface Letter<Message> {
  destination: string;
  message: Message;
  weight?: number;
  /** Not before this. Letters to one destination still go in order. */
  dueAt?: number;
}

export interface Carrier<Message> {
  /** Must be safe to repeat. The letters that it returns are queued as the delivered ones are removed. */
  deliver(destination: string, messages: Message[]): Promise<Letter<Message>[] | undefined>;
  /** A destination has been failing since then, or, with null, has caught up. */
  lagging(destination: string, lag: { since: number; error: unknown } | null): void;
  /** Called after each change to the queue that no caller's transaction made. */
  rearm(): void;
}

interface Lane {
  dueAt: number;
  running: Promise<boolean> | null;
  failures: number;
  delivered: number;
}

/**
 * A durable, ordered hand-off. Letters are queued in the transaction that causes them. Each destination
 * has its own lane, so one that fails or hangs holds up no other.
 */
export class Outbox<Message> {
  private readonly database: ObjectDatabase;
  private readonly carrier: Carrier<Message>;
  private readonly lanes = new Map<string, Lane>();
  private recordsSentAt = 0;

  constructor(database: ObjectDatabase, carrier: Carrier<Message>) {
    this.database = database;
    this.carrier = carrier;
    if (!database.exists) return;
    for (const { destination, dueAt } of waitingLanes(database).all()) {
      this.lanes.set(destination, { dueAt: dueAt ?? 0, running: null, failures: 0, delivered: 0 });
    }
  }

  get destinations(): string[] {
    return [...this.lanes.keys()];
  }

  get nextDueAt(): number | null {
    return earliest([...this.lanes.values()].map(({ dueAt }) => dueAt));
  }

  /** Call it inside a transaction. */
  add({ destination, message, weight = 0, dueAt = this.soonest(destination) }: Letter<Message>): void {
    append(this.database).run({ destination, message, weight, dueAt });
    if (!this.lanes.has(destination))
      this.lanes.set(destination, { dueAt, running: null, failures: 0, delivered: 0 });
  }

  /** Takes back what is queued for a destination. False if any of it may already have gone. */
  recall(destination: string): boolean {
    const lane = this.lanes.get(destination);
    if (!lane || lane.running || lane.failures > 0) return false;
    removeThrough(this.database).run({ destination, id: Number.MAX_SAFE_INTEGER });
    this.lanes.delete(destination);
    return true;
  }

  /** Sends one batch to each destination that is due. */
  async sendDue(now: number): Promise<void> {
    const due = [...this.lanes].filter(([, lane]) => lane.dueAt <= now);
    await Promise.all(due.map(([destination, lane]) => this.run(destination, lane)));
  }

  /** Sends now, and says whether all that was queued for the destination has arrived. */
  async flush(destination: string): Promise<boolean> {
    const lane = this.lanes.get(destination);
    if (!lane) return true;
    // Letters go in order, so those queued later need not be waited for.
    const target = lane.delivered + (countLetters(this.database).get({ destination })?.letters ?? 0);
    do {
      if (!(await this.run(destination, lane))) return false;
    } while (lane.delivered < target && this.lanes.get(destination) === lane);
    return true;
  }

  private soonest(destination: string): number {
    return destination === RECORDS ? recordsDueAt(Date.now(), this.recordsSentAt) : Date.now();
  }

  private run(destination: string, lane: Lane): Promise<boolean> {
    if (lane.running) return lane.running;
    if (destination === RECORDS) this.recordsSentAt = Date.now();
    // If the object dies in mid-delivery, this is when the alarm tries again.
    lane.dueAt = Date.now() + DELIVERY_TIMEOUT;
    lane.running = this.sendBatch(destination, lane).finally(() => {
      lane.running = null;
      this.carrier.rearm();
    });
    return lane.running;
  }

  private async sendBatch(destination: string, lane: Lane): Promise<boolean> {
    const batch = this.head(destination, BATCH_LETTERS);
    const [first] = batch;
    if (first) {
      try {
        const messages = batch.map(({ message }) => message as Message);
        const further = await within(
          DELIVERY_TIMEOUT,
          this.carrier.deliver(destination, messages),
          "late" as const,
        );
        if (further === "late") throw new Error("The destination did not answer in time.");
        this.database.transaction(() => {
          removeThrough(this.database).run({ destination, id: batch.at(-1)?.id });
          for (const letter of further ?? []) this.add(letter);
        });
      } catch (error) {
        this.backOff(destination, lane, first.dueAt, error);
        return false;
      }
      lane.delivered += batch.length;
      if (Date.now() - first.dueAt > LAGGING_AFTER) this.carrier.lagging(destination, null);
    }
    const [next] = this.head(destination, 1);
    if (next) Object.assign(lane, { dueAt: next.dueAt, failures: 0 });
    else this.lanes.delete(destination);
    return true;
  }

  /** The delay grows with the letter's age and not with a count, so a failure writes nothing. */
  private backOff(destination: string, lane: Lane, since: number, error: unknown): void {
    const now = Date.now();
    lane.failures++;
    lane.dueAt = now + Math.min(Math.max(Math.round((now - since) / 2), 200), MINUTE);
    if (now - since > LAGGING_AFTER) this.carrier.lagging(destination, { since, error });
  }

  private head(destination: string, limit: number) {
    const rows = firstLetters(this.database).all({ destination, limit });
    let weight = 0;
    return rows.filter((row, index) => {
      weight += row.weight;
      return index === 0 || weight <= BATCH_WEIGHT;
    });
  }
}
