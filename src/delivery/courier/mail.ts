import type { MemberActor } from "../../rules/access.ts";
import { withoutContent } from "../../rules/ask/redact.ts";
import { mayRead } from "../../rules/ask/view.ts";
import { wants } from "../../rules/audience.ts";
import type { Notice } from "../../rules/notice.ts";
import type { Mail, Post } from "../channel.ts";

export const taskSubject = (id: string): string => `task:${id}`;

export function subjectOf(mail: Mail): string {
  if ("ask" in mail) return mail.ask.id;
  if ("askId" in mail) return mail.askId;
  if ("session" in mail) return mail.session.id;
  if ("resume" in mail) return taskSubject(mail.resume.task);
  return "task" in mail ? taskSubject(mail.task.id) : mail.id;
}

function agentsOf(notice: Notice): string[] {
  if ("ask" in notice) return [notice.ask.agent.id];
  if ("askId" in notice) return [];
  if ("session" in notice) return [notice.session.agent.id];
  return "resume" in notice ? [notice.resume.agent.id] : notice.task.agentIds;
}

/** Mail may wait for days, so access is checked again each time that it is about to leave. */
export function mayCarry({ destination, identity }: Post, mail: Mail): boolean {
  if (mail.type === "test" || mail.type === "errand") return true;
  if (mail.at < destination.createdAt) return false;
  const member = identity.actor as MemberActor;
  if ("ask" in mail && !mayRead(mail.ask, member)) return false;
  const listener = { ...destination, types: null, role: member.role, entitledTo: member.agentIds };
  return wants(listener, { type: mail.type, agentIds: agentsOf(mail) });
}

const BRIEF_WITHDRAWN = "An ask on this task has been redacted. Start the session to get its brief.";

/** The same event, with nothing that was written in an ask. */
export function emptied(mail: Mail): Mail {
  if ("ask" in mail) return { ...mail, ask: withoutContent(mail.ask) };
  return "brief" in mail ? { ...mail, brief: BRIEF_WITHDRAWN } : mail;
}
