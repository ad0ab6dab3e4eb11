import type { Env } from "../env.ts";
import type { Letter } from "../outbox/outbox.ts";
import { SenderObject } from "../outbox/sender.ts";
import { actOf, type Caller, isAgent, notFound } from "../rules/access.ts";
import { nextDueAt, renew } from "../rules/session/clock.ts";
import { openSession, type SessionIdentity } from "../rules/session/lifecycle.ts";
import { HOUR } from "../rules/time.ts";
import { hangUp, watchOf } from "../storage/park.ts";
import { Change } from "./change.ts";
import { catchUp, endIfSilent } from "./ending.ts";
import { handOff } from "./handoff.ts";
import { NOTES, type SessionMail, TASK } from "./letters.ts";
import { migrations } from "./migrations/index.ts";
import { SessionStore } from "./store.ts";
import { Waiters, type Watch } from "./waiters.ts";

/** Without a lease, the time of the last call matters only to the week, so it is rarely worth a write. */
const SEEN_PRECISION = HOUR;

/** How a session changes, whatever the call: catch up with the clock, commit, wake, hand on. */
export abstract class SessionLedger extends SenderObject<SessionMail> {
  protected readonly store: SessionStore;
  protected readonly waiters: Waiters;
  private seenWrittenAt: number;

  constructor(state: DurableObjectState, env: Env) {
    super(state, env, migrations);
    this.store = new SessionStore(this.database);
    this.waiters = new Waiters(state);
    this.seenWrittenAt = this.store.session?.lastSeenAt ?? 0;
  }

  /** A request that wants to park. */
  override fetch(request: Request): Response {
    const watch = watchOf<Watch>(request);
    const accepted =
      this.store.session &&
      this.transact(watch.caller, "session", (change) => this.waiters.admit(change, watch));
    return accepted ?? new Response(null, { status: 204 });
  }

  override webSocketClose(socket: WebSocket): void {
    hangUp(socket);
  }

  /**
   * Runs one synchronous step. If it throws, nothing of it is kept. `subject` is what a missing session
   * is reported as, or the session to open in that case.
   */
  protected transact<Result>(
    caller: Caller | null,
    subject: "ask" | "session" | SessionIdentity,
    step: (change: Change) => Result,
  ): Result {
    const now = Date.now();
    this.advance(now, caller);
    const session = this.store.session ?? (typeof subject === "string" ? null : openSession(subject, now));
    if (!session) throw notFound(String(subject));
    const change = new Change(this.store, session, now, caller ? actOf(caller) : undefined);
    const result = step(change);
    if (this.store.session || change.events.length > 0) this.keep(change);
    return result;
  }

  /** Lets the task hear first, so that answering and then starting a run works. */
  protected async handOn(): Promise<void> {
    const waiting = this.outbox.destinations.filter(
      (destination) => destination === TASK || destination === NOTES,
    );
    if (waiting.length > 0) await this.flushBriefly(waiting);
  }

  protected get restoredAt(): number {
    return Number(this.env.HOLDPOINT_RESTORED_AT ?? 0);
  }

  protected override get label(): string {
    return this.store.session?.id ?? "a session that never started";
  }

  protected override deliver(
    destination: string,
    mail: SessionMail[],
  ): Promise<Letter<SessionMail>[] | undefined> {
    return handOff(this.env, this.store, destination, mail);
  }

  protected override nextTickAt(): number | null {
    return this.store.session && nextDueAt(this.store.session);
  }

  protected override tick(): void {
    if (!this.store.session) return;
    const startedAt = Number(this.env.HOLDPOINT_STARTED_AT ?? 0);
    this.transact(null, "session", (change) => endIfSilent(change, this.waiters.agentWaiting, startedAt));
  }

  /** Committed apart from the call, so that an expiry and a renewal stand even if the call is refused. */
  private advance(now: number, caller: Caller | null): void {
    const { session } = this.store;
    if (!session) return;
    const calling = caller !== null && isAgent(caller.actor, session.agent.id) && session.ending === null;
    const worthWriting = session.leaseSeconds !== null || now - this.seenWrittenAt > SEEN_PRECISION;
    if (calling && !worthWriting) this.store.session = renew(session, now);
    const change = new Change(this.store, this.store.session ?? session, now);
    if (calling && worthWriting && session.lastSeenAt < now) change.session = renew(session, now);
    catchUp(change, this.restoredAt);
    this.keep(change);
  }

  private keep(change: Change): void {
    const wake = this.waiters.prepare(change);
    const letters = change.finish();
    const session = change.session === this.store.session ? null : change.session;
    if (!session && change.asks.size === 0 && letters.length === 0) return;
    this.commit(letters, () => this.store.write(session, change.asks.values(), change.erased, change.events));
    if (session) {
      this.store.session = session;
      this.seenWrittenAt = session.lastSeenAt;
      this.rearm();
    }
    wake();
  }
}
