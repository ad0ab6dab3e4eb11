// A session's asks, for a front end that follows them.

import type { Cards } from "../contract/cards.ts";
import type { Caller } from "../rules/access.ts";
import { viewAsk } from "../rules/ask/view.ts";
import { audienceOfSession, mayRead } from "../rules/audience.ts";
import { denialOf, effects } from "../rules/authority.ts";
import { printJson } from "../rules/large-calls.ts";
import type { SessionChange } from "./change.ts";

const EVENTS_SEARCHED = 200;
const SETTLED_SHOWN = 20;
const SETTLED_CHARS = 1_000_000;

export type SessionCards = Pick<Cards, "items" | "revision" | "session" | "withoutRemarks">;

/** A decision that can be undone makes no event, so the open asks' versions count too. */
export const cardsRevision = (change: SessionChange): string =>
  `${change.session.lastSeq}.${change.openAsks().reduce((sum, { version }) => sum + version, 0)}`;

export function readCards(change: SessionChange, caller: Caller): SessionCards {
  const { session, store } = change;
  const view = (id: string) => {
    const ask = change.ask(id);
    return ask && mayRead(ask, caller.actor) ? [viewAsk(ask, caller)] : [];
  };
  const events = [...store.eventsAfter(Math.max(session.lastSeq - EVENTS_SEARCHED, 0))];
  // This very read may be what found a deadline passed, and that event is not yet stored.
  const settled = [...events, ...change.events.map(({ event }) => event)].flatMap((event) =>
    event.type === "ask.settled" ? event.askId : [],
  );
  const items = session.open.flatMap(({ id }) => view(id));
  let size = 0;
  for (const id of settled.slice(-SETTLED_SHOWN).reverse()) {
    if (size > SETTLED_CHARS) break;
    const asks = view(id);
    items.push(...asks);
    size += printJson(asks).length;
  }
  const audience = audienceOfSession(session);
  return {
    items: items.sort((a, b) => a.createdAt.localeCompare(b.createdAt) || a.id.localeCompare(b.id)),
    revision: cardsRevision(change),
    session: { id: session.id, lastSeq: session.lastSeq },
    withoutRemarks: denialOf(caller, audience, effects.remark) !== null,
  };
}
