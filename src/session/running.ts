import { Problem } from "../contract/errors.ts";
import type { EndInput, SessionDetail } from "../contract/session.ts";
import { actOf, type Caller, isAgent, notFound } from "../rules/access.ts";
import type { Claimant } from "../rules/ask/secret.ts";
import { outlivesSession } from "../rules/ask/state.ts";
import { audienceOfAsk, audienceOfSession, maySeeSession } from "../rules/audience.ts";
import { effects, requireAllowed, requireAllowedOnAll } from "../rules/authority.ts";
import { requireSameEnding, sessionEnded } from "../rules/session/lifecycle.ts";
import { type SessionState, sessionRecordOf, viewSession } from "../rules/session/state.ts";
import { SECOND } from "../rules/time.ts";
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
    ...viewSession(sessionRecordOf(session), origin),
    listening,
    output: session.output,
    lastSeq: session.lastSeq,
  };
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
