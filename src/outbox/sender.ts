import type { Lag } from "../contract/workspace.ts";
import type { Env } from "../env.ts";
import { earliest, iso, SECOND } from "../rules/time.ts";
import { Alarm } from "../storage/alarm.ts";
import { awakeObjects } from "../storage/capacity.ts";
import { ObjectDatabase } from "../storage/database.ts";
import { describeError, log } from "../storage/log.ts";
import { RemoteObject, remote } from "../storage/remote.ts";
import { within } from "../storage/timing.ts";
import { type Letter, Outbox } from "./outbox.ts";

export const WORKSPACE_NAME = "workspace";

/** How long a reply waits for another object to hear of a change that is already safe here. */
const BRIEFLY = 2 * SECOND;

export interface LagLog {
  noteLag(source: string, destination: string, lag: Pick<Lag, "since" | "error"> | null): void;
}

/** An object with a database, an outbox, and one alarm that serves both the outbox and its own clock. */
export abstract class SenderObject<Message> extends RemoteObject {
  protected readonly database: ObjectDatabase;
  protected readonly outbox: Outbox<Message>;
  private readonly clock: Alarm;

  constructor(state: DurableObjectState, env: Env, migrations: readonly string[]) {
    super(state, env);
    this.database = new ObjectDatabase(state.storage, migrations);
    this.clock = new Alarm(state.storage);
    this.outbox = new Outbox(this.database, {
      deliver: (destination, messages) => this.deliver(destination, messages),
      lagging: (destination, lag) => this.reportLag(destination, lag),
      rearm: () => this.rearm(),
    });
  }

  /** What an admin is shown when this object's outbox is behind. */
  protected abstract get label(): string;
  protected abstract deliver(
    destination: string,
    messages: Message[],
  ): Promise<Letter<Message>[] | undefined>;

  /** When the object's own clock next has work. */
  protected nextTickAt(): number | null {
    return null;
  }

  protected tick(_now: number): void {}

  override async alarm(): Promise<void> {
    this.clock.forget();
    awakeObjects.hold(this.ctx.id.name ?? this.label);
    try {
      this.tick(Date.now());
      // An object runs one alarm at a time, so a slow destination must not keep this one from ending.
      await within(SECOND / 2, this.outbox.sendDue(Date.now()), undefined);
      this.rearm();
    } catch (error) {
      // The platform retries a failed alarm only six times.
      log("error", "alarm.failed", { source: this.label, error: describeError(error) });
      this.clock.ringBy(Date.now() + 5 * SECOND);
    }
  }

  /** Commits the writes, the letters that they cause and the alarm that will send them, all or none. */
  protected commit(letters: Letter<Message>[], write?: () => void): void {
    this.database.transaction(() => {
      write?.();
      for (const letter of letters) this.outbox.add(letter);
    });
    this.rearm();
  }

  /** Erases all that the object stores, its alarm included. */
  protected erase(): Promise<void> {
    this.clock.forget();
    return this.database.erase();
  }

  protected rearm(): void {
    this.clock.ringBy(earliest([this.outbox.nextDueAt, this.nextTickAt()]));
  }

  protected async flushBriefly(destinations: string[], ms = BRIEFLY): Promise<boolean> {
    const flushing = destinations.map((destination) => this.outbox.flush(destination));
    return (await within(ms, Promise.all(flushing), [false])).every(Boolean);
  }

  private reportLag(destination: string, lag: { since: number; error: unknown } | null): void {
    const report = lag && { since: iso(lag.since), error: describeError(lag.error) };
    if (report) log("warn", "outbox.lagging", { source: this.label, destination, ...report });
    remote<LagLog>(this.env.WORKSPACE, WORKSPACE_NAME)
      .noteLag(this.label, destination, report)
      .catch(() => log("warn", "outbox.lag_unreported", { source: this.label, destination }));
  }
}
