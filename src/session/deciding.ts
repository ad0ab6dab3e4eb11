// A person's decision on its way through a session: the policy, review, the time to undo it, and its effects.
import type { Decision } from "../contract/decision.ts";
import type { Caller } from "../rules/access.ts";
import {
  applyDecision,
  type DecisionRequest,
  holdForReview,
  revoke,
  takeDecision,
} from "../rules/ask/decide.ts";
import { revokeApproval } from "../rules/ask/delivery.ts";
import { escalateIfDue, type Memberships, withCurrentVotes } from "../rules/ask/routing.ts";
import type { AskState, GivenDecision } from "../rules/ask/state.ts";
import { delay, withoutDelayed } from "../rules/ask/undo.ts";
import {
  type AgentRules,
  coverOpen,
  remember,
  requireNotDenied,
  requireSameRoute,
} from "../rules/policy/standing.ts";
import type { SessionChange } from "./change.ts";

/** What approving a call needs from the records, read just before. */
export interface ApprovalFacts {
  rules: AgentRules;
  /** Of those who have voted so far. */
  memberships: Memberships;
}

/** A standing approval is kept in the outcome of the ask that made it, so the two are committed as one. */
function heldToPolicy(
  ask: AskState,
  given: GivenDecision,
  { remember: choice }: Extract<Decision, { action: "approve" }>,
  rules: AgentRules,
  caller: Caller,
  now: number,
): GivenDecision {
  const { content } = ask;
  if (content.kind !== "approval") return given;
  const { editedArguments } = given.resolution;
  requireNotDenied(content, editedArguments, rules.policies, caller);
  if (editedArguments !== undefined) requireSameRoute(content, editedArguments, rules.policies);
  if (!choice) return given;
  const remembered = remember(ask, choice, editedArguments !== undefined, rules, caller, now);
  return { ...given, resolution: { ...given.resolution, remembered }, policies: rules.policies };
}

function carryOut(change: SessionChange, ask: AskState, given: GivenDecision, at: number): AskState {
  const decided = change.save(applyDecision(ask, given, at), given);
  const { remembered } = given.resolution;
  if (remembered && given.policies) {
    change.session = { ...change.session, rememberedAt: change.now };
    const standing = { ...remembered, by: given.by };
    for (const open of change.openAsks()) change.save(coverOpen(open, given.policies, standing, change.now));
  }
  return decided;
}

export function decideAsk(
  change: SessionChange,
  before: AskState,
  request: DecisionRequest,
  facts: ApprovalFacts | null,
  caller: Caller,
): AskState {
  const { decision } = request;
  const { now } = change;
  const taken = takeDecision(before, change.session.parent, request, caller);
  if (!taken) return before;
  if (taken.needsReview) return holdForReview(taken.ask, taken.given, now);
  const ask = withCurrentVotes(taken.ask, facts?.memberships ?? {});
  const given =
    facts && decision.action === "approve"
      ? heldToPolicy(ask, taken.given, decision, facts.rules, caller, now)
      : taken.given;
  return decision.undoSeconds
    ? delay(ask, given, decision.undoSeconds, now)
    : carryOut(change, ask, given, now);
}

/** Carries out a decision whose time to be undone is over, and then any escalation that is due. */
export function advanceAsk(change: SessionChange, ask: AskState): AskState {
  const { undoable, internal } = ask;
  const decided =
    undoable && internal.delayed && undoable.until <= change.now
      ? carryOut(change, withoutDelayed(ask), internal.delayed, undoable.until)
      : ask;
  const expired = decided.expiresAt !== null && decided.expiresAt <= change.now;
  return expired ? decided : change.save(escalateIfDue(decided, change.now));
}

/** The run is ending, and an answer that was accepted must not go with it. An approval would never be claimed. */
export function keepDelayedAnswer(change: SessionChange, ask: AskState): AskState {
  const { delayed } = ask.internal;
  return delayed && ask.content.kind !== "approval"
    ? carryOut(change, withoutDelayed(ask), delayed, change.now)
    : ask;
}

/** Taking back an approval takes back the calls that its standing approval covered, unless they have run. */
export function revokeAsk(change: SessionChange, before: AskState, caller: Caller): AskState {
  const ask = change.save(revoke(before, caller, change.now));
  const made = ask.settlement?.remembered?.id;
  for (const other of made ? change.unconfirmedAsks() : []) {
    if (other.settlement?.coveredBy?.some(({ id }) => id === made))
      change.save(revokeApproval(other, change.now));
  }
  return ask;
}
