import type { MessageEvent, MessageInput } from "../contract/session.ts";
import { type Act, actOf, type Caller, nobody } from "../rules/access.ts";
import { cancel, isSteerable, steer } from "../rules/ask/lifecycle.ts";
import { type Attempt, type Replayable, requireSameBody } from "../rules/idempotency.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import { sessionEnded } from "../rules/session/lifecycle.ts";
import { iso } from "../rules/time.ts";
import type { Change } from "./change.ts";
import { endSession, forgetSecret } from "./ending.ts";

/** A member's message. Steering closes the pending questions and approvals in the same step. */
export function sendMessage(
  change: Change,
  input: MessageInput,
  attempt: Attempt,
  caller: Caller,
): Replayable<MessageEvent> {
  const key = `${caller.actor.id}:${attempt.key}`;
  const first = change.store.eventByKey(key);
  if (first?.type === "message") {
    requireSameBody(first.body ?? "", attempt);
    return {
      value: { seq: first.seq, type: "message", at: iso(first.at), data: first.message },
      replayed: true,
    };
  }
  const steered = input.steer ? change.openAsks().filter(isSteerable) : [];
  if (change.session.ending && steered.length === 0) {
    throw sessionEnded(change.session, "Nobody would read this. Comment on its task instead.");
  }
  const act = actOf(caller);
  for (const ask of steered) change.save(steer(ask, input.text, act, change.now));
  const message = { ...input, ...act, cancelled: steered.map(({ id }) => id) };
  const { seq, at } = change.record({ type: "message", message, body: attempt.body, ...act }, key);
  return { value: { seq, type: "message", at: iso(at), data: message }, replayed: false };
}

function revoke(change: Change, act: Act): void {
  for (const ask of change.openAsks()) change.save(cancel(ask, "agent_revoked", act, change.now));
  if (!change.session.ending) endSession(change, "cancelled", act);
}

/** What another object sends. Each command is safe to repeat. */
export function obey(change: Change, command: SessionCommand): void {
  const isNews = (key: string) =>
    !change.session.ending &&
    !change.store.eventByKey(key) &&
    !change.events.some((event) => event.key === key);
  switch (command.type) {
    case "cancel": {
      const ask = change.ask(command.askId);
      if (ask) change.save(cancel(ask, command.reason, command.act, change.now));
      return;
    }
    case "mention": {
      const { commentId, message } = command;
      if (isNews(commentId))
        change.record({ type: "message", message, body: null, by: message.by, via: message.via }, commentId);
      return;
    }
    case "child_asked":
      if (isNews(command.askId))
        change.record({ type: "child.asked", askId: command.askId, ...nobody }, command.askId);
      return;
    case "forget_secret":
      forgetSecret(change, command.askId, command.owner);
      return;
    case "revoke":
      revoke(change, command.act);
      return;
    case "catch_up":
      return;
  }
}
