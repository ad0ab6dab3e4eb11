import { identifyMember } from "../../auth/identity.ts";
import type { DeliveryAttempt } from "../../contract/delivery.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import type { Page, PageQuery } from "../../contract/values.ts";
import { type Env, publicOrigin } from "../../env.ts";
import { recordsOf } from "../../records/database.ts";
import { findDestination } from "../../records/destinations.ts";
import { findGroupReader } from "../../records/subscriptions.ts";
import { newId } from "../../rules/ids.ts";
import type { Notice } from "../../rules/notice.ts";
import { GROUP_CHANNEL } from "../../rules/subscription.ts";
import { SECOND } from "../../rules/time.ts";
import { Alarm } from "../../storage/alarm.ts";
import { describeError, log } from "../../storage/log.ts";
import { RemoteObject } from "../../storage/remote.ts";
import { within } from "../../storage/timing.ts";
import type { Channel, Message, Recipient } from "../channel.ts";
import { Dispatcher, type Route } from "./dispatcher.ts";
import { CourierStore } from "./store.ts";

/** Carries everything bound for one destination, so that a dead one delays nothing else. */
export abstract class Courier extends RemoteObject {
  protected abstract readonly channels: readonly Channel[];
  private readonly store: CourierStore;
  private readonly dispatcher: Dispatcher;
  private readonly clock: Alarm;

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    this.store = new CourierStore(state.storage);
    this.dispatcher = new Dispatcher(this.store, () => this.rearm());
    this.clock = new Alarm(state.storage);
  }

  /** Stores the notices and returns. A notice may be enqueued more than once. */
  enqueue(destinationId: string, notices: Notice[]): void {
    this.store.add(destinationId, notices);
    this.rearm();
  }

  /** Sends a test at once, and only once. */
  async test(destinationId: string, id: string): Promise<DeliveryAttempt> {
    const route = await this.openRoute(destinationId);
    this.store.add(destinationId, [{ id, at: Date.now(), type: "test" }]);
    return this.sendNow(route, id);
  }

  async redeliver(destinationId: string, id: string): Promise<DeliveryAttempt> {
    return this.sendNow(await this.openRoute(destinationId), id);
  }

  waiting(): number {
    return this.store.exists ? this.store.queue.countWaiting() : 0;
  }

  attempts(query: PageQuery): Page<DeliveryAttempt> {
    return this.store.exists ? this.store.attempts.page(query) : { items: [], next: null };
  }

  /** Hands the channel what came back from its destination. False if that is closed. */
  async receive(destinationId: string, input: unknown): Promise<boolean> {
    const route = await this.route(destinationId);
    if (!route) return false;
    this.store.add(destinationId, []);
    // Whatever kept messages from arriving is probably over.
    this.store.setStatus({ heldUntil: 0 });
    this.rearm();
    // An answer to a message can overtake the receipt for sending it.
    await within(2 * SECOND, this.dispatcher.drained(), null);
    await route.channel.receive?.(route.recipient, input);
    return true;
  }

  /**
   * The destination has changed. If it is gone or disabled, its messages are dropped now rather than when due.
   * Otherwise those that were put off are judged again.
   */
  async review(destinationId: string): Promise<void> {
    if (!this.store.exists || !(await this.route(destinationId))) return;
    // One that is under way may yet be put off, by preferences that it read before the change.
    await within(2 * SECOND, this.dispatcher.drained(), null);
    if (this.store.exists) this.store.queue.wake(Date.now());
    this.rearm();
  }

  override async alarm(): Promise<void> {
    this.clock.forget();
    try {
      const { destinationId, tidyAt } = this.store.status;
      // A delivery that was under way when its destination went may have stored something since.
      if (destinationId === null) return await this.erase();
      const tidying = tidyAt <= Date.now();
      const route = tidying || this.dispatcher.hasWork() ? await this.route(destinationId) : null;
      if (route) this.dispatcher.launch(route);
      if (tidying && this.store.exists && this.store.tidy() && this.dispatcher.idle) await this.erase();
      this.rearm();
    } catch (error) {
      // The platform retries a failed alarm only six times.
      log("error", "alarm.failed", { source: "courier", error: describeError(error) });
      this.clock.ringBy(Date.now() + 5 * SECOND);
    }
  }

  private rearm(): void {
    if (this.store.exists) this.clock.ringBy(Math.min(this.dispatcher.nextAt(), this.store.status.tidyAt));
  }

  private async erase(): Promise<void> {
    this.clock.forget();
    await this.store.erase();
  }

  private async sendNow(route: Route, id: string): Promise<DeliveryAttempt> {
    const delivery = this.store.exists ? this.store.queue.find(id) : undefined;
    const attempt = delivery && (await this.dispatcher.send(route, delivery));
    if (attempt) return attempt;
    throw new Problem(
      "not_found",
      "This event cannot be sent: it is unknown, too old or erased, or its receiver may no longer see it.",
    );
  }

  private async openRoute(destinationId: string): Promise<Route> {
    const route = await this.route(destinationId);
    if (!route) throw invalid("enabled", "This destination is disabled. Enable it first.");
    return route;
  }

  /** The way to the destination as it stands now. If there is none, what waits for it is dropped. */
  private async route(destinationId: string): Promise<Route | null> {
    const { env, store } = this;
    const destination = await findDestination(recordsOf(env), destinationId);
    const identity = destination && (await identifyMember(env, destination.memberId, "approve"));
    if (!destination || !identity) {
      if (store.exists) await this.erase();
      return null;
    }
    if (destination.disabledAt !== null) {
      if (store.exists) store.queue.abandonAll();
      return null;
    }
    if (destination.channel === GROUP_CHANNEL)
      identity.actor = await findGroupReader(recordsOf(env), destinationId);
    const channel = this.channels.find(({ name }) => name === destination.channel);
    if (!channel) throw new Error(`No channel is named ${destination.channel}.`);
    const queue = (job: unknown) => {
      const message: Message = { id: newId("err"), at: Date.now(), type: "errand", errand: job };
      store.add(destinationId, [message]);
      this.rearm();
    };
    const origin = publicOrigin(env, destination.origin);
    const recipient: Recipient = { env, destination, identity, origin, state: store.state, queue };
    return { channel, recipient };
  }
}
