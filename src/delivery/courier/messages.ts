import type { MemberActor } from "../../rules/access.ts";
import { withoutContent } from "../../rules/ask/redact.ts";
import { audiencesOf } from "../../rules/notice.ts";
import { wants } from "../../rules/subscription.ts";
import type { Message, Recipient } from "../channel.ts";

export const taskSubject = (id: string): string => `task:${id}`;

export function subjectOf(message: Message): string {
  if ("ask" in message) return message.ask.id;
  if ("askId" in message) return message.askId;
  if ("session" in message) return message.session.id;
  if ("resume" in message) return taskSubject(message.resume.task);
  return "task" in message ? taskSubject(message.task.id) : message.id;
}

/** A message may wait for days, so access is checked again each time that it is about to leave. */
export function mayDeliver({ destination, identity }: Recipient, message: Message): boolean {
  if (message.type === "test" || message.type === "errand") return true;
  if (message.at < destination.createdAt) return false;
  const member = identity.actor as MemberActor;
  return wants(
    { ...destination, types: null, member },
    { type: message.type, audiences: audiencesOf(message) },
  );
}

const BRIEF_WITHDRAWN = "Something on this task has been redacted. Start the session to get its brief.";

/** The same event, with nothing that was written in an ask. */
export function emptied(message: Message): Message {
  if ("ask" in message) return { ...message, ask: withoutContent(message.ask) };
  return "brief" in message ? { ...message, brief: BRIEF_WITHDRAWN } : message;
}
