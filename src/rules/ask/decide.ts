import type { Scope } from "../../contract/access.ts";
import type { Decision } from "../../contract/decision.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import { byteLength } from "../../contract/values.ts";
import { actOf, type Caller, isAgent, isEntitled, notFound, requireScope } from "../access.ts";
import { type Attempt, requireSameBody } from "../idempotency.ts";
import { settle } from "./lifecycle.ts";
import { resolve, written } from "./resolution.ts";
import { type AskRecord, type AskState, isBlocker, isPending } from "./state.ts";
import { describeOutcome } from "./summary.ts";
import { mayRead, viewAsk } from "./view.ts";

/** Both stores refuse a row of 2 MB, and an ask is one row. */
const STORED_BYTES = 1_900_000;
const REMEMBERED_DECISIONS = 20;

export interface Ruling {
  decision: Decision;
  attempt: Attempt;
  /** A provided secret, encrypted. The decision's own `value` has been emptied. */
  sealed: string | null;
  /** The agents whose answers an admin reviews. */
  reviewedAgentIds: string[];
  /** Set once the caller is known to be a parent agent that may answer for this session. */
  asParent: string | null;
}

export function scopeToDecide({ content }: AskRecord): Scope {
  return content.kind === "approval" || content.kind === "secret" ? "approve" : "answer";
}

export const NOT_ENTITLED = "You may read this ask, but not decide it.";

export function requireDecider(ask: AskRecord, { actor }: Caller): void {
  if (!mayRead(ask, actor)) throw notFound("ask");
  if (actor.type === "agent") {
    throw new Problem("forbidden", "An agent cannot decide an ask. Wait for a person to.");
  }
  if (!isEntitled(actor, ask.agent.id)) throw new Problem("forbidden", NOT_ENTITLED);
}

export function isForParent(ask: AskRecord): boolean {
  return ask.content.kind === "question" && !ask.content.humanOnly && !ask.withheld;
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

export function isReplayedDecision(ask: AskState, attempt: Attempt, caller: Caller): boolean {
  const { key } = ownAttempt(attempt, caller);
  const first = ask.custody.decisions.find((decision) => decision.key === key);
  if (first) requireSameBody(first.body, attempt);
  return first !== undefined;
}

export function decide(ask: AskState, ruling: Ruling, caller: Caller, now: number): AskState {
  requirePending(ask, caller);
  if (ask.withheld)
    throw new Problem("forbidden", "This question is held for review. An admin must pass it first.");
  if (ask.heldDecision?.state === "held") {
    throw new Problem(
      "answer_held",
      "An answer is waiting for an admin's review. If it is refused, answer again.",
    );
  }
  const resolution = resolve(ask.content, ruling.decision);
  const custody = {
    ...ask.custody,
    decisions: [...ask.custody.decisions, ownAttempt(ruling.attempt, caller)].slice(-REMEMBERED_DECISIONS),
    secret: ruling.sealed === null ? null : { sealed: ruling.sealed, owner: null },
  };
  const act = actOf(caller);
  const reviewed = ask.content.kind === "question" && ruling.reviewedAgentIds.includes(ask.agent.id);
  const next: AskState = reviewed
    ? {
        ...ask,
        custody,
        version: ask.version + 1,
        heldDecision: { state: "held", at: now, ...act, resolution },
      }
    : settle({ ...ask, custody, heldDecision: null }, resolution, act, now);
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
  if (!own) {
    requireDecider(ask, caller);
    requireScope(caller.actor, "answer");
  }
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
  const said = written(comment);
  return settle(ask, { status: "cancelled", reason, ...(said && { comment: said }) }, actOf(caller), now);
}
