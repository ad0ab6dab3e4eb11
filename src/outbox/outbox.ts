import type { Env } from "../env.ts";
import { earliest, iso, MINUTE, SECOND } from "../rules/time.ts";
import { Alarm } from "../storage/alarm.ts";
import { awakeObjects } from "../storage/capacity.ts";
import { describeError, log } from "../storage/log.ts";
import { within } from "../storage/timing.ts";
import { workspaceOf } from "../stubs.ts";
import type { Batch, Destination, DestinationKind, OutboxMessage } from "./messages.ts";
import { addressOf, type NewMessage, nextBatch, type Queue } from "./queue.ts";

const DELIVERY_TIMEOUT = 20 * SECOND;
/** Each is a call to another object, and one invocation may make only so many. */
const LANES_PER_ALARM = 40;
const LANES_AT_ONCE = 500;
const LAGGING_AFTER = 10 * SECOND;
/** How long a reply waits for another object to learn of a change that is already safe here. */
const BRIEFLY = 2 * SECOND;
/** Lists must follow within a second. Within that, a busy object's changes share as few writes as they can. */
const RECORDS_DELAY = 150;
const RECORDS_INTERVAL = 500;

/** The object that an outbox belongs to. */
export interface Sender<Kind extends DestinationKind> {
  /** What an admin is shown when the outbox is behind. */
  label(): string;
  /** Must be safe to repeat. The messages that it returns are queued as the delivered ones are removed. */
  deliver(batch: Batch<Kind>): Promise<OutboxMessage<Kind>[]>;
  /** An object has one alarm, which the outbox keeps. This is when the object itself next needs it. */
  nextTickAt?(): number | null;
  tick?(): void;
}

interface Lane {
  dueAt: number;
  running: Promise<boolean> | null;
  failures: number;
  delivered: number;
}

/**
 * Durable, ordered delivery. Messages are queued in the transaction that causes them. Each destination
 * has its own lane, so one that fails or hangs holds up no other.
 */
export class Outbox<Kind extends DestinationKind> {
  private readonly lanes = new Map<string, Lane>();
  private readonly alarm: Alarm;
  private recordsSentAt = 0;

  constructor(
    private readonly state: DurableObjectState,
    private readonly env: Env,
    private readonly queue: Queue,
    private readonly sender: Sender<Kind>,
  ) {
    this.alarm = new Alarm(state.storage);
    for (const { destination, dueAt } of queue.waiting()) this.openLane(destination, dueAt);
  }

  /** The addresses that have messages waiting. */
  get destinations(): string[] {
    return [...this.lanes.keys()];
  }

  /** Commits the writes, the messages that they send and the alarm that will deliver those, all or none. */
  commit<Result>(write: (send: (messages: OutboxMessage<Kind>[]) => void) => Result): Result {
    const result = this.transaction(write);
    this.rearm();
    return result;
  }

  send(message: OutboxMessage<Kind>): void {
    this.commit((send) => send([message]));
  }

  /** Takes back what is queued for a destination. False if any of it may already have gone. */
  recall(destination: Destination<Kind>): boolean {
    const address = addressOf(destination);
    const lane = this.lanes.get(address);
    if (!lane || lane.running || lane.failures > 0) return false;
    this.queue.transaction(() => this.queue.removeThrough(address, Number.MAX_SAFE_INTEGER));
    this.lanes.delete(address);
    return true;
  }

  /** The addresses with messages for these destinations. One with no `id` stands for all of its kind. */
  waitingFor(...destinations: Destination<Kind>[]): string[] {
    const wanted = destinations.map(addressOf);
    return this.destinations.filter((address) =>
      wanted.some((start) => address === start || address.startsWith(`${start}:`)),
    );
  }

  /** Sends to these destinations now, and says whether it all arrived in time. */
  async flushBriefly(destinations: Destination<Kind>[], ms = BRIEFLY): Promise<boolean> {
    const addresses = this.waitingFor(...destinations);
    // A revoked key may have sockets on thousands of sessions, which the alarm wakes a few at a time.
    if (addresses.length > LANES_AT_ONCE) return false;
    const flushing = addresses.map((address) => this.flush(address));
    return flushing.length === 0 || (await within(ms, Promise.all(flushing), [false])).every(Boolean);
  }

