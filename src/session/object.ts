import type { Ask } from "../contract/ask.ts";
import type { Receipt, ResultInput } from "../contract/decision.ts";
import type { NewsItem } from "../contract/news.ts";
import type {
  ActivityInput,
  EndInput,
  MessageEvent,
  MessageInput,
  SessionDetail,
  SessionEvent,
  StartedSession,
} from "../contract/session.ts";
import type { ToolPolicy } from "../contract/tool-policy.ts";
import type { Env } from "../env.ts";
import { Outbox } from "../outbox/outbox.ts";
import { type Caller, isAgent, notFound } from "../rules/access.ts";
import { callOff, type DecisionRequest, isForParent, requireMayReassign } from "../rules/ask/decide.ts";
import { consume, recordResult } from "../rules/ask/delivery.ts";
import { redact } from "../rules/ask/redact.ts";
import { type Review, review } from "../rules/ask/review.ts";
import { reassign } from "../rules/ask/routing.ts";
import { type Claimant, release } from "../rules/ask/secret.ts";
import type { AskState } from "../rules/ask/state.ts";
import { undo } from "../rules/ask/undo.ts";
import { viewAsk, viewUndone } from "../rules/ask/view.ts";
import { mayRead } from "../rules/audience.ts";
import type { Attempt, Replayable } from "../rules/idempotency.ts";
import type { CallRecord } from "../rules/policy/call-record.ts";
import { nextDueAt } from "../rules/session/clock.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import type { SessionIdentity, Start } from "../rules/session/lifecycle.ts";
import { type SessionRecord, sessionRecordOf } from "../rules/session/state.ts";
import { ObjectDatabase } from "../storage/database.ts";
import { hangUp, watchOf } from "../storage/park.ts";
import { RemoteObject } from "../storage/remote.ts";
import { taskOf } from "../stubs.ts";
import {
  admitted,
  askBackOn,
  type Creation,
  createAsk,
  existing,
  findReplay,
  owned,
  readable,
  sentTo,
} from "./asking.ts";
import { readCards, type SessionCards } from "./cards.ts";
import type { SessionChange } from "./change.ts";
import { applyCommand } from "./commands.ts";
import { decideAsk, revokeAsk } from "./deciding.ts";
import { deliver } from "./deliver.ts";
import { endIfSilent } from "./ending.ts";
import { confirmNews, type FeedPage, readNews, readTimeline, type TimelineRange } from "./feed.ts";
import { approvalFacts, mayBeCovered, publishRemembered, reassignmentFacts, standingOf } from "./lookups.ts";
import { sendMessage } from "./messages.ts";
import { migrations } from "./migrations/index.ts";
import { detailOf, endRun, recordCall, takeActivity, takeSecret, visible } from "./running.ts";
import { type Peer, type SocketDoor, Sockets } from "./sockets.ts";
import { startRun } from "./starting.ts";
import { SessionStore } from "./store.ts";
import { registerWithTask, tellOfStop, tellOtherObjects } from "./telling.ts";
import { changeSession, restoredAt, type SessionParts } from "./transaction.ts";
import { Waiters, type Watch } from "./waiters.ts";

