import type { Receipt } from "../../contract/decision.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import type { EndReason } from "../../contract/session.ts";
import { eraseSecret } from "./secret.ts";
import { type AskState, isPending } from "./state.ts";

/** The asking agent has been given the outcome. Readers cannot see this, so the version stays. */
export function markReturned(ask: AskState): AskState {
  if (isPending(ask) || ask.custody.returned) return ask;
  return { ...ask, custody: { ...ask.custody, returned: true } };
}

/** What the end of its session means for an outcome that has no receipt. */
export function interruptIfUnheard(ask: AskState, ending: EndReason): AskState {
  if (ask.delivery !== "unconfirmed") return ask;
  // A run that raised an assist ends whatever it heard, so only a receipt shows that the answer was used.
  const heard = ask.custody.returned && ask.content.kind !== "assist";
  if (heard && ending !== "failed" && ending !== "lost") return ask;
  return { ...ask, version: ask.version + 1, delivery: "interrupted" };
}

export function consume(ask: AskState, receipt: Receipt, restoredAt: number): AskState {
  const { settlement, custody } = ask;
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
    if (receipt.claim === undefined) {
      throw invalid("claim", "An approved call needs a fresh random `claim`, sent just before it runs.");
    }
    if (custody.claim !== null && custody.claim !== receipt.claim) {
      throw new Problem("already_consumed", "Another run has claimed this approval. Do not run the call.");
    }
    if (custody.claim === null && settlement.at < restoredAt) {
      throw new Problem(
        "already_consumed",
        "The server was restored from a backup, and this call may have run since. Do not run it; ask again.",
      );
    }
    if (custody.claim === null && ask.redacted) {
      throw new Problem(
        "digest_mismatch",
        "The approved arguments were redacted. Do not run the call; ask again.",
      );
    }
  }
  // A receipt before the release is for the news that the secret is there, and must not destroy it.
  const current = custody.secret?.owner ? eraseSecret(ask) : ask;
  if (ask.delivery === "consumed") return current;
  return {
    ...current,
    version: ask.version + 1,
    delivery: "consumed",
    custody: { ...current.custody, returned: true, claim: approved ? (receipt.claim ?? null) : null },
  };
}
