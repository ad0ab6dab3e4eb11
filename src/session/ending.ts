import type { EndInput, EndReason } from "../contract/session.ts";
import { commandTo } from "../outbox/messages.ts";
import { type Act, nobody } from "../rules/access.ts";
import { interruptIfUnheard, revokeApproval } from "../rules/ask/delivery.ts";
import { cancel, expireIfDue, withSavedWork } from "../rules/ask/lifecycle.ts";
import { eraseSecret } from "../rules/ask/secret.ts";
import { outlivesSession } from "../rules/ask/state.ts";
import { withoutDelayed } from "../rules/ask/undo.ts";
import { sessionIdOfAsk } from "../rules/ids.ts";
import { excuse, renew, silenceEndsAt, wasServerAway } from "../rules/session/clock.ts";
import { end } from "../rules/session/lifecycle.ts";
import { earliest } from "../rules/time.ts";
import type { SessionChange } from "./change.ts";
import { advanceAsk, keepDelayedAnswer } from "./deciding.ts";

/** A person's stop beats each approval that no run has claimed yet. */
export function revokeApprovals(change: SessionChange, act: Act): void {
  for (const ask of change.unconfirmedAsks()) change.save(revokeApproval(ask, change.now), act);
  for (const ask of change.openAsks())
    if (ask.undoable?.status === "approved") change.save(withoutDelayed(ask));
}

export function endSession(
  change: SessionChange,
  cause: EndReason,
  act: Act,
  { saved = null, failure }: Pick<EndInput, "saved" | "failure"> = {},
): void {
  const ended = end(change.session, cause, act, change.now);
  const { id, secretsTaken } = ended;
  const reason = ended.ending?.reason ?? cause;
  const ending = ended.ending && failure ? { ...ended.ending, failure } : ended.ending;
  change.session = { ...ended, ending, saved, secretsTaken: [] };
  for (const ask of change.unconfirmedAsks())
    change.save(withSavedWork(interruptIfUnheard(ask, cause, reason), saved));
  for (const ask of change.openAsks()) {
    change.save(
      outlivesSession(ask)
        ? withSavedWork(ask, saved)
        : cancel(keepDelayedAnswer(change, ask), "session_ended", nobody, change.now),
    );
  }
  for (const askId of secretsTaken) {
    if (sessionIdOfAsk(askId) === id) forgetSecret(change, askId, id);
    else change.send(commandTo(sessionIdOfAsk(askId), { type: "forget_secret", askId, owner: id }));
  }
  change.record({ type: "session.ended", ...act, facts: { reason } });
}

export function forgetSecret(change: SessionChange, askId: string, owner: string): void {
  const ask = change.ask(askId);
  if (ask?.internal.secret?.owner === owner) change.save(eraseSecret(ask));
}

/** Applies what time has done to the asks. It runs before every call, so a late alarm changes nothing. */
export function catchUp(change: SessionChange, restoredAt: number): void {
  const { now, session } = change;
  for (const { id, createdAt, expiresAt, dueAt = null } of session.open) {
    const stale = createdAt < restoredAt;
    const ask = stale || (earliest([expiresAt, dueAt]) ?? now + 1) <= now ? change.ask(id) : undefined;
    // It may have been decided after the backup was made, so not even its expiry can be claimed.
    if (ask)
      change.save(stale ? cancel(ask, "restored", nobody, now) : expireIfDue(advanceAsk(change, ask), now));
  }
  for (const [id, erasedAt] of Object.entries(session.unreleased)) {
    const ask = erasedAt <= now ? change.ask(id) : undefined;
    if (ask) change.save(eraseSecret(ask));
  }
}

/** Only the alarm ends a silent session: to any other call, the agent may be a moment away. */
export function endIfSilent(change: SessionChange, agentWaiting: boolean, serverStartedAt: number): void {
  const { session, now } = change;
  if (now < (silenceEndsAt(session) ?? Number.POSITIVE_INFINITY)) return;
  const leased = session.leaseSeconds !== null;
  if (agentWaiting && !session.solo) change.session = renew(session, now);
  else if (leased && wasServerAway(session, serverStartedAt, now)) change.session = excuse(session, now);
  else endSession(change, leased ? "lost" : "idle", nobody);
}
