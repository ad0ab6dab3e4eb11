// A session's events are its one feed, read from a cursor. The timeline and the news are two views of it.

import type { NewsItem } from "../contract/news.ts";
import type { EventsQuery, SessionEvent } from "../contract/session.ts";
import type { Caller } from "../rules/access.ts";
import { consume } from "../rules/ask/delivery.ts";
import { asCreated, viewAsk } from "../rules/ask/view.ts";
import { mayRead } from "../rules/audience.ts";
import { printJson } from "../rules/large-calls.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import { messageNews, outcomeNews, remarkNews } from "../rules/session/news.ts";
import { isFinished, sessionRecordOf, viewSession } from "../rules/session/state.ts";
import { iso } from "../rules/time.ts";
import { sentTo } from "./asking.ts";
import type { SessionChange } from "./change.ts";

const TIMELINE_CHARS = 4_000_000;
/** For a web page, which shows only the headline of each ask. */
const LATEST_CHARS = 250_000;
const NEWS_CHARS = 30_000;
const QUIET_EVENTS_REREAD = 30;

/** A child's question lives in the child's session, so the reader fetches it from there. */
export interface ChildQuestion {
  seq: number;
  at: string;
  childAskId: string;
}

export interface FeedPage<Item> {
  entries: (Item | ChildQuestion)[];
  /** The last event that was read. */
  cursor: number;
  /** Nothing more will come. */
  ended: boolean;
}

interface Range {
  after: number;
  limit?: number;
  /**
   * Reads `limit` events from the last, so that the oldest are left out if they are too large. The cursor is
   * then just before the oldest that was read.
   */
  newestFirst?: boolean;
}

export type TimelineRange = Range & Pick<EventsQuery, "peek">;

function readFeed<Item>(
  { store, session }: SessionChange,
  { after, limit = Number.POSITIVE_INFINITY, newestFirst, chars }: Range & { chars: number },
  view: (event: StoredSessionEvent) => Item | null,
): FeedPage<Item> {
  const entries: FeedPage<Item>["entries"] = [];
  let [cursor, read, size] = [after, 0, 0];
  const events = newestFirst
    ? store.events(Array.from({ length: limit }, (_, index) => after + 1 + index)).reverse()
    : store.eventsAfter(after);
  for (const event of after < session.lastSeq ? events : []) {
    if (size > chars || ++read > limit) break;
    cursor = newestFirst ? event.seq - 1 : event.seq;
    const entry =
      event.type === "child.asked"
        ? { seq: event.seq, at: iso(event.at), childAskId: event.askId }
        : view(event);
    if (entry === null) continue;
    entries.push(entry);
    size += printJson(entry).length;
  }
  return { entries, cursor, ended: isFinished(session) && cursor >= session.lastSeq };
}

function timelineItem(
  change: SessionChange,
  event: StoredSessionEvent,
  peek: boolean,
  caller: Caller,
): SessionEvent | null {
  const stamp = { seq: event.seq, at: iso(event.at) };
  switch (event.type) {
    case "message":
      return { ...stamp, type: event.type, data: event.message };
    case "tool.allowed":
    case "tool.denied":
      return { ...stamp, type: event.type, data: { ...event.facts, preview: event.preview } };
    case "session.started":
    case "session.ended":
      return {
        ...stamp,
        type: event.type,
        data: viewSession(sessionRecordOf(change.session), caller.origin, change.now),
      };
    case "ask.created":
    case "ask.passed": {
      const ask = change.ask(event.askId);
      if (!ask) return null;
      // To a reader who could not see it while it was held, a question is created when it is passed.
      const seenHeld = mayRead({ ...ask, withheld: true }, caller.actor);
      const shown = event.type === "ask.passed" ? !seenHeld : seenHeld || !event.facts.held;
      return shown ? { ...stamp, type: "ask.created", data: viewAsk(asCreated(ask), caller) } : null;
    }
    case "ask.settled":
    case "ask.consumed": {
      const ask = change.ask(event.askId);
      if (!ask || !mayRead(ask, caller.actor)) return null;
      return { ...stamp, type: event.type, data: viewAsk(peek ? ask : sentTo(change, ask, caller), caller) };
    }
    default:
      return null;
  }
}

/** The feed as records, from the reader's own cursor. */
export function readTimeline(
  change: SessionChange,
  { peek, ...range }: TimelineRange,
  caller: Caller,
): FeedPage<SessionEvent> {
  return readFeed(change, { ...range, chars: range.newestFirst ? LATEST_CHARS : TIMELINE_CHARS }, (event) =>
    timelineItem(change, event, peek, caller),
  );
}

function newsItem(change: SessionChange, event: StoredSessionEvent): NewsItem | null {
  const { seq } = event;
  if (event.type === "message") {
    // The outcome of a steered ask carries the message too.
    const carried = event.message.cancelled.some((id) => {
      const ask = change.ask(id);
      return ask && (ask.delivery === "consumed" || outcomeNews(ask));
    });
    return carried ? null : { seq, ...messageNews(event.message) };
  }
  if (event.type !== "ask.settled" && event.type !== "ask.consumed") return null;
  const ask = change.ask(event.askId);
  const news = ask && (event.type === "ask.settled" ? outcomeNews(ask) : remarkNews(ask));
  return news ? { seq, ...news } : null;
}

/** The feed as text for a model, from the cursor that the session keeps. Reading takes nothing away. */
export function readNews(change: SessionChange): FeedPage<NewsItem> {
  const after = change.session.heard ?? 0;
  const page = readFeed(change, { after, chars: NEWS_CHARS }, (event) => newsItem(change, event));
  // Nobody confirms an empty read, and a long run must not pay for its whole feed at every call.
  if (page.entries.length === 0 && page.cursor - after > QUIET_EVENTS_REREAD)
    change.session = { ...change.session, heard: page.cursor };
  return page;
}

/** Moves the session's cursor on, which is also the receipt for each outcome that it passes. */
export function confirmNews(change: SessionChange, given: number, restoredAt: number): void {
  const after = change.session.heard ?? 0;
  const through = Math.min(given, change.session.lastSeq);
  if (through <= after) return;
  for (const event of change.store.eventsAfter(after)) {
    if (event.seq > through) break;
    const ask = event.type === "ask.settled" ? change.ask(event.askId) : undefined;
    // An approval's receipt is a claim to run it, which reading of it is not.
    if (!ask?.settlement || ask.settlement.status === "approved" || !outcomeNews(ask)) continue;
    change.save(consume(ask, { digest: ask.settlement.digest }, restoredAt));
  }
  change.session = { ...change.session, heard: through };
}
