import type { Decision } from "../../contract/decision.ts";
import { invalid, Problem } from "../../contract/errors.ts";
import { byteLength } from "../../contract/values.ts";
import { actOf, type Caller, isAdmin, isAgent } from "../access.ts";
import { audienceOfAsk } from "../audience.ts";
import {
  effectOfDeciding,
  effectOfReassigning,
  effects,
  forbidden,
  isDoorOpen,
  isUnderReview,
  requireAllowed,
} from "../authority.ts";
import { type Attempt, requireSameBody } from "../idempotency.ts";
import { printJson } from "../large-calls.ts";
import type { SessionRecord } from "../session/state.ts";
import { revokeApproval } from "./delivery.ts";
import { askForGuest } from "./guest-view.ts";
import { settle } from "./lifecycle.ts";
import { resolve, written } from "./resolution.ts";
import {
  type AskRecord,
  type AskState,
  type GivenDecision,
  isAnswerHeld,
  isBlocker,
  isPending,
  isSteerable,
} from "./state.ts";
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
  const { kind, humanOnly, guest } = ask.content;
  return kind === "question" && !humanOnly && !ask.withheld && !ask.route && guest === undefined;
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
      "A parent may answer only its child's questions that are not humanOnly, routed or a guest's, giving its own running " +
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
  const known = caller.actor.type === "guest" ? askForGuest(ask, caller.actor) : ask;
  throw new Problem("already_settled", `${describeOutcome(known)} Yours was not recorded.`, {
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

/** Refuses a second answer while a first waits for review, or for its time to be undone to pass. */
function requireNoAnswerHeld(ask: AskRecord, { actor }: Caller): void {
  if (isAnswerHeld(ask))
    throw new Problem(
      "answer_held",
      "An answer is waiting for an admin's review. If it is refused, answer again.",
    );
  if (ask.undoable) {
    const who = actor.type === "guest" ? "Someone" : ask.undoable.by.name;
    throw new Problem(
      "answer_held",
      `${who} has just decided this, and has a few seconds to undo that. If they do, answer again.`,
    );
  }
}

/** Checks a decision, and notes its key on the ask. Null if it is a replay, which changes nothing. */
export function takeDecision(
  ask: AskState,
  parent: SessionRecord["parent"],
  request: DecisionRequest,
  caller: Caller,
): { ask: AskState; given: GivenDecision; needsReview: boolean } | null {
  requireDecider(ask, parent, request, caller);
  if (isReplayedDecision(ask, request.attempt, caller)) return null;
  requirePending(ask, caller);
  if (ask.withheld)
    throw new Problem("forbidden", "This question is held for review. An admin must pass it first.");
  requireNoAnswerHeld(ask, caller);
  const { decision, sealed } = request;
  if (decision.undoSeconds && caller.actor.type === "guest")
    throw invalid("undoSeconds", "A guest's answer cannot be undone. Leave this out.");
  if ((ask.route?.quorum ?? 1) > 1 && decision.action === "approve" && decision.arguments !== undefined)
    throw invalid(
      "arguments",
      "Several people must approve this same call, so it cannot be edited. Reject it instead.",
    );
  const resolution = resolve(ask.content, decision);
  const needsReview = isToBeHeld(ask, caller);
  const hasWords = resolution.comment !== undefined || resolution.editedArguments !== undefined;
  if (hasWords && !needsReview && caller.actor.type !== "agent")
    requireAllowed(caller, audienceOfAsk(ask), effects.remark);
  const decisions = [...ask.internal.decisions, ownAttempt(request.attempt, caller)].slice(
    -REMEMBERED_DECISIONS,
  );
  const taken = {
    ask: { ...ask, internal: { ...ask.internal, decisions } },
    given: { resolution, sealed, ...actOf(caller) },
  };
  const stored = printJson(taken);
  if (stored.length * 3 > STORED_BYTES && byteLength(stored) > STORED_BYTES)
    throw invalid(
      "answers",
      "Too large: an ask and its answers are limited to 1.9 MB together. Shorten them.",
    );
  return { ...taken, needsReview };
}

export function holdForReview(ask: AskState, { resolution, by, via }: GivenDecision, now: number): AskState {
  return { ...ask, version: ask.version + 1, heldDecision: { state: "held", at: now, by, via, resolution } };
}

/** Settles the ask, unless this is an approval that leaves its route short of a quorum. */
export function applyDecision(
  ask: AskState,
  { resolution, by, via, sealed }: GivenDecision,
  at: number,
): AskState {
  if (!ask.route || resolution.status !== "approved") {
    const internal = { ...ask.internal, secret: sealed === null ? null : { sealed, owner: null } };
    return settle({ ...ask, internal, heldDecision: null }, resolution, { by, via }, at);
  }
  const earlier = ask.votes ?? [];
  // A person counts once, through whichever door.
  if (earlier.some((vote) => vote.by.id === by.id)) return ask;
  const votes = [...earlier, { by, at, via, ...(resolution.comment && { comment: resolution.comment }) }];
  if (votes.length < ask.route.quorum) return { ...ask, version: ask.version + 1, votes };
  return settle(
    { ...ask, votes },
    { ...resolution, approvers: votes.map((vote) => vote.by) },
    { by, via },
    at,
  );
}

/** Closes this ask alone, so that its agent explains itself and asks again. */
export function askBack(ask: AskState, text: string, caller: Caller, now: number): AskState {
  requireAllowed(caller, audienceOfAsk(ask), effects.askBack);
  const { settlement } = ask;
  // Whoever lost the reply may send it again.
  if (settlement?.askedBack && settlement.by?.id === caller.actor.id && settlement.message === text)
    return ask;
  requirePending(ask, caller);
  if (!isSteerable(ask)) throw invalid("id", "Only a question or an approval can be asked back.");
  requireNoAnswerHeld(ask, caller);
  return settle(
    ask,
    { status: "cancelled", reason: "steered", message: text, askedBack: true },
    actOf(caller),
    now,
  );
}

export function requireMayReassign(ask: AskRecord, caller: Caller): void {
  requireAllowed(caller, audienceOfAsk(ask), effectOfReassigning(ask.content.kind));
  requirePending(ask, caller);
  requireNoAnswerHeld(ask, caller);
}

/** A person takes back an approval. Of this and a claim, exactly one succeeds. */
export function revoke(ask: AskState, caller: Caller, now: number): AskState {
  requireAllowed(caller, audienceOfAsk(ask), effects.takeBack);
  if (ask.settlement?.status !== "approved") {
    requirePending(ask, caller);
    throw invalid("id", "Only an approved call can be revoked. Reject this one, or call it off.");
  }
  if (ask.delivery === "consumed")
    throw new Problem(
      "already_consumed",
      "The agent has already claimed this approval, so the call may have run.",
    );
  return revokeApproval(ask, now);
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
