import type { MemberActor } from "../../rules/access.ts";
import { withoutContent } from "../../rules/ask/redact.ts";
import { mayRead } from "../../rules/ask/view.ts";
import { wants } from "../../rules/audience.ts";
import type { Notice } from "../../rules/notice.ts";
import type { Message, Recipient } from "../channel.ts";

export const taskSubject = (id: string): string => `task:${id}`;

export function subjectOf(message: Message): string {
  if ("ask" in message) return message.ask.id;
  if ("askId" in message) return message.askId;
  if ("session" in message) return message.session.id;
  if ("resume" in message) return taskSubject(message.resume.task);
  return "task" in message ? taskSubject(message.task.id) : message.id;
}

function agentsOf(notice: Notice): string[] {
  if ("ask" in notice) return [notice.ask.agent.id];
  if ("askId" in notice) return [];
  if ("session" in notice) return [notice.session.agent.id];
  return "resume" in notice ? [notice.resume.agent.id] : notice.task.agentIds;
}

/** A message may wait for days, so access is checked again each time that it is about to leave. */
export function mayDeliver({ destination, identity }: Recipient, message: Message): boolean {
  if (message.type === "test" || message.type === "errand") return true;
  if (message.at < destination.createdAt) return false;
  const member = identity.actor as MemberActor;
  if ("ask" in message && !mayRead(message.ask, member)) return false;
  const listener = { ...destination, types: null, role: member.role, entitledTo: member.agentIds };
  return wants(listener, { type: message.type, agentIds: agentsOf(message) });
}

const BRIEF_WITHDRAWN = "An ask on this task has been redacted. Start the session to get its brief.";

/** The same event, with nothing that was written in an ask. */
export function emptied(message: Message): Message {
  if ("ask" in message) return { ...message, ask: withoutContent(message.ask) };
  return "brief" in message ? { ...message, brief: BRIEF_WITHDRAWN } : message;
}
