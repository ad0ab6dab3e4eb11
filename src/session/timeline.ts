import type { EventsQuery, SessionEvent, Timeline } from "../contract/session.ts";
import type { Caller } from "../rules/access.ts";
import { asCreated, mayRead, viewAsk } from "../rules/ask/view.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import { isFinished, sessionRecordOf, viewSession } from "../rules/session/state.ts";
import { iso } from "../rules/time.ts";
import { handOver } from "./asking.ts";
import type { Change } from "./change.ts";

const PAGE_BUDGET = 4_000_000;

/** A child's question lives in the child's session, so the reader fetches it from there. */
export type TimelineEntry = SessionEvent | { seq: number; at: string; type: "child.asked"; askId: string };

export interface RawTimeline extends Omit<Timeline, "items"> {
  items: TimelineEntry[];
}

function entryFor(
  change: Change,
  event: StoredSessionEvent,
  peek: boolean,
  caller: Caller,
): TimelineEntry | null {
  const stamp = { seq: event.seq, at: iso(event.at) };
  switch (event.type) {
    case "message":
      return { ...stamp, type: event.type, data: event.message };
    case "child.asked":
      return { ...stamp, type: event.type, askId: event.askId };
    case "session.started":
    case "session.ended":
      return {
        ...stamp,
        type: event.type,
        data: viewSession(sessionRecordOf(change.session), caller.origin),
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
      return {
        ...stamp,
        type: event.type,
        data: viewAsk(peek ? ask : handOver(change, ask, caller), caller),
      };
    }
    default:
      return null;
  }
}

export function readTimeline(change: Change, query: Omit<EventsQuery, "wait">, caller: Caller): RawTimeline {
  const items: TimelineEntry[] = [];
  let { after } = query;
  let size = 0;
  for (const event of change.store.eventsAfter(after, query.limit)) {
    if (size > PAGE_BUDGET) break;
    const entry = entryFor(change, event, query.peek, caller);
    after = event.seq;
    if (entry === null) continue;
    items.push(entry);
    size += JSON.stringify(entry).length;
  }
  return { items, after, ended: isFinished(change.session) && after >= change.session.lastSeq };
}
