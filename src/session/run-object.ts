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
import { type Caller, isAgent, notFound } from "../rules/access.ts";
import type { Claimant } from "../rules/ask/secret.ts";
import type { Attempt, Replayable } from "../rules/idempotency.ts";
import { randomChars } from "../rules/ids.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import type { SessionIdentity, Start } from "../rules/session/lifecycle.ts";
import { type SessionRecord, sessionRecordOf } from "../rules/session/state.ts";
import { SECOND } from "../rules/time.ts";
import { taskOf } from "../task/stub.ts";
import { markHeard, type NewsEntry, readNews } from "./hearing.ts";
import { SessionLedger } from "./ledger.ts";
import { obey, sendMessage } from "./messages.ts";
import { beginRun, detailOf, endRun, planStart, takeSecret, visible } from "./running.ts";
import { type RawTimeline, readTimeline } from "./timeline.ts";

const START_TIMEOUT = 30 * SECOND;

/** The calls that concern a session as a run: its start, its timeline, messages to it, and its end. */
export abstract class RunObject extends SessionLedger {
  private starting: Promise<unknown> = Promise.resolve();

  /** Called on the session that wants a secret, before the release, so that its end will erase the value. */
  takeSecret(askId: string, caller: Caller): Claimant {
    return this.transact(caller, "session", (change) => takeSecret(change, askId, caller));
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
