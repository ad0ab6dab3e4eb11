import type { Env } from "../env.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { type Caller, isAgent, notFound } from "../rules/access.ts";
import { isCallWorthShowing, withLatestCall } from "../rules/session/activity.ts";
import { renew } from "../rules/session/clock.ts";
import { openSession, type SessionIdentity } from "../rules/session/lifecycle.ts";
import { HOUR } from "../rules/time.ts";
import { SessionChange, type SessionDestination } from "./change.ts";
import { catchUp } from "./ending.ts";
import type { SessionStore } from "./store.ts";
import type { Waiters } from "./waiters.ts";

/** Without a lease, the time of the last call matters only to the week, so it is rarely worth a write. */
const SEEN_PRECISION = HOUR;

export interface SessionParts {
  env: Env;
  store: SessionStore;
  outbox: Outbox<SessionDestination>;
  waiters: Waiters;
}

export const restoredAt = (env: Env): number => Number(env.HOLDPOINT_RESTORED_AT ?? 0);

/**
 * Runs one synchronous step on a session. If it throws, nothing of it is kept. `subject` is what a missing
 * session is reported as, or the session to open in that case.
 */
export function changeSession<Result>(
  parts: SessionParts,
  caller: Caller | null,
  subject: "ask" | "session" | SessionIdentity,
  step: (change: SessionChange) => Result,
): Result {
  const { store } = parts;
  const now = Date.now();
  advanceClock(parts, now, caller);
  const session = store.session ?? (typeof subject === "string" ? null : openSession(subject, now));
  if (!session) throw notFound(String(subject));
  const change = new SessionChange(store, session, now, caller);
  const result = step(change);
  if (store.session || change.session !== session) commit(parts, change);
  return result;
}

/** Committed apart from the call, so that an expiry and a renewal stand even if the call is refused. */
function advanceClock(parts: SessionParts, now: number, caller: Caller | null): void {
  const { store } = parts;
  const { session } = store;
  if (!session) return;
  const calling =
    caller !== null && !caller.silent && isAgent(caller.actor, session.agent.id) && session.ending === null;
  const worthWriting = session.leaseSeconds !== null || now - store.seenWrittenAt > SEEN_PRECISION;
  if (calling && !worthWriting) store.session = renew(session, now);
  const change = new SessionChange(store, store.session ?? session, now);
  if (calling && worthWriting && session.lastSeenAt < now) change.session = renew(session, now);
  if (calling && isCallWorthShowing(session, now)) change.session = withLatestCall(change.session);
  catchUp(change, restoredAt(parts.env));
  commit(parts, change);
}

/** Writes the rows and the outbox messages together, and only then wakes whoever waits. */
function commit({ store, outbox, waiters }: SessionParts, change: SessionChange): void {
  const wake = waiters.prepare(change);
  const messages = change.finish();
  const writes = change.asks.size + change.erasedMessages.length + messages.length;
  if (change.session === store.session && writes === 0) return;
  outbox.commit((send) => {
    store.write(change);
    send(messages);
  });
  wake();
}
