import { RECORDS } from "../outbox/destinations.ts";
import type { Letter } from "../outbox/outbox.ts";
import { type Act, nobody } from "../rules/access.ts";
import { isForParent } from "../rules/ask/decide.ts";
import type { AskState } from "../rules/ask/state.ts";
import { askEvents, type SessionHappening, type StoredSessionEvent } from "../rules/session/events.ts";
import { type SessionState, sessionRecordOf, trackAsk } from "../rules/session/state.ts";
import { NOTES, PARENT, type Report, type SessionMail, TASK } from "./letters.ts";
import type { KeyedEvent, SessionStore } from "./store.ts";

/** All that one call does to a session, gathered in memory. It is committed whole, or not at all. */
export class Change {
  session: SessionState;
  readonly now: number;
  readonly store: SessionStore;
  readonly asks = new Map<string, AskState>();
  readonly erased = new Set<string>();
  readonly events: KeyedEvent[] = [];
  private readonly mail: Letter<SessionMail>[] = [];
  private readonly loaded = new Map<string, AskState | undefined>();
  private readonly before: SessionState;
  private readonly act: Act;

  constructor(store: SessionStore, session: SessionState, now: number, act: Act = nobody) {
    this.store = store;
    this.session = session;
    this.before = session;
    this.now = now;
    this.act = act;
  }

  ask(id: string): AskState | undefined {
    if (!this.loaded.has(id)) this.loaded.set(id, this.store.ask(id));
    return this.asks.get(id) ?? this.loaded.get(id);
  }

  openAsks(): AskState[] {
    return this.session.open.flatMap(({ id }) => this.ask(id) ?? []);
  }

  /** Keeps an ask's next state, with the events that lead to it. */
  save(next: AskState): AskState {
    const before = this.ask(next.id);
    if (next === before) return next;
    // Nobody is left to hear an outcome that comes after the end.
    const unheard =
      this.session.ending !== null && before?.settlement === null && next.delivery === "unconfirmed";
    const ask: AskState = unheard ? { ...next, delivery: "interrupted" } : next;
    this.asks.set(ask.id, ask);
    this.session = trackAsk(this.session, ask);
    for (const event of askEvents(before, ask, this.act)) this.record(event);
    return ask;
  }

  erase(ask: AskState): void {
    const { [ask.id]: _erased, ...unreleased } = this.session.unreleased;
    this.session = { ...this.session, unreleased };
    this.erased.add(ask.id);
    this.record({ type: "ask.erased", askId: ask.id, facts: { kind: ask.content.kind }, ...nobody });
  }

  record(happening: SessionHappening, key: string | null = null): StoredSessionEvent {
    const event = { ...happening, seq: this.session.lastSeq + 1, at: this.now };
    this.session = { ...this.session, lastSeq: event.seq };
    this.events.push({ key, event });
    return event;
  }

  send(letter: Letter<SessionMail>): void {
    this.mail.push(letter);
  }

  /** Gives the session its next version if readers can see a difference, and returns what to send. */
  finish(): Letter<SessionMail>[] {
    if (this.session === this.before && this.asks.size === 0) return this.mail;
    const seen = (state: SessionState) => JSON.stringify(sessionRecordOf(state));
    const changed = this.before.version === 0 || seen(this.session) !== seen(this.before);
    if (changed) this.session = { ...this.session, version: this.session.version + 1 };
    const reports = this.reports(changed);
    const letters = reports.map((report) => ({
      ...report,
      destination: RECORDS,
    }));
    const forTask =
      this.session.task === null ? [] : reports.map((report) => ({ ...report, destination: TASK }));
    return [...letters, ...forTask, ...this.announcements(), ...this.mail];
  }

  /** One for each ask, so that a batch can be cut wherever it grows too heavy. */
  private reports(sessionChanged: boolean): { message: Report; weight: number }[] {
    const reports = new Map<string | undefined, { message: Report; weight: number }>();
    for (const ask of this.asks.values()) {
      if (ask.version === this.loaded.get(ask.id)?.version) continue;
      reports.set(ask.id, { message: { askId: ask.id, events: [] }, weight: JSON.stringify(ask).length });
    }
    for (const { event } of this.events) {
      const askId = "facts" in event && "askId" in event ? event.askId : undefined;
      const report = reports.get(askId) ?? { message: { askId, events: [] }, weight: 0 };
      report.message.events.push(event.seq);
      reports.set(askId, report);
    }
    const all = [...reports.values()];
    if (!sessionChanged) return all;
    const last = all.pop() ?? { message: { events: [] }, weight: 0 };
    return [...all, { ...last, message: { ...last.message, session: true } }];
  }

  /** A new note replaces the agent's last, and a child's question is offered to its parent. */
  private announcements(): Letter<SessionMail>[] {
    return this.events.flatMap(({ event }) => {
      const ask =
        event.type === "ask.created" || event.type === "ask.passed" ? this.asks.get(event.askId) : undefined;
      if (!ask) return [];
      const message = { askId: ask.id, events: [] };
      if (ask.content.kind === "note") return { destination: NOTES, message };
      return this.session.parent && isForParent(ask) ? { destination: PARENT, message } : [];
    });
  }
}
