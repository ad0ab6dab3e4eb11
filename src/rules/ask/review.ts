import type { ReviewInput } from "../../contract/decision.ts";
import { Problem } from "../../contract/errors.ts";
import { actOf, type Caller } from "../access.ts";
import { audienceOfAsk } from "../audience.ts";
import { effects, requireAllowed } from "../authority.ts";
import { requirePending } from "./decide.ts";
import { cancel, settle } from "./lifecycle.ts";
import type { AskState } from "./state.ts";
import { viewAsk } from "./view.ts";

export interface Review extends Required<ReviewInput> {
  /** Whether the held answer's author may still answer, as read a moment ago. */
  authorEntitled: boolean;
}

export function review(ask: AskState, verdict: Review, caller: Caller, now: number): AskState {
  requireAllowed(caller, audienceOfAsk(ask), effects.review);
  requirePending(ask, caller);
  const held = ask.heldDecision?.state === "held" ? ask.heldDecision : null;
  // Without the version, a late "pass" meant for the question could pass an answer that nobody read.
  if (verdict.version !== ask.version || !(ask.withheld || held)) {
    throw new Problem("already_settled", "That is no longer held for review. Read the ask again.", {
      ask: viewAsk(ask, caller),
    });
  }
  const version = ask.version + 1;
  if (!held) {
    if (verdict.action === "refuse") return cancel(ask, "review_refused", actOf(caller), now);
    return { ...ask, version, withheld: false };
  }
  if (verdict.action === "refuse") return { ...ask, version, heldDecision: { ...held, state: "refused" } };
  if (!verdict.authorEntitled) return { ...ask, version, heldDecision: { ...held, state: "lapsed" } };
  return settle({ ...ask, heldDecision: null }, held.resolution, { by: held.by, via: held.via }, now);
}
