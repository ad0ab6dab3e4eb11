import { DAY, earliest, SECOND } from "../time.ts";
import type { SessionState } from "./state.ts";

const IDLE_AFTER = 7 * DAY;
/** Longer than one wait, so that an agent which is still polling hears its answer first. */
const SOLO_IDLE_AFTER = 90 * SECOND;
/** An alarm later than this was held up by the server. */
const LATE_ALARM = 2 * SECOND;

export function renew(session: SessionState, now: number): SessionState {
  return { ...session, lastSeenAt: now, excused: false };
}

/** When silence ends the session. */
export function silenceEndsAt(session: SessionState): number | null {
  if (session.ending) return null;
  if (session.leaseSeconds !== null) return session.lastSeenAt + Math.ceil(session.leaseSeconds * SECOND);
  if (session.open.length > 0) return null;
  if (session.solo) return session.lastSettledAt + SOLO_IDLE_AFTER;
  return Math.max(session.lastSeenAt, session.lastSettledAt) + IDLE_AFTER;
}

/** Whether the silence may have been the server's own, in which case the lease starts again. */
export function wasServerAway(session: SessionState, serverStartedAt: number, now: number): boolean {
  if (serverStartedAt > session.lastSeenAt) return true;
  return !session.excused && now - (silenceEndsAt(session) ?? now) > LATE_ALARM;
}

export function excuse(session: SessionState, now: number): SessionState {
  return { ...session, lastSeenAt: now, excused: true };
}

export function nextDueAt(session: SessionState): number | null {
  const deadlines = session.open.flatMap(({ expiresAt, dueAt = null }) => [expiresAt, dueAt]);
  return earliest([...deadlines, ...Object.values(session.unreleased), silenceEndsAt(session)]);
}
