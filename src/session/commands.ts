import { type Act, nobody } from "../rules/access.ts";
import { revokeApproval } from "../rules/ask/delivery.ts";
import { cancel } from "../rules/ask/lifecycle.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import type { SessionChange } from "./change.ts";
import { endSession, forgetSecret, revokeApprovals } from "./ending.ts";

function stop(change: SessionChange, act: Act): void {
  revokeApprovals(change, act);
  if (!change.session.ending) endSession(change, "cancelled", act);
}

/** What another object sends. Each command is safe to repeat. */
export function applyCommand(change: SessionChange, command: SessionCommand): void {
  const isNew = (key: string) =>
    !change.session.ending &&
    !change.store.eventByKey(key) &&
    !change.events.some((event) => event.key === key);
  switch (command.type) {
    case "cancel": {
      const { askId, reason, act } = command;
      const ask = change.ask(askId);
      // Retention may have erased the note, and its key may since have been used for another ask.
      if (reason === "replaced" && ask?.content.kind !== "note") return;
      // It may have been approved since its task last heard of it.
      const current = ask && reason === "task_cancelled" ? revokeApproval(ask, change.now) : ask;
      if (current) change.save(cancel(current, reason, act, change.now), act);
      return;
    }
    case "revoke_approval": {
      const ask = change.ask(command.askId);
      if (ask) change.save(revokeApproval(ask, change.now), command.act);
      return;
    }
    case "stop":
      stop(change, command.act);
      return;
    case "revoke":
      for (const ask of change.openAsks()) change.save(cancel(ask, "agent_revoked", command.act, change.now));
      stop(change, command.act);
      return;
    case "mention": {
      const { commentId, message } = command;
      if (isNew(commentId))
        change.record({ type: "message", message, body: null, by: message.by, via: message.via }, commentId);
      return;
    }
    case "redact_mention":
      change.erasedMessages.push({ key: command.commentId });
      return;
    case "child_asked":
      if (isNew(command.askId))
        change.record({ type: "child.asked", askId: command.askId, ...nobody }, command.askId);
      return;
    case "forget_secret":
      forgetSecret(change, command.askId, command.owner);
      return;
    case "close_sockets":
    case "catch_up":
      return;
    default:
      command satisfies never;
  }
}
