import type { Context } from "../actions/context.ts";
import { decideAsk } from "../actions/decide-ask.ts";
import type { Ask } from "../contract/ask.ts";
import { Decision } from "../contract/decision.ts";
import { Problem, parse } from "../contract/errors.ts";
import { effectOfDeciding, forbidden, isDoorOpen } from "../rules/authority.ts";
import { voteCounted } from "../rules/card/routing.ts";
import { NOT_YOURS, outcomeOf, WAITING_FOR_REVIEW } from "./card/frame.ts";
import { currentAsk } from "./chat.ts";

/** What to tell the person, if the ask's own message will not say enough. */
export type Remark = string | null;

/** Acts on the ask if it is open to this member. A refusal becomes a remark, and an outage is thrown. */
export async function onOpenAsk<Reply>(
  context: Context,
  askId: string,
  act: (ask: Ask) => Promise<Reply>,
): Promise<Reply | string> {
  const ask = await currentAsk(context, askId);
  if (!ask) return NOT_YOURS;
  if (ask.status !== "pending") return `${outcomeOf(ask)} Nothing more was recorded.`;
  if (ask.held) return `${WAITING_FOR_REVIEW} Nothing more was recorded.`;
  if (ask.undoable)
    return `${ask.undoable.by.name} has just decided, and has a few seconds to undo it. Nothing was recorded.`;
  if (!isDoorOpen(context)) return forbidden("door_closed", context, effectOfDeciding(ask.kind)).message;
  try {
    return await act(ask);
  } catch (error) {
    if (!(error instanceof Problem) || error.code === "unavailable") throw error;
    return error.message;
  }
}

/** The event's id is the idempotency key, so an event that is handled twice decides once. */
export async function decide(
  context: Context,
  ask: Ask,
  decision: Decision,
  eventId: string,
): Promise<Remark> {
  const decided = await decideAsk(context, ask.id, parse(Decision, decision), `${context.via}:${eventId}`);
  if (decided.held === "answer") return "Your answer is held until an admin has reviewed it.";
  return decided.status === "pending" ? voteCounted(decided) : null;
}
