import type { NewsItem } from "../contract/news.ts";
import { consume } from "../rules/ask/delivery.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import { tellMessage, tellOutcome, tellRemark } from "../rules/session/hearing.ts";
import type { Change } from "./change.ts";

const EVENTS_AT_ONCE = 1000;
const QUIET_EVENTS_REREAD = 30;
const CHARS_AT_ONCE = 30_000;

/** A child's question lives in the child's session, so the reader fetches it from there. */
export type NewsEntry = NewsItem | { seq: number; childAskId: string };

function entryFor(change: Change, event: StoredSessionEvent): NewsEntry | null {
  const { seq } = event;
  if (event.type === "child.asked") return { seq, childAskId: event.askId };
  if (event.type === "message") {
    // The outcome of a steered ask carries the message too.
    const carried = event.message.cancelled.some((id) => {
      const ask = change.ask(id);
      return ask && (ask.delivery === "consumed" || tellOutcome(ask));
    });
    return carried ? null : { seq, ...tellMessage(event.message) };
  }
  if (event.type !== "ask.settled" && event.type !== "ask.consumed") return null;
  const ask = change.ask(event.askId);
  const told = ask && (event.type === "ask.settled" ? tellOutcome(ask) : tellRemark(ask));
  return told ? { seq, ...told } : null;
}

/** What the session's agent has yet to hear. Reading it takes nothing away. */
export function readNews(change: Change): { entries: NewsEntry[]; through: number } {
  const entries: NewsEntry[] = [];
  let through = change.session.heard ?? 0;
  let size = 0;
  while (through < change.session.lastSeq) {
    const events = change.store.eventsAfter(through, EVENTS_AT_ONCE);
    if (events.length === 0) break;
    for (const event of events) {
      if (size > CHARS_AT_ONCE) return { entries, through };
      const entry = entryFor(change, event);
      through = event.seq;
      if (entry) entries.push(entry);
      if (entry) size += JSON.stringify(entry).length;
    }
  }
  // Nobody confirms an empty read, and a long run must not pay for its whole timeline at every call.
  if (entries.length === 0 && through - (change.session.heard ?? 0) > QUIET_EVENTS_REREAD)
    change.session = { ...change.session, heard: through };
  return { entries, through };
}

/** Moves the session's place on, which is also the receipt for each outcome that it passes. */
export function markHeard(change: Change, given: number, restoredAt: number): void {
  const heard = change.session.heard ?? 0;
  const through = Math.min(given, change.session.lastSeq);
  if (through <= heard) return;
  for (const event of change.store.eventsAfter(heard, through - heard)) {
    const ask = event.type === "ask.settled" ? change.ask(event.askId) : undefined;
    // An approval's receipt is a claim to run it, which hearing of it is not.
    if (!ask?.settlement || ask.settlement.status === "approved" || !tellOutcome(ask)) continue;
    change.save(consume(ask, { digest: ask.settlement.digest }, restoredAt));
  }
  change.session = { ...change.session, heard: through };
}
