import { Problem } from "../contract/errors.ts";
import type { ActivityInput, EndInput, SessionDetail } from "../contract/session.ts";
import { actOf, type Caller, isAgent, notFound } from "../rules/access.ts";
import type { Claimant } from "../rules/ask/secret.ts";
import { outlivesSession } from "../rules/ask/state.ts";
import { audienceOfAsk, audienceOfSession, maySeeSession } from "../rules/audience.ts";
import { effects, requireAllowed, requireAllowedOnAll } from "../rules/authority.ts";
import type { CallRecord } from "../rules/policy/call-record.ts";
import { reportActivity, withLatestCall } from "../rules/session/activity.ts";
import { renew } from "../rules/session/clock.ts";
import { isOver, requireSameEnding, sessionEnded } from "../rules/session/lifecycle.ts";
import { type SessionState, sessionRecordOf, viewSession } from "../rules/session/state.ts";
import { SECOND } from "../rules/time.ts";
import { retitleAsks } from "./asking.ts";
import type { SessionChange } from "./change.ts";
import { endSession, revokeApprovals } from "./ending.ts";

/** An agent between two polls is still listening. */
const BETWEEN_POLLS = 20 * SECOND;
const MOST_SECRETS = 1000;

export function visible({ session }: SessionChange, { actor }: Caller): SessionState {
  if (!maySeeSession(session, actor)) throw notFound("session");
  return session;
}

export function detailOf(session: SessionState, agentWaiting: boolean, { origin }: Caller): SessionDetail {
  const recent = session.leaseSeconds !== null || Date.now() - session.lastSeenAt < BETWEEN_POLLS;
  const listening = agentWaiting || (session.ending === null && recent);
  return {
    ...viewSession(sessionRecordOf(session.ending ? session : withLatestCall(session)), origin, Date.now()),
    listening,
    output: session.output,
    lastSeq: session.lastSeq,
  };
}

/** An agent says what it is doing. A session that is over stays so, and the agent learns that from the reply. */
export function takeActivity(change: SessionChange, input: ActivityInput, caller: Caller): void {
  const before = change.session;
  if (isOver(before)) return;
  const next = reportActivity({ ...renew(before, change.now), solo: false, ending: null }, input);
  // Most reports repeat the last one, and are not worth a write.
  const shown = (state: SessionState) => JSON.stringify(sessionRecordOf(state));
  if (before.version > 0 && shown(next) === shown(before)) return;
  change.session = next;
  if (before.ending) change.record({ type: "session.reopened", ...actOf(caller), facts: {} });
  if (before.title !== next.title) retitleAsks(change);
}

/** A call runs unasked only once it is on record, so refusing it here makes a person's stop beat the policy. */
export function recordCall(change: SessionChange, record: CallRecord, caller: Caller): void {
  if (change.session.ending?.by && record.type === "tool.allowed")
    throw sessionEnded(change.session, "A person stopped it, so do not run the call.");
  change.record({ ...record, ...actOf(caller) });
}

export function endRun(change: SessionChange, { reason, ...report }: EndInput, caller: Caller): void {
  const session = visible(change, caller);
  if (caller.actor.type === "member") {
    requireAllowed(caller, audienceOfSession(session), effects.control, "session");
    const closing = change.openAsks().filter((ask) => !outlivesSession(ask));
    requireAllowedOnAll(caller, closing.map(audienceOfAsk), effects.cancel);
    revokeApprovals(change, actOf(caller));
  }
  if (session.ending) requireSameEnding(session, reason);
  else endSession(change, reason, actOf(caller), report);
}

export function takeSecret(change: SessionChange, askId: string, { actor }: Caller): Claimant {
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
