import { Problem } from "../contract/errors.ts";
import type { EndInput, SessionDetail } from "../contract/session.ts";
import type { Resume } from "../contract/task.ts";
import { actOf, type Caller, isAgent, notFound } from "../rules/access.ts";
import type { Claimant } from "../rules/ask/secret.ts";
import { requireSameBody } from "../rules/idempotency.ts";
import {
  requireSameEnding,
  type Start,
  sessionEnded,
  start,
  taskToStartOn,
} from "../rules/session/lifecycle.ts";
import { maySeeSession, type SessionState, sessionRecordOf, viewSession } from "../rules/session/state.ts";
import { SECOND } from "../rules/time.ts";
import { retitleAsks } from "./asking.ts";
import type { Change } from "./change.ts";
import { endSession } from "./ending.ts";

/** An agent between two polls is still listening. */
const BETWEEN_POLLS = 20 * SECOND;
const MOST_SECRETS = 1000;

export function visible({ session }: Change, { actor }: Caller): SessionState {
  if (!maySeeSession(session, actor)) throw notFound("session");
  return session;
}

export function detailOf(session: SessionState, agentWaiting: boolean, { origin }: Caller): SessionDetail {
  const recent = session.leaseSeconds !== null || Date.now() - session.lastSeenAt < BETWEEN_POLLS;
  const listening = agentWaiting || (session.ending === null && recent);
  return {
    ...viewSession(sessionRecordOf(session), origin),
    listening,
    output: session.output,
    lastSeq: session.lastSeq,
  };
}

export function planStart(
  session: SessionState,
  { input, attempt, refusal }: Start,
): { replayed: boolean; task: string | null } {
  if (session.start?.key === attempt.key) {
    requireSameBody(session.start.body, attempt);
    return { replayed: true, task: session.task };
  }
  if (refusal) throw Problem.from(refusal);
  return { replayed: false, task: taskToStartOn(session, input) };
}

export function beginRun(change: Change, request: Start, resume: Resume | null, caller: Caller): void {
  change.session = start(change.session, request, resume, change.now);
  retitleAsks(change);
  change.record({ type: "session.started", ...actOf(caller), facts: resume ? { resume: resume.id } : {} });
}

export function endRun(change: Change, { reason, saved }: EndInput, caller: Caller): void {
  const session = visible(change, caller);
  if (session.ending) requireSameEnding(session, reason);
  else endSession(change, reason, actOf(caller), saved ?? null);
}

export function takeSecret(change: Change, askId: string, { actor }: Caller): Claimant {
  const { session } = change;
  if (!isAgent(actor, session.agent.id)) throw notFound("session");
  if (session.ending) throw sessionEnded(session, "Only a running session can take a secret.");
  if (!session.secretsTaken.includes(askId)) {
    if (session.secretsTaken.length >= MOST_SECRETS) {
      throw new Problem("forbidden", `A session may ask for the release of at most ${MOST_SECRETS} secrets.`);
    }
    change.session = { ...session, secretsTaken: [...session.secretsTaken, askId] };
  }
  return { id: session.id, task: session.task };
}