  async onAlarm(): Promise<void> {
    this.alarm.forget();
    awakeObjects.hold(this.state.id.name ?? this.sender.label());
    try {
      this.sender.tick?.();
      // An ask may go to hundreds of couriers. Those over the limit go at the next alarm, and delay nothing else.
      const due = [...this.lanes]
        .filter(([, lane]) => lane.dueAt <= Date.now())
        .sort(([a], [b]) => Number(a.startsWith("courier")) - Number(b.startsWith("courier")))
        .slice(0, LANES_PER_ALARM);
      // An object runs one alarm at a time, so a slow destination must not keep this one from ending.
      await within(SECOND / 2, Promise.all(due.map(([address, lane]) => this.run(address, lane))), null);
      this.rearm();
    } catch (error) {
      // The platform retries a failed alarm only six times.
      log("error", "alarm.failed", { source: this.sender.label(), error: describeError(error) });
      this.alarm.ringBy(Date.now() + 5 * SECOND);
    }
  }

  /** Erases all that the object stores, its alarm included. */
  eraseObject(): Promise<void> {
    this.alarm.forget();
    return this.queue.erase();
  }

  private rearm(): void {
    const due = [...this.lanes.values()].map(({ dueAt }) => dueAt);
    this.alarm.ringBy(earliest([...due, this.sender.nextTickAt?.() ?? null]));
  }

  private openLane(address: string, dueAt: number): void {
    if (!this.lanes.has(address))
      this.lanes.set(address, { dueAt, running: null, failures: 0, delivered: 0 });
  }

  /** Lanes are in memory, which no rollback reaches, so they open only once their messages are stored. */
  private transaction<Result>(write: (send: (messages: OutboxMessage<Kind>[]) => void) => Result): Result {
    const sent: NewMessage[] = [];
    const result = this.queue.transaction(() =>
      write((messages) => {
        for (const message of messages) sent.push(this.append(message));
      }),
    );
    for (const { destination, dueAt } of sent) this.openLane(destination, dueAt);
    return result;
  }

  private append(message: OutboxMessage<Kind>): NewMessage {
    const { body, weight = 0, dueAt = this.soonest(message) } = message;
    const row = { destination: addressOf(message), message: body, weight, dueAt };
    this.queue.append(row);
    return row;
  }

  private soonest({ to }: Destination): number {
    const now = Date.now();
    if (to !== "records") return now;
    return Math.max(now + RECORDS_DELAY, Math.min(this.recordsSentAt, now) + RECORDS_INTERVAL);
  }

  private async flush(address: string): Promise<boolean> {
    const lane = this.lanes.get(address);
    if (!lane) return true;
    // Messages go in order, so those queued later need not be waited for.
    const target = lane.delivered + this.queue.count(address);
    do {
      if (!(await this.run(address, lane))) return false;
    } while (lane.delivered < target && this.lanes.get(address) === lane);
    return true;
  }

  private run(address: string, lane: Lane): Promise<boolean> {
    if (lane.running) return lane.running;
    if (address === addressOf({ to: "records" })) this.recordsSentAt = Date.now();
    // If the object dies in mid-delivery, this is when the alarm tries again.
    lane.dueAt = Date.now() + DELIVERY_TIMEOUT;
    lane.running = this.sendBatch(address, lane).finally(() => {
      lane.running = null;
      this.rearm();
    });
    return lane.running;
  }

  private async sendBatch(address: string, lane: Lane): Promise<boolean> {
    const head = nextBatch<Kind>(this.queue, address);
    if (head) {
      try {
        const further = await within(DELIVERY_TIMEOUT, this.sender.deliver(head.batch), null);
        if (!further) throw new Error("The destination did not answer in time.");
        this.transaction((send) => {
          this.queue.removeThrough(address, head.lastId);
          send(further);
        });
      } catch (error) {
        this.backOff(address, lane, head.dueAt, error);
        return false;
      }
      lane.delivered += head.batch.bodies.length;
      if (Date.now() - head.dueAt > LAGGING_AFTER) this.reportLag(address, null);
    }
    const [next] = this.queue.oldest(address, 1);
    if (next) Object.assign(lane, { dueAt: next.dueAt, failures: 0 });
    else this.lanes.delete(address);
    return true;
  }

  /** The delay grows with the message's age and not with a count, so a failure writes nothing. */
  private backOff(address: string, lane: Lane, since: number, error: unknown): void {
    const now = Date.now();
    lane.failures++;
    lane.dueAt = now + Math.min(Math.max(Math.round((now - since) / 2), 200), MINUTE);
    if (now - since > LAGGING_AFTER)
      this.reportLag(address, { since: iso(since), error: describeError(error) });
  }

  /** With null, the destination has caught up. */
  private reportLag(destination: string, lag: { since: string; error: string } | null): void {
    const source = this.sender.label();
    if (lag) log("warn", "outbox.lagging", { source, destination, ...lag });
    workspaceOf(this.env)
      .noteLag(source, destination, lag)
      .catch(() => log("warn", "outbox.lag_unreported", { source, destination }));
  }
}
