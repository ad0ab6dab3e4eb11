import type { MessageEvent, MessageInput } from "../contract/session.ts";
import { actOf, type Caller, isAdmin } from "../rules/access.ts";
import { steer } from "../rules/ask/lifecycle.ts";
import { isSteerable } from "../rules/ask/state.ts";
import { audienceOfAsk, audienceOfSession } from "../rules/audience.ts";
import { effects, requireAllowed, requireAllowedOnAll } from "../rules/authority.ts";
import { type Attempt, type Replayable, requireSameBody } from "../rules/idempotency.ts";
import { sessionEnded } from "../rules/session/lifecycle.ts";
import { iso } from "../rules/time.ts";
import type { SessionChange } from "./change.ts";
import { revokeApprovals } from "./ending.ts";

/** A member's message. Steering closes the pending questions and approvals in the same step. */
export function sendMessage(
  change: SessionChange,
  { asks: named, ...input }: MessageInput,
  attempt: Attempt,
  caller: Caller,
): Replayable<MessageEvent> {
  requireAllowed(
    caller,
    audienceOfSession(change.session),
    input.steer ? effects.steer : effects.message,
    "session",
  );
  const key = `${caller.actor.id}:${attempt.key}`;
  const first = change.store.eventByKey(key);
  if (first?.type === "message") {
    requireSameBody(first.body ?? "", attempt);
    return {
      value: { seq: first.seq, type: "message", at: iso(first.at), data: first.message },
      replayed: true,
    };
  }
  const open = input.steer ? change.openAsks() : [];
  const steered = open.filter((ask) => isSteerable(ask) && (named?.includes(ask.id) ?? true));
  requireAllowedOnAll(caller, steered.map(audienceOfAsk), effects.steer);
  if (change.session.ending && steered.length === 0) {
    throw sessionEnded(change.session, "Nobody would read this. Comment on its task instead.");
  }
  const act = actOf(caller);
  if (input.steer) revokeApprovals(change, act);
  for (const ask of steered) change.save(steer(ask, input.text, act, change.now));
  const message = { ...input, ...act, cancelled: steered.map(({ id }) => id) };
  const { seq, at } = change.record(
    { type: "message", message, body: attempt.body, byAdmin: isAdmin(caller.actor), ...act },
    key,
  );
  return { value: { seq, type: "message", at: iso(at), data: message }, replayed: false };
}
