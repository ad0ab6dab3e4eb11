import type { OutboxMessage, Report } from "../outbox/messages.ts";
import { type Act, actOf, type Caller, isAdmin, nobody } from "../rules/access.ts";
import { isForParent } from "../rules/ask/decide.ts";
import type { AskState } from "../rules/ask/state.ts";
import { printJson } from "../rules/large-calls.ts";
import { withLatestCall } from "../rules/session/activity.ts";
import { askEvents, type NewSessionEvent, type StoredSessionEvent } from "../rules/session/events.ts";
import { isSessionNote, type SessionState, sessionRecordOf, trackAsk } from "../rules/session/state.ts";
import type { ErasedMessage, KeyedEvent, SessionStore } from "./store.ts";

export type SessionDestination = "records" | "task" | "parent" | "notes" | "courier" | "session" | "gate";
export type SessionMessage = OutboxMessage<SessionDestination>;

/** All that one call does to a session, gathered in memory. It is committed whole, or not at all. */
export class SessionChange {
  session: SessionState;
  readonly now: number;
  readonly store: SessionStore;
  readonly asks = new Map<string, AskState>();
  readonly erased = new Set<string>();
  readonly events: KeyedEvent[] = [];
  readonly erasedMessages: ErasedMessage[] = [];
  private readonly commands: SessionMessage[] = [];
  private readonly loaded = new Map<string, AskState | undefined>();
  private readonly before: SessionState;
  private readonly act: Act;
  private readonly caller: Caller | null;

  constructor(store: SessionStore, session: SessionState, now: number, caller: Caller | null = null) {
    this.store = store;
    this.session = session;
    this.before = session;
    this.now = now;
    this.act = caller ? actOf(caller) : nobody;
    this.caller = caller;
  }

  ask(id: string): AskState | undefined {
    if (!this.loaded.has(id)) this.loaded.set(id, this.store.ask(id));
    return this.asks.get(id) ?? this.loaded.get(id);
  }

  openAsks(): AskState[] {
    return this.session.open.flatMap(({ id }) => this.ask(id) ?? []);
  }

  /** The asks whose outcomes may have no receipt. The store does not yet hold what this change has settled. */
  unconfirmedAsks(): AskState[] {
    const ids = new Set([...this.store.unconfirmedAskIds(), ...this.asks.keys()]);
    return [...ids].flatMap((id) => this.ask(id) ?? []);
  }

  /** Keeps an ask's next state, with the events that lead to it. */
  save(next: AskState, act = this.act): AskState {
    const before = this.ask(next.id);
    if (next === before) return next;
    // Nobody is left to hear an outcome that comes after the end.
    const unheard =
      this.session.ending !== null && before?.settlement === null && next.delivery === "unconfirmed";
    const decided = before?.settlement === null && (next.settlement || (next.undoable && !before.undoable));
    const ask: AskState = {
      ...next,
      ...(unheard && { delivery: "interrupted" }),
      ...(decided && this.caller?.actor.type === "member" && { fromAdmin: isAdmin(this.caller.actor) }),
    };
    this.asks.set(ask.id, ask);
    this.session = trackAsk(this.session, ask);
    if (before?.settlement?.remembered && (ask.redacted || ask.revokedAt !== before.revokedAt))
      this.session = { ...this.session, rememberedAt: this.now };
    for (const event of askEvents(before, ask, act)) this.record(event);
    if (ask.redacted && before) this.eraseCopiesOfMessage(before);
    return ask;
  }

  erase(ask: AskState): void {
    const { [ask.id]: _erased, ...unreleased } = this.session.unreleased;
    this.session = { ...this.session, unreleased };
    this.erased.add(ask.id);
    this.asks.delete(ask.id);
    this.eraseCopiesOfMessage(ask);
    this.record({ type: "ask.erased", askId: ask.id, facts: { kind: ask.content.kind }, ...nobody });
  }

  record(event: NewSessionEvent, key: string | null = null): StoredSessionEvent {
    const stored = { ...event, seq: this.session.lastSeq + 1, at: this.now };
    this.session = { ...this.session, lastSeq: stored.seq };
    this.events.push({ key, event: stored });
    return stored;
  }

  send(message: SessionMessage): void {
    this.commands.push(message);
  }

  /** Gives the session its next version if readers can see a difference, and returns what to send. */
  finish(): SessionMessage[] {
    if (this.session === this.before && this.asks.size === 0) return this.commands;
    const seen = (state: SessionState) => JSON.stringify(sessionRecordOf(state));
    const changed = this.before.version === 0 || seen(this.session) !== seen(this.before);
    if (changed) this.session = { ...withLatestCall(this.session), version: this.session.version + 1 };
    const reports = this.reports(changed);
    const destinations = this.session.task === null ? (["records"] as const) : (["records", "task"] as const);
    const copies = destinations.flatMap((to) => reports.map((report) => ({ ...report, to })));
    return [...copies, ...this.announcements(), ...this.commands];
  }

  /** The message that closed an ask is also in the feed, or on the ask that followed it. */
  private eraseCopiesOfMessage({ id, settlement, internal }: AskState): void {
    if (!settlement?.message) return;
    this.erasedMessages.push({ steered: id });
    const follower = internal.followedBy ? this.ask(internal.followedBy) : undefined;
    if (follower && !this.erased.has(follower.id))
      this.save({ ...follower, version: follower.version + 1, follows: { id } });
  }

  /** One for each ask, so that a batch can be cut wherever it grows too heavy. */
  private reports(sessionChanged: boolean): { body: Report; weight: number }[] {
    const reports = new Map<string | undefined, { body: Report; weight: number }>();
    for (const ask of this.asks.values()) {
      if (ask.version === this.loaded.get(ask.id)?.version) continue;
      reports.set(ask.id, { body: { askId: ask.id, events: [] }, weight: printJson(ask).length });
    }
    for (const { event } of this.events) {
      const askId = "facts" in event && "askId" in event ? event.askId : undefined;
      const report = reports.get(askId) ?? { body: { askId, events: [] }, weight: 0 };
      report.body.events.push(event.seq);
      reports.set(askId, report);
    }
    const all = [...reports.values()];
    if (!sessionChanged) return all;
    const last = all.pop() ?? { body: { events: [] }, weight: 0 };
    return [...all, { ...last, body: { ...last.body, session: true } }];
  }

  /** A new note replaces the agent's last, and a child's question is offered to its parent. */
  private announcements(): SessionMessage[] {
    return this.events.flatMap(({ event }): SessionMessage | [] => {
      const ask =
        event.type === "ask.created" || event.type === "ask.passed" ? this.asks.get(event.askId) : undefined;
      if (!ask) return [];
      const body = { askId: ask.id, events: [] };
      if (ask.content.kind === "note") return isSessionNote(ask, this.session) ? [] : { to: "notes", body };
      return this.session.parent && isForParent(ask) ? { to: "parent", body } : [];
    });
  }
}
