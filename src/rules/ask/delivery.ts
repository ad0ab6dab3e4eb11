import type { Receipt, ResultInput } from "../../contract/decision.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import type { EndReason } from "../../contract/session.ts";
import { eraseSecret } from "./secret.ts";
import { type AskState, isBlocker, isPending, isUnclaimedApproval } from "./state.ts";

/** The asking agent is being sent the outcome. Readers cannot see this, so the version stays. */
export function markSent(ask: AskState, parked = false): AskState {
  const how = parked ? "pushed" : "returned";
  if (isPending(ask) || ask.internal.returned || ask.internal[how]) return ask;
  return { ...ask, internal: { ...ask.internal, [how]: true } };
}

/** What the end of its session means for an outcome that has no receipt. */
export function interruptIfUnheard(ask: AskState, cause: EndReason, reason: EndReason): AskState {
  if (ask.delivery !== "unconfirmed") return ask;
  const { returned, pushed } = ask.internal;
  // The server cannot see that a parked wait's client has gone, so only a completed run vouches for a push.
  const heard = returned ? cause !== "failed" && cause !== "lost" : pushed && reason === "completed";
  // A run that raised an assist ends whatever it heard, so only a receipt shows that the answer was used.
  // Likewise, only a claim shows that a blocking approval was used.
  const needsReceipt = ask.content.kind === "assist" || (isBlocker(ask) && isUnclaimedApproval(ask));
  if (heard && !needsReceipt) return ask;
  return { ...ask, version: ask.version + 1, delivery: "interrupted" };
}

export function revokeApproval(ask: AskState, now: number): AskState {
  return isUnclaimedApproval(ask) ? { ...ask, version: ask.version + 1, revokedAt: now } : ask;
}

export function consume(ask: AskState, receipt: Receipt, restoredAt: number): AskState {
  const { settlement, internal } = ask;
  if (settlement === null) {
    throw new Problem("digest_mismatch", "This ask has no outcome yet. Wait for it, then send its digest.");
  }
  if (settlement.digest !== receipt.digest) {
    throw new Problem(
      "digest_mismatch",
      "That is not this outcome's digest. Read the ask again, and use its own.",
    );
  }
  const approved = settlement.status === "approved";
  if (approved) {
    if (ask.revokedAt !== undefined) {
      throw new Problem(
        "approval_revoked",
        "A person took this approval back, or stopped or redirected the run. Do not run the call.",
      );
    }
    if (receipt.claim === undefined) {
      throw invalid("claim", "An approved call needs a fresh random `claim`, sent just before it runs.");
    }
    if (internal.claim !== null && internal.claim !== receipt.claim) {
      throw new Problem("already_consumed", "Another run has claimed this approval. Do not run the call.");
    }
    if (ask.result) throw new Problem("already_consumed", "This call has already run. Do not run it again.");
    if (internal.claim === null && settlement.at < restoredAt) {
      throw new Problem(
        "already_consumed",
        "The server was restored from a backup, and this call may have run since. Do not run it; ask again.",
      );
    }
    if (internal.claim === null && ask.redacted) {
      throw new Problem(
        "digest_mismatch",
        "The approved arguments were redacted. Do not run the call; ask again.",
      );
    }
  }
  // A receipt before the release is for the news that the secret is there, and must not destroy it.
  const current = internal.secret?.owner ? eraseSecret(ask) : ask;
  if (ask.delivery === "consumed") return current;
  return {
    ...current,
    version: ask.version + 1,
    delivery: "consumed",
    internal: { ...current.internal, returned: true, claim: approved ? (receipt.claim ?? null) : null },
  };
}

/** Only the run that claimed a call can say how it went, and its first word stands. */
export function recordResult(ask: AskState, { claim, ok, summary }: ResultInput, now: number): AskState {
  if (ask.internal.claim === null)
    throw new Problem("not_claimed", "Only an approved call has a result, once a run has claimed it.");
  if (ask.internal.claim !== claim)
    throw new Problem(
      "already_consumed",
      "Another run claimed this approval, and only it can report the result.",
    );
  if (ask.result) return ask;
  const result = { ok, summary: (!ask.redacted && summary) || null, at: now };
  return { ...ask, version: ask.version + 1, result };
}
