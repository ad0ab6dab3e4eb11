import type { Ask } from "../contract/ask.ts";
import type { Receipt } from "../contract/decision.ts";
import { Problem } from "../contract/errors.ts";
import type {
  EndInput,
  EventsQuery,
  MessageEvent,
  MessageInput,
  SessionDetail,
  StartedSession,
} from "../contract/session.ts";
import { addressOf } from "../outbox/destinations.ts";
import { actOf, type Caller, isAgent, notFound } from "../rules/access.ts";
import { callOff, isForParent, type Ruling } from "../rules/ask/decide.ts";
import { consume } from "../rules/ask/delivery.ts";
import { redact } from "../rules/ask/redact.ts";
import { type Review, review } from "../rules/ask/review.ts";
import { type Claimant, release } from "../rules/ask/secret.ts";
import type { AskState } from "../rules/ask/state.ts";
import { mayRead, viewAsk } from "../rules/ask/view.ts";
import type { Attempt, Replayable } from "../rules/idempotency.ts";
import { randomChars } from "../rules/ids.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import type { SessionIdentity, Start } from "../rules/session/lifecycle.ts";
import { type SessionRecord, sessionRecordOf } from "../rules/session/state.ts";
import { SECOND } from "../rules/time.ts";
import { taskOf } from "../task/stub.ts";
import {
  admitted,
  type Creation,
  createAsk,
  decideAsk,
  findReplay,
  handOver,
  owned,
  readable,
} from "./asking.ts";
import type { Change } from "./change.ts";
import { markHeard, type NewsEntry, readNews } from "./hearing.ts";
import { SessionLedger } from "./ledger.ts";
import { TASK } from "./letters.ts";
import { obey, sendMessage } from "./messages.ts";
import { beginRun, detailOf, endRun, planStart, takeSecret, visible } from "./running.ts";
import { type RawTimeline, readTimeline } from "./timeline.ts";

const REGISTRATION_TIMEOUT = 10 * SECOND;
const START_TIMEOUT = 30 * SECOND;

/** One agent session, and the only authority on its asks. */
export class SessionObject extends SessionLedger {
  private starting: Promise<unknown> = Promise.resolve();

  async create(creation: Creation, caller: Caller): Promise<Replayable<Ask>> {
    const { identity } = creation;
    if (creation.ask.request.task ?? this.store.session?.task) {
      const task = this.transact(caller, identity, (change) =>
        findReplay(change, creation) ? null : admitted(change.session, creation).task,
      );
      if (task !== null) await taskOf(this.env, task).requireOpen();
    }
    const { value: ask, replayed } = this.transact(caller, identity, (change) => {
      const first = findReplay(change, creation);
      return {
        value: first ? handOver(change, first, caller) : createAsk(change, creation, caller),
        replayed: !!first,
      };
    });
    // From the moment that a blocker is acknowledged, the gate must know of it.
    if (ask.task !== null && !(await this.flushBriefly([TASK], REGISTRATION_TIMEOUT))) {
      throw new Problem(
        "unavailable",
        `The task has not yet registered ${ask.id}. Retry with the same Idempotency-Key.`,
      );
    }
    await this.handOn();
    return { value: viewAsk(ask, caller), replayed };
  }

  async read(id: string, caller: Caller): Promise<Ask> {
    const ask = this.transact(caller, "ask", (change) =>
      handOver(change, readable(change, id, caller), caller),
    );
    // This read may be what found the deadline passed, and its reader may go straight to the gate.
    if (ask.settlement?.status === "expired") await this.handOn();
    return viewAsk(ask, caller);
  }

  /** A question as the timeline of this session's parent shows it. */
  readForParent(id: string, parentId: string, caller: Caller): Ask | null {
    if (this.store.session?.parent?.id !== parentId) return null;
    const ask = this.transact(null, "ask", (change) => change.ask(id));
    if (!ask || !isForParent(ask)) return null;
    return caller.actor.type === "agent" || mayRead(ask, caller.actor) ? viewAsk(ask, caller) : null;
  }

