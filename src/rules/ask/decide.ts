import type { Decision } from "../../contract/decision.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import { byteLength } from "../../contract/values.ts";
import { actOf, type Caller, isAdmin, isAgent } from "../access.ts";
import { audienceOfAsk } from "../audience.ts";
import {
  effectOfDeciding,
  effects,
  forbidden,
  isDoorOpen,
  isUnderReview,
  requireAllowed,
} from "../authority.ts";
import { type Attempt, requireSameBody } from "../idempotency.ts";
import type { SessionRecord } from "../session/state.ts";
import { settle } from "./lifecycle.ts";
import { resolve, written } from "./resolution.ts";
import { type AskRecord, type AskState, isAnswerHeld, isBlocker, isPending } from "./state.ts";
import { describeOutcome } from "./summary.ts";
import { viewAsk } from "./view.ts";

/** Both stores refuse a row of 2 MB, and an ask is one row. */
const STORED_BYTES = 1_900_000;
const REMEMBERED_DECISIONS = 20;

export interface DecisionRequest {
  decision: Decision;
  attempt: Attempt;
  /** A provided secret, encrypted. The decision's own `value` has been emptied. */
  sealed: string | null;
  /** The calling agent's own session, if it is running and the agent may answer its children. */
  asParent: string | null;
}

export function isForParent(ask: AskRecord): boolean {
  return ask.content.kind === "question" && !ask.content.humanOnly && !ask.withheld;
}

/** A member decides by the rule of authority. The one agent that may is the parent of the ask's session. */
function requireDecider(
  ask: AskRecord,
  parent: SessionRecord["parent"],
  { asParent }: DecisionRequest,
  caller: Caller,
): void {
  const effect = effectOfDeciding(ask.content.kind);
  if (!parent || !isAgent(caller.actor, parent.agentId) || ask.withheld) {
    requireAllowed(caller, audienceOfAsk(ask), effect);
  } else if (asParent !== parent.id || !isForParent(ask)) {
    throw new Problem(
      "forbidden",
      "A parent may answer only its child's questions that are not humanOnly, giving its own running " +
        "session as `sessionId`, and only if its operator has set mayAnswerChildren. Wait for a person.",
    );
  } else if (!isDoorOpen(caller)) {
    throw forbidden("door_closed", caller, effect);
  }
}

/** Under review, every answer to a question waits for an admin, and so does help from anyone but an admin. */
function isToBeHeld({ content, agent }: AskRecord, caller: Caller): boolean {
  const answers = content.kind === "question" || (content.kind === "assist" && !isAdmin(caller.actor));
  return answers && isUnderReview(caller, agent.id);
}

export function requirePending(ask: AskRecord, caller: Caller): void {
  if (isPending(ask)) return;
  throw new Problem("already_settled", `${describeOutcome(ask)} Yours was not recorded.`, {
    ask: viewAsk(ask, caller),
  });
}

/** Keys are each author's own, so two people who pick the same one are still told who won. */
const ownAttempt = ({ key, body }: Attempt, { actor }: Caller): Attempt => ({
  key: `${actor.id}:${key}`,
  body,
});

function isReplayedDecision(ask: AskState, attempt: Attempt, caller: Caller): boolean {
  const { key } = ownAttempt(attempt, caller);
  const first = ask.internal.decisions.find((decision) => decision.key === key);
  if (first) requireSameBody(first.body, attempt);
  return first !== undefined;
}

export function decide(
  ask: AskState,
  parent: SessionRecord["parent"],
  request: DecisionRequest,
  caller: Caller,
  now: number,
): AskState {
  requireDecider(ask, parent, request, caller);
  if (isReplayedDecision(ask, request.attempt, caller)) return ask;
  requirePending(ask, caller);
  if (ask.withheld)
    throw new Problem("forbidden", "This question is held for review. An admin must pass it first.");
  if (isAnswerHeld(ask)) {
    throw new Problem(
      "answer_held",
      "An answer is waiting for an admin's review. If it is refused, answer again.",
    );
  }
  const resolution = resolve(ask.content, request.decision);
  const internal = {
    ...ask.internal,
    decisions: [...ask.internal.decisions, ownAttempt(request.attempt, caller)].slice(-REMEMBERED_DECISIONS),
    secret: request.sealed === null ? null : { sealed: request.sealed, owner: null },
  };
  const act = actOf(caller);
  const held = isToBeHeld(ask, caller);
  const hasWords = resolution.comment !== undefined || resolution.editedArguments !== undefined;
  if (hasWords && !held && caller.actor.type === "member")
    requireAllowed(caller, audienceOfAsk(ask), effects.message);
  const next: AskState = held
    ? {
        ...ask,
        internal,
        version: ask.version + 1,
        heldDecision: { state: "held", at: now, ...act, resolution },
      }
    : settle({ ...ask, internal, heldDecision: null }, resolution, act, now);
  const stored = JSON.stringify(next);
  if (stored.length * 3 > STORED_BYTES && byteLength(stored) > STORED_BYTES) {
    throw invalid(
      "answers",
      "Too large: an ask and its answers are limited to 1.9 MB together. Shorten them.",
    );
  }
  return next;
}

/** The agent withdraws its ask, or an entitled member calls it off. */
export function callOff(
  ask: AskState,
  comment: string | null | undefined,
  caller: Caller,
  now: number,
): AskState {
  const own = isAgent(caller.actor, ask.agent.id);
  const said = written(comment);
  if (!own) requireAllowed(caller, audienceOfAsk(ask), { ...effects.cancel, speaks: said !== undefined });
  const reason = own ? "withdrawn" : "by_member";
  // Whoever lost the reply to a cancellation may send it again.
  if (ask.settlement?.reason === reason && ask.settlement.by?.id === caller.actor.id) return ask;
  requirePending(ask, caller);
  if (own && ask.content.humanOnly && isBlocker(ask)) {
    throw new Problem(
      "forbidden",
      "A human-only blocker cannot be withdrawn. A person must answer it or call it off.",
    );
  }
  return settle(ask, { status: "cancelled", reason, ...(said && { comment: said }) }, actOf(caller), now);
}