/** One agent session, and the only authority on its asks. Each call is one transaction of pure rules. */
export abstract class SessionObject extends RemoteObject {
  protected abstract readonly socketDoor: SocketDoor;
  private readonly sockets: Sockets;
  private readonly store: SessionParts["store"];
  private readonly outbox: SessionParts["outbox"];
  private readonly waiters: SessionParts["waiters"];
  private readonly parts: SessionParts;
  private starting: Promise<unknown> = Promise.resolve();

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    const database = new ObjectDatabase(state.storage, migrations);
    const store = new SessionStore(database);
    this.store = store;
    this.sockets = new Sockets(state, env);
    this.waiters = new Waiters(state, this.sockets, (connection, wait, outcome) =>
      this.socketDoor.wake(this.inside(connection.peer.session.id), connection, wait, outcome),
    );
    this.outbox = new Outbox(state, env, store.buffer, {
      label: () => store.session?.id ?? "a session that never started",
      deliver: (batch) => deliver(this.inside(), store, batch),
      nextTickAt: () => store.session && nextDueAt(store.session),
      tick: () => this.tick(),
    });
    this.parts = { env, store, outbox: this.outbox, waiters: this.waiters };
  }

  // The platform's calls

  override alarm(): Promise<void> {
    return this.outbox.onAlarm();
  }

  /** A request that wants to park, or an agent that wants a socket. */
  override fetch(request: Request): Response | Promise<Response> {
    const watch = watchOf<Watch | { peer: Peer }>(request);
    if ("peer" in watch) return this.sockets.accept(watch.peer);
    const accepted =
      this.store.session && this.change(watch.caller, (change) => this.waiters.admit(change, watch));
    return accepted ?? new Response(null, { status: 204 });
  }

  /** A parked request sends nothing, so this is an agent's socket. */
  override webSocketMessage(socket: WebSocket, data: string | ArrayBuffer): Promise<void> {
    const connection = this.sockets.of(socket);
    return this.socketDoor.receive(this.inside(connection.peer.session.id), connection, data);
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    hangUp(socket);
    if (this.sockets.holds(socket)) await this.sockets.closed(socket);
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }

  // Asks

  async create(creation: Creation, caller: Caller): Promise<Replayable<Ask>> {
    const { identity } = creation;
    if (creation.ask.request.task ?? this.store.session?.task) {
      const task = changeSession(this.parts, caller, identity, (change) =>
        findReplay(change, creation) ? null : admitted(change.session, creation).task,
      );
      if (task !== null) await taskOf(this.env, task).requireOpen();
    }
    const standing = mayBeCovered(this.parts, creation)
      ? await standingOf(this.parts, identity.agent.id)
      : [];
    const { value: ask, replayed } = changeSession(this.parts, caller, identity, (change) => {
      const first = findReplay(change, creation);
      return {
        value: first ? sentTo(change, first, caller) : createAsk(change, creation, caller, standing),
        replayed: !!first,
      };
    });
    if (ask.task !== null) await registerWithTask(this.parts, ask.id);
    await tellOtherObjects(this.parts);
    return { value: viewAsk(ask, caller), replayed };
  }

  async read(id: string, caller: Caller): Promise<Ask> {
    const ask = changeSession(this.parts, caller, "ask", (change) =>
      sentTo(change, readable(change, id, caller), caller),
    );
    // This read may be what found the deadline passed, and its reader may go straight to the gate.
    if (ask.settlement?.status === "expired") await tellOtherObjects(this.parts);
    return viewAsk(ask, caller);
  }

  /** A question as the feed of this session's parent shows it. */
  readForParent(id: string, parentId: string, caller: Caller): Ask | null {
    if (this.store.session?.parent?.id !== parentId) return null;
    const ask = this.change(null, (change) => change.ask(id));
    if (!ask || !isForParent(ask)) return null;
    return caller.actor.type === "agent" || mayRead(ask, caller.actor) ? viewAsk(ask, caller) : null;
  }

  async decide(
    id: string,
    request: DecisionRequest,
    caller: Caller,
    workspacePolicy: ToolPolicy,
  ): Promise<Ask> {
    const { decision } = request;
    const facts =
      decision.action === "approve"
        ? await approvalFacts(this.env, this.peek(id), workspacePolicy, decision.remember !== undefined)
        : null;
    return this.changeAsk(caller, (change) =>
      decideAsk(change, existing(change, id), request, facts, caller),
    );
  }

  async undo(id: string, caller: Caller): Promise<Ask> {
    let undone: Ask["undone"];
    const ask = await this.changeAsk(caller, (change) => {
      const before = existing(change, id);
      undone = viewUndone(before);
      return undo(before, caller);
    });
    return { ...ask, undone };
  }

  revoke(id: string, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => revokeAsk(change, existing(change, id), caller));
  }

  askBack(id: string, text: string, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => askBackOn(change, id, text, caller));
  }

  async reassign(id: string, to: string[], caller: Caller): Promise<Ask> {
    const [directory, memberships] = await reassignmentFacts(this.env, this.peek(id), to);
    return this.changeAsk(caller, (change) => {
      const ask = existing(change, id);
      requireMayReassign(ask, caller);
      return reassign(ask, to, directory, memberships);
    });
  }

  /** A call that the policy settled with no ask. */
  recordCall(identity: SessionIdentity, record: CallRecord, caller: Caller): void {
    changeSession(this.parts, caller, identity, (change) => recordCall(change, record, caller));
  }

  async callOff(id: string, comment: string | null | undefined, caller: Caller): Promise<Ask> {
    const step = (change: SessionChange) =>
      callOff(readable(change, id, caller), comment, caller, change.now);
    const { content, task } = changeSession(this.parts, caller, "ask", step);
    // A member who calls off an assist cancels its task, and so needs the right to do that.
    const cancelled = content.kind === "assist" && caller.actor.type === "member" && task;
    if (cancelled) await taskOf(this.env, cancelled).requireMayCancel(caller);
    const ask = await this.changeAsk(caller, (change) => sentTo(change, change.save(step(change)), caller));
    if (cancelled) await taskOf(this.env, cancelled).confirmStopped();
    return ask;
  }

  consume(id: string, receipt: Receipt, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) =>
      consume(owned(change, id, caller), receipt, restoredAt(this.env)),
    );
  }

  recordResult(id: string, result: ResultInput, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => recordResult(owned(change, id, caller), result, change.now));
  }

  review(id: string, verdict: Review, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => review(existing(change, id), verdict, caller, change.now));
  }

  redact(id: string, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => redact(existing(change, id), caller, change.now));
  }

  /** Called on the session that wants a secret, before the release, so that its end will erase the value. */
  takeSecret(askId: string, caller: Caller): Claimant {
    return this.change(caller, (change) => takeSecret(change, askId, caller));
  }

  release(id: string, claimant: Claimant, caller: Caller): { name: string; sealed: string } {
    return changeSession(this.parts, caller, "ask", (change) => {
      const { ask, name, sealed } = release(owned(change, id, caller), claimant);
      change.save(ask);
      return { name, sealed };
    });
  }

  // The run

  /** Starts wait for the task, so they take turns: two of one name must not both reach the gate. */
  start(identity: SessionIdentity, start: Start, caller: Caller): Promise<Replayable<StartedSession>> {
    const started = this.starting.then(async () => {
      const { value: brief, replayed } = await startRun(this.parts, identity, start, caller);
      await tellOtherObjects(this.parts);
      return { value: { ...this.describe(caller), brief }, replayed };
    });
    this.starting = started.catch(() => {});
    return started;
  }

  describe(caller: Caller): SessionDetail {
    return this.change(caller, (change) =>
      detailOf(visible(change, caller), this.waiters.agentWaiting, caller),
    );
  }

  /** For the server's own checks, with no reader. */
  inspect(): SessionRecord | null {
    return this.store.session && sessionRecordOf(this.store.session);
  }

  cards(caller: Caller): SessionCards {
    return this.change(caller, (change) => {
      visible(change, caller);
      return readCards(change, caller);
    });
  }

  timeline(query: TimelineRange, caller: Caller): FeedPage<SessionEvent> {
    return this.change(caller, (change) => {
      visible(change, caller);
      return readTimeline(change, query, caller);
    });
  }

  /** Only its own agent can name this session. Nobody can write to one that does not exist. */
  news(caller: Caller): FeedPage<NewsItem> {
    return this.store.session ? this.change(caller, readNews) : { entries: [], cursor: 0, ended: true };
  }

  async confirmNews(through: number, caller: Caller): Promise<void> {
    if (this.store.session)
      this.change(caller, (change) => confirmNews(change, through, restoredAt(this.env)));
    await tellOtherObjects(this.parts);
  }

  async message(input: MessageInput, attempt: Attempt, caller: Caller): Promise<Replayable<MessageEvent>> {
    const sent = this.change(caller, (change) => sendMessage(change, input, attempt, caller));
    await (input.steer ? tellOfStop(this.parts) : tellOtherObjects(this.parts));
    return sent;
  }

  reportActivity(identity: SessionIdentity, input: ActivityInput, caller: Caller): SessionDetail {
    changeSession(this.parts, caller, identity, (change) => takeActivity(change, input, caller));
    return this.describe(caller);
  }

  showOutput(output: string, caller: Caller): void {
    this.change(caller, (change) => {
      if (!isAgent(caller.actor, change.session.agent.id)) throw notFound("session");
      change.session = { ...change.session, output };
    });
  }

  async end(input: EndInput, caller: Caller): Promise<SessionDetail> {
    this.change(caller, (change) => endRun(change, input, caller));
    await (caller.actor.type === "member" ? tellOfStop(this.parts) : tellOtherObjects(this.parts));
    return this.describe(caller);
  }

  // Other objects' calls

  /** It does not wait for its own outbox: the sender may be the very object that it would wait for. */
  receive(commands: SessionCommand[]): void {
    for (const command of commands) if (command.type === "close_sockets") this.sockets.revoke(command.keyId);
    if (!this.store.session) return;
    this.change(null, (change) => {
      for (const command of commands) applyCommand(change, command);
    });
    void tellOtherObjects(this.parts);
  }

  /** Retention: erases these asks if they have no task and settled before the cutoff. */
  async eraseAsks(ids: string[], cutoff: number): Promise<void> {
    // A message names its ask and holds no copy, so a revocation that is still queued would be lost.
    if (!(await this.outbox.flushBriefly([{ to: "records" }])))
      throw new Error("The session's records are behind.");
    if (!this.store.session) return;
    this.change(null, (change) => {
      for (const ask of ids.flatMap((id) => change.ask(id) ?? [])) {
        if (ask.task === null && ask.settlement && ask.settlement.at < cutoff) change.erase(ask);
      }
    });
  }

  /** Retention: erases the whole session if nothing of it is left to keep or to send. True once it is gone. */
  async eraseIfEmpty(cutoff: number): Promise<boolean> {
    await this.outbox.flushBriefly([{ to: "records" }, { to: "courier" }, { to: "session" }]);
    const { session } = this.store;
    if (!session) return true;
    const expired = session.task === null && session.ending !== null && session.ending.at < cutoff;
    if (!expired || this.store.hasAsks() || this.outbox.destinations.length > 0) return false;
    await this.outbox.eraseObject();
    return true;
  }

  /** The ask as it is now, for what must be looked up before it is changed. */
  private peek(id: string): AskState {
    return changeSession(this.parts, null, "ask", (change) => existing(change, id));
  }

  private inside(name = this.store.session?.id ?? ""): Env {
    return { ...this.env, runningIn: { name, object: this } };
  }

  private tick(): void {
    const startedAt = Number(this.env.HOLDPOINT_STARTED_AT ?? 0);
    if (this.store.session)
      this.change(null, (change) => endIfSilent(change, this.waiters.agentWaiting, startedAt));
  }

  private change<Result>(caller: Caller | null, step: (change: SessionChange) => Result): Result {
    return changeSession(this.parts, caller, "session", step);
  }

  private async changeAsk(caller: Caller, step: (change: SessionChange) => AskState): Promise<Ask> {
    const { rememberedAt } = this.store.session ?? {};
    const ask = changeSession(this.parts, caller, "ask", (change) => change.save(step(change)));
    const changedStanding = ask.settlement?.remembered || this.store.session?.rememberedAt !== rememberedAt;
    await Promise.all([tellOtherObjects(this.parts), changedStanding && publishRemembered(this.parts)]);
    return viewAsk(ask, caller);
  }
}