  decide(id: string, ruling: Ruling, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => decideAsk(change, id, ruling, caller));
  }

  callOff(id: string, comment: string | null | undefined, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => {
      const ask = change.save(callOff(readable(change, id, caller), comment, caller, change.now));
      return handOver(change, ask, caller);
    });
  }

  consume(id: string, receipt: Receipt, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) =>
      change.save(consume(owned(change, id, caller), receipt, this.restoredAt)),
    );
  }

  review(id: string, verdict: Review, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) =>
      change.save(review(readable(change, id, caller), verdict, caller, change.now)),
    );
  }

  redact(id: string, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) =>
      change.save(redact(readable(change, id, caller), actOf(caller), change.now)),
    );
  }

  /** Called on the session that wants a secret, before the release, so that its end will erase the value. */
  takeSecret(askId: string, caller: Caller): Claimant {
    return this.transact(caller, "session", (change) => takeSecret(change, askId, caller));
  }

  release(id: string, claimant: Claimant, caller: Caller): { name: string; sealed: string } {
    return this.transact(caller, "ask", (change) => {
      const { ask, name, sealed } = release(owned(change, id, caller), claimant);
      change.save(ask);
      return { name, sealed };
    });
  }

  /** Starts wait for the task, so they take turns: two of one name must not both reach the gate. */
  start(identity: SessionIdentity, start: Start, caller: Caller): Promise<Replayable<StartedSession>> {
    const started = this.starting.then(() => this.startInTurn(identity, start, caller));
    this.starting = started.catch(() => {});
    return started;
  }

  describe(caller: Caller): SessionDetail {
    return this.transact(caller, "session", (change) =>
      detailOf(visible(change, caller), this.waiters.agentWaiting, caller),
    );
  }

  /** For the server's own checks, with no reader. */
  inspect(): SessionRecord | null {
    return this.store.session && sessionRecordOf(this.store.session);
  }

  wasStartedBy(key: string): boolean {
    return this.store.session?.start?.key === key;
  }

  timeline(query: Omit<EventsQuery, "wait">, caller: Caller): RawTimeline {
    return this.transact(caller, "session", (change) => {
      visible(change, caller);
      return readTimeline(change, query, caller);
    });
  }

  /** Only its own agent can name this session, and one that does not exist has no news. */
  news(caller: Caller): { entries: NewsEntry[]; through: number } {
    return this.store.session ? this.transact(caller, "session", readNews) : { entries: [], through: 0 };
  }

  async markHeard(through: number, caller: Caller): Promise<void> {
    if (this.store.session)
      this.transact(caller, "session", (change) => markHeard(change, through, this.restoredAt));
    await this.handOn();
  }

  async message(input: MessageInput, attempt: Attempt, caller: Caller): Promise<Replayable<MessageEvent>> {
    const sent = this.transact(caller, "session", (change) => {
      visible(change, caller);
      return sendMessage(change, input, attempt, caller);
    });
    await this.handOn();
    return sent;
  }

  async end(input: EndInput, caller: Caller): Promise<SessionDetail> {
    this.transact(caller, "session", (change) => endRun(change, input, caller));
    await this.handOn();
    return this.describe(caller);
  }

  showOutput(output: string, caller: Caller): void {
    this.transact(caller, "session", (change) => {
      if (!isAgent(caller.actor, change.session.agent.id)) throw notFound("session");
      change.session = { ...change.session, output };
    });
  }

  /** It does not wait for its own outbox: the sender may be the very object that it would wait for. */
  receive(commands: SessionCommand[]): void {
    if (!this.store.session) return;
    this.transact(null, "session", (change) => {
      for (const command of commands) obey(change, command);
    });
    void this.handOn();
  }

  /** Retention: erases these asks if they have no task and settled before the cutoff. */
  eraseAsks(ids: string[], cutoff: number): void {
    if (!this.store.session) return;
    this.transact(null, "session", (change) => {
      for (const ask of ids.flatMap((id) => change.ask(id) ?? [])) {
        if (ask.task === null && ask.settlement && ask.settlement.at < cutoff) change.erase(ask);
      }
    });
  }

  /** Retention: erases the whole session if nothing of it is left to keep or to send. True once it is gone. */
  async eraseIfEmpty(cutoff: number): Promise<boolean> {
    await this.flushBriefly(this.outbox.destinations);
    const { session } = this.store;
    if (!session) return true;
    const expired = session.task === null && session.ending !== null && session.ending.at < cutoff;
    if (!expired || this.store.hasAsks() || this.outbox.destinations.length > 0) return false;
    this.store.session = null;
    await this.erase();
    return true;
  }

  private async changeAsk(caller: Caller, step: (change: Change) => AskState): Promise<Ask> {
    const ask = this.transact(caller, "ask", step);
    await this.handOn();
    return viewAsk(ask, caller);
  }

  private async startInTurn(
    identity: SessionIdentity,
    start: Start,
    caller: Caller,
  ): Promise<Replayable<StartedSession>> {
    const { replayed, task } = this.transact(caller, identity, (change) => planStart(change.session, start));
    let brief = "";
    if (replayed) {
      if (task !== null) brief = await taskOf(this.env, task).brief();
    } else if (task === null) {
      this.transact(caller, identity, (change) => beginRun(change, start, null, caller));
    } else {
      brief = await this.passGate(task, identity, start, caller);
    }
    await this.handOn();
    return { value: { ...this.describe(caller), brief }, replayed };
  }

  /**
   * The gate may hand this start a resume. If the start then fails, or the object dies, that resume must
   * go back. So a letter that returns it is queued first, and recalled as the start is committed.
   */
  private async passGate(
    task: string,
    identity: SessionIdentity,
    start: Start,
    caller: Caller,
  ): Promise<string> {
    const ticket = randomChars(16);
    const gate = addressOf("gate", ticket);
    const sessionId = identity.id;
    this.commit([
      { destination: gate, message: { task, sessionId, ticket }, dueAt: Date.now() + START_TIMEOUT },
    ]);
    const admission = await taskOf(this.env, task)
      .admit(task, { sessionId, ticket, agent: identity.agent, resumeId: start.input.resume ?? null }, caller)
      .catch((error: unknown) => {
        // A refusal claimed nothing. Any other failure may have.
        if (error instanceof Problem) this.outbox.recall(gate);
        throw error;
      });
    this.transact(caller, identity, (change) => {
      beginRun(change, { ...start, input: { ...start.input, task } }, admission.resume, caller);
      if (!this.outbox.recall(gate))
        throw new Problem("unavailable", "The start took too long. Send it again.");
    });
    return admission.brief;
  }
}
