import type { DeliveryAttempt } from "../../contract/delivery.ts";
import { Problem } from "../../contract/errors.ts";
import { afterSend, nextTryAt } from "../../rules/retries.ts";
import { SECOND } from "../../rules/time.ts";
import { describeError, log } from "../../storage/log.ts";
import type { Channel, Failure, Message, Recipient, Result } from "../channel.ts";
import { ringInbox } from "../inbox.ts";
import { recordHealth } from "./health.ts";
import { mayDeliver } from "./messages.ts";
import type { Delivery, Queue } from "./queue.ts";
import { scheduleOf } from "./schedule.ts";
import type { CourierStore } from "./store.ts";

export interface Route {
  channel: Channel;
  recipient: Recipient;
}

/** If the object dies in mid-delivery, this is when its alarm tries again. */
const WATCHDOG = 5 * SECOND;
const TIDY_EVERY = 250;

/** Decides which delivery goes when, sends it, and records the result. */
export class Dispatcher {
  private readonly store: CourierStore;
  private readonly changed: () => void;
  private readonly inFlight = new Map<Delivery, Promise<void>>();
  private lanes = 1;
  private readyAt = 0;

  constructor(store: CourierStore, changed: () => void) {
    this.store = store;
    this.changed = changed;
  }

  get idle(): boolean {
    return this.inFlight.size === 0;
  }

  /** Resolves once what is under way now has been recorded. */
  drained(): Promise<unknown> {
    return Promise.all(this.inFlight.values());
  }

  nextAt(): number {
    return Math.min(this.upNext()?.at ?? Infinity, this.idle ? Infinity : Date.now() + WATCHDOG);
  }

  hasWork(): boolean {
    return (this.upNext()?.at ?? Infinity) <= Date.now();
  }

  /** Starts what is due, and waits for none of it. */
  launch(route: Route): void {
    this.lanes = route.channel.lanes;
    for (let next = this.upNext(); next && next.at <= Date.now(); next = this.upNext()) {
      const delivery = this.store.queue.find(next.id);
      if (!delivery) throw new Error("A delivery is due that holds no message.");
      this.send(route, delivery).catch((error) =>
        log("error", "delivery.unrecorded", { error: describeError(error) }),
      );
    }
  }

  /** One attempt, or null if there was nothing to send. */
  async send(route: Route, delivery: Delivery): Promise<DeliveryAttempt | null> {
    const { channel, recipient } = route;
    const began = Date.now();
    const finished = Promise.withResolvers<void>();
    this.inFlight.set(delivery, finished.promise);
    try {
      const outcome = await deliver(route, delivery, this.store.queue);
      if (!this.store.exists) return null;
      if ("until" in outcome) {
        if (this.store.queue.find(delivery.id))
          this.store.queue.change(delivery.id, { dueAt: outcome.until, failingSince: null });
        return null;
      }
      const { result, others = [] } = outcome;
      this.recordResult(channel, delivery, result);
      if (result.kind !== "failed")
        for (const { id } of others)
          this.store.queue.change(id, {
            touchedAt: Date.now(),
            dueAt: null,
            failingSince: null,
            message: null,
          });
      if (result.kind === "skipped") return null;
      this.readyAt = afterSend(channel.pace(recipient.destination), this.readyAt, Date.now());
      if (!("error" in result) && recipient.destination.failingSince !== null)
        this.store.queue.hurry(Date.now());
      const attempt = this.logAttempt(delivery, result, began);
      await recordHealth(recipient, channel, result);
      // Pages list a webhook's attempts, and the health of any destination. The next delivery need not wait.
      if (channel.name === "webhook" || "error" in result || recipient.destination.failingSince !== null)
        void ringInbox(recipient.env);
      // The alarm that tidies also finds that the destination has closed.
      if (result.kind === "gone" && this.store.exists) this.store.setStatus({ tidyAt: 0 });
      return attempt;
    } finally {
      this.inFlight.delete(delivery);
      finished.resolve();
      this.changed();
    }
  }

  private upNext(): { id: string; at: number } | null {
    if (!this.store.exists || this.inFlight.size >= this.lanes) return null;
    const next = this.store.queue.next([...this.inFlight.keys()].map(({ subject }) => subject));
    const { pausedUntil, heldUntil } = this.store.status;
    return next ? { id: next.id, at: Math.max(next.dueAt ?? 0, pausedUntil, heldUntil, this.readyAt) } : null;
  }

  private recordResult(channel: Channel, delivery: Delivery, result: Result): void {
    if (result.kind === "more") return;
    const touchedAt = Date.now();
    const retry =
      result.kind === "failed" && delivery.message.type !== "test" && this.retry(channel, delivery, result);
    const copy = channel.keepsCopies ? {} : { message: null };
    this.store.queue.change(delivery.id, {
      touchedAt,
      ...(retry || { dueAt: null, failingSince: null, ...copy }),
    });
  }

  private retry({ retryPolicy }: Channel, delivery: Delivery, failure: Failure): Partial<Delivery> | null {
    const now = Date.now();
    const since = delivery.failingSince ?? now;
    const at = nextTryAt(retryPolicy, { since, retryAfter: failure.retryAfter }, now, Math.random());
    // Its content may have been dropped while it was under way.
    if (at === null || !this.store.queue.find(delivery.id)) return null;
    if (failure.pauseFor) this.store.setStatus({ pausedUntil: now + failure.pauseFor });
    else if (failure.holdsAll) this.store.setStatus({ heldUntil: at });
    return { failingSince: since, dueAt: failure.holdsAll ? (delivery.dueAt ?? at) : at };
  }

  private logAttempt(delivery: Delivery, result: Exclude<Result, { kind: "skipped" }>, at: number) {
    const { attempts } = this.store;
    const count = attempts.add({
      deliveryId: delivery.id,
      type: delivery.message.type,
      at,
      ms: Date.now() - at,
      status: result.status ?? null,
      error: "error" in result ? result.error : null,
    });
    if (count % TIDY_EVERY === 0) this.store.tidy();
    return attempts.page({ limit: 1 }).items[0] ?? null;
  }
}

/** How a delivery went, and which others went with it; or until when it is put off. */
type Outcome = { result: Result; others?: Message[] } | { until: number };

async function deliver({ channel, recipient }: Route, { message }: Delivery, queue: Queue): Promise<Outcome> {
  const skipped: Outcome = { result: { kind: "skipped" } };
  try {
    if (!mayDeliver(recipient, message)) return skipped;
    const schedule = await scheduleOf(channel, recipient, message, queue);
    if ("until" in schedule) return schedule.until === null ? skipped : { until: schedule.until };
    return { ...schedule, result: await channel.deliver(recipient, message, schedule.others) };
  } catch (error) {
    if (error instanceof Problem) return { result: { kind: "failed", error: error.message } };
    log("error", "delivery.failed", { destination: recipient.destination.id, error: describeError(error) });
    return { result: { kind: "failed", error: "The server could not prepare it. Its log says why." } };
  }
}
