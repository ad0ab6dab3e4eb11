import type { DeliveryAttempt } from "../../contract/delivery.ts";
import { Problem } from "../../contract/errors.ts";
import { afterSend, nextTryAt } from "../../rules/retries.ts";
import { SECOND } from "../../rules/time.ts";
import { describeError, log } from "../../storage/log.ts";
import type { Channel, Failure, Post, Result } from "../channel.ts";
import { ringInbox } from "../inbox.ts";
import { recordHealth } from "./health.ts";
import { mayCarry } from "./mail.ts";
import type { Parcel } from "./queue.ts";
import type { CourierStore } from "./store.ts";

export interface Route {
  channel: Channel;
  post: Post;
}

/** If the object dies in mid-delivery, this is when its alarm tries again. */
const WATCHDOG = 5 * SECOND;
const TIDY_EVERY = 250;

/** Decides which parcel goes when, sends it, and files the result. */
export class Dispatcher {
  private readonly store: CourierStore;
  private readonly changed: () => void;
  private readonly flying = new Map<Parcel, Promise<void>>();
  private lanes = 1;
  private readyAt = 0;

  constructor(store: CourierStore, changed: () => void) {
    this.store = store;
    this.changed = changed;
  }

  get idle(): boolean {
    return this.flying.size === 0;
  }

  /** Resolves once what is under way now has been filed. */
  landed(): Promise<unknown> {
    return Promise.all(this.flying.values());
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
      const parcel = this.store.queue.find(next.id);
      if (!parcel) throw new Error("A parcel is due that holds no mail.");
      this.send(route, parcel).catch((error) =>
        log("error", "delivery.unfiled", { error: describeError(error) }),
      );
    }
  }

  /** One attempt, or null if there was nothing to send. */
  async send(route: Route, parcel: Parcel): Promise<DeliveryAttempt | null> {
    const { channel, post } = route;
    const began = Date.now();
    const landing = Promise.withResolvers<void>();
    this.flying.set(parcel, landing.promise);
    try {
      const result = await deliver(route, parcel);
      if (!this.store.exists) return null;
      this.file(channel, parcel, result);
      if (result.kind === "skipped") return null;
      this.readyAt = afterSend(channel.pace(post.destination), this.readyAt, Date.now());
      if (!("error" in result) && post.destination.failingSince !== null) this.store.queue.hurry(Date.now());
      const attempt = this.logAttempt(parcel, result, began);
      await recordHealth(post, channel, result);
      // Pages list a webhook's attempts, and the health of any destination. The next parcel need not wait.
      if (channel.name === "webhook" || "error" in result || post.destination.failingSince !== null)
        void ringInbox(post.env);
      // The alarm that tidies also finds that the destination has closed.
      if (result.kind === "gone" && this.store.exists) this.store.note({ tidyAt: 0 });
      return attempt;
    } finally {
      this.flying.delete(parcel);
      landing.resolve();
      this.changed();
    }
  }

  private upNext(): { id: string; at: number } | null {
    if (!this.store.exists || this.flying.size >= this.lanes) return null;
    const next = this.store.queue.next([...this.flying.keys()].map(({ subject }) => subject));
    const { pausedUntil, heldUntil } = this.store.standing;
    return next ? { id: next.id, at: Math.max(next.dueAt ?? 0, pausedUntil, heldUntil, this.readyAt) } : null;
  }

  private file(channel: Channel, parcel: Parcel, result: Result): void {
    if (result.kind === "more") return;
    const touchedAt = Date.now();
    const retry =
      result.kind === "failed" && parcel.mail.type !== "test" && this.retry(channel, parcel, result);
    const copy = channel.keepsCopies ? {} : { mail: null };
    this.store.queue.change(parcel.id, {
      touchedAt,
      ...(retry || { dueAt: null, failingSince: null, ...copy }),
    });
  }

  private retry({ patience }: Channel, parcel: Parcel, failure: Failure): Partial<Parcel> | null {
    const now = Date.now();
    const since = parcel.failingSince ?? now;
    const at = nextTryAt(patience, { since, retryAfter: failure.retryAfter }, now, Math.random());
    // Its content may have been dropped while it was under way.
    if (at === null || !this.store.queue.find(parcel.id)) return null;
    if (failure.pauseFor) this.store.note({ pausedUntil: now + failure.pauseFor });
    else if (failure.holdsAll) this.store.note({ heldUntil: at });
    return { failingSince: since, dueAt: failure.holdsAll ? (parcel.dueAt ?? at) : at };
  }

  private logAttempt(parcel: Parcel, result: Exclude<Result, { kind: "skipped" }>, at: number) {
    const { attempts } = this.store;
    const count = attempts.add({
      parcelId: parcel.id,
      type: parcel.mail.type,
      at,
      ms: Date.now() - at,
      status: result.status ?? null,
      error: "error" in result ? result.error : null,
    });
    if (count % TIDY_EVERY === 0) this.store.tidy();
    return attempts.page({ limit: 1 }).items[0] ?? null;
  }
}

async function deliver({ channel, post }: Route, { mail }: Parcel): Promise<Result> {
  try {
    return mayCarry(post, mail) ? await channel.deliver(post, mail) : { kind: "skipped" };
  } catch (error) {
    if (error instanceof Problem) return { kind: "failed", error: error.message };
    log("error", "delivery.failed", { destination: post.destination.id, error: describeError(error) });
    return { kind: "failed", error: "The server could not prepare it. Its log says why." };
  }
}
