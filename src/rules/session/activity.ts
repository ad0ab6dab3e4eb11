import type { Activity, ActivityInput } from "../../contract/session.ts";
import { type AskState, isPending } from "../ask/state.ts";
import { MINUTE } from "../time.ts";
import type { SessionRecord, SessionState } from "./state.ts";

const SILENT_AFTER = 15 * MINUTE;
/** Lists learn of an agent's calls at most this often, since each time costs a write to D1. */
const HEARD_PRECISION = MINUTE;

export function lastHeardAt(session: SessionRecord): number {
  return session.heardAt ?? session.startedAt ?? session.createdAt;
}

export function activityOf(session: SessionRecord, now: number): Activity {
  if (session.ending) return "ended";
  if (session.waitingOn.length > 0) return "needs_you";
  if (session.asking === "follow_up") return "turn_over";
  if (now - lastHeardAt(session) < SILENT_AFTER) return session.reported?.activity ?? "working";
  return session.asking ? "needs_you" : "silent";
}

/** Lets readers see when the agent last called. A lease that was extended for downtime is no call. */
export function withLatestCall(session: SessionState): SessionState {
  const stale = !session.excused && session.lastSeenAt > lastHeardAt(session);
  return stale ? { ...session, heardAt: session.lastSeenAt } : session;
}

/** Whether a call that changes nothing else should be shown. A run that waits on a person writes nothing. */
export function isCallWorthShowing(session: SessionState, now: number): boolean {
  const waiting = session.waitingOn.length > 0 || session.asking === "follow_up";
  return !waiting && now - lastHeardAt(session) >= HEARD_PRECISION;
}

export function reportActivity(session: SessionState, input: ActivityInput): SessionState {
  const { activity, detail, title, workplace } = input;
  return {
    ...session,
    title: title ?? session.title,
    workplace: workplace ?? session.workplace,
    reported: activity === "working" ? undefined : { activity, ...(detail && { detail }) },
  };
}

/** What an ask that has just opened or closed says of its run. */
export function inferActivity(session: SessionState, ask: AskState): SessionState {
  const { content, settlement } = ask;
  if (content.kind === "note") return session;
  const replied = settlement?.status === "answered" || settlement?.reason === "steered";
  if (content.kind === "question" && content.followUp)
    return { ...session, reported: replied ? undefined : { activity: "turn_over" } };
  return isPending(ask) ? { ...session, reported: undefined } : session;
}
