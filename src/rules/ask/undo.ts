import { Problem } from "../../contract/errors.ts";
import type { Caller } from "../access.ts";
import { audienceOfAsk } from "../audience.ts";
import { effects, requireAllowed } from "../authority.ts";
import { SECOND } from "../time.ts";
import { type AskState, type GivenDecision, isAnswerHeld, isPending } from "./state.ts";
import { describeOutcome } from "./summary.ts";
import { viewAsk } from "./view.ts";

/** Keeps a decision back, for its author to undo. It makes no event, so the agent never learns of it. */
export function delay(ask: AskState, decision: GivenDecision, seconds: number, now: number): AskState {
  // A tie goes to the deadline, so the decision takes effect just ahead of it.
  const until = Math.min(now + Math.round(seconds * SECOND), (ask.expiresAt ?? Number.POSITIVE_INFINITY) - 1);
  const { status, editedArguments } = decision.resolution;
  return {
    ...ask,
    version: ask.version + 1,
    undoable: { by: decision.by, until, status, ...(editedArguments !== undefined && { edited: true }) },
    internal: { ...ask.internal, delayed: decision },
  };
}

export function withoutDelayed(ask: AskState): AskState {
  if (!ask.undoable) return ask;
  return {
    ...ask,
    version: ask.version + 1,
    undoable: undefined,
    internal: { ...ask.internal, delayed: undefined },
  };
}

export function undo(ask: AskState, caller: Caller): AskState {
  requireAllowed(caller, audienceOfAsk(ask), effects.takeBack);
  if (!isPending(ask)) {
    throw new Problem("already_settled", `It is too late to undo. ${describeOutcome(ask)}`, {
      ask: viewAsk(ask, caller),
    });
  }
  const { id } = caller.actor;
  const inEffect =
    ask.votes?.some(({ by }) => by.id === id) || (isAnswerHeld(ask) && ask.heldDecision?.by.id === id);
  if (!ask.undoable && inEffect) {
    const detail = ask.votes
      ? "Your approval has been counted. Reject the call to stop it."
      : "Your answer has gone to review.";
    throw new Problem("already_settled", `It is too late to undo. ${detail}`, { ask: viewAsk(ask, caller) });
  }
  if (ask.undoable && ask.undoable.by.id !== caller.actor.id)
    throw new Problem("forbidden", `Only ${ask.undoable.by.name}, who made this decision, can undo it.`);
  return withoutDelayed(ask);
}
