import type { AuditEvent } from "../contract/audit.ts";
import { eventId } from "../records/audit.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import type { Notice } from "../rules/notice.ts";
import type { StoredSessionEvent } from "../rules/session/events.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import { iso } from "../rules/time.ts";

type FindAsk = (id: string) => AskRecord | undefined;

/** The event as the audit log keeps it: who did what, and of what anyone wrote only the name of a tool. */
export function auditEventOf(
  event: StoredSessionEvent,
  session: SessionRecord,
  findAsk: FindAsk,
): AuditEvent | null {
  // A mention and a child's question are logged where they began.
  if (event.type === "child.asked" || (event.type === "message" && event.message.mentionedOn)) return null;
  const { by, via } = event;
  const shared = { id: eventId(session.id, event), at: iso(event.at), by, via, agentId: session.agent.id };
  const onSession = { subject: session.id, task: session.task };
  if (event.type === "message")
    return { ...shared, ...onSession, type: "session.message", data: { steer: event.message.steer } };
  if (!("askId" in event)) return { ...shared, ...onSession, type: event.type, data: event.facts };
  const ask = findAsk(event.askId);
  const tool = ask?.content.kind === "approval" && !ask.redacted && { tool: ask.content.tool.name };
  // The ask may be a new approval with an erased question's key. Redaction would miss a tool's name in that event.
  const data = { ...event.facts, ...(event.facts.kind === "approval" && tool) };
  return { ...shared, subject: event.askId, task: ask?.task ?? null, type: event.type, data };
}

/** The event as a courier is told of it, if it is one that leaves the server. */
export function noticeOf(event: StoredSessionEvent, session: SessionRecord, findAsk: FindAsk): Notice | null {
  const stamp = { id: eventId(session.id, event), at: event.at };
  if (event.type === "session.ended") return { ...stamp, type: event.type, session };
  const found = "askId" in event ? findAsk(event.askId) : undefined;
  if (event.type === "ask.redacted" || event.type === "ask.erased")
    return {
      ...stamp,
      type: "ask.erased",
      askId: event.askId,
      task: session.task,
      keyFreed: !found?.redacted,
    };
  if (!found || found.unasked) return null;
  // What was asked back belongs to the earlier ask, whose redaction would not reach this copy.
  const ask = found.follows ? { ...found, follows: { id: found.follows.id } } : found;
  switch (event.type) {
    case "ask.created":
      return { ...stamp, type: event.facts.held ? "ask.held" : event.type, ask };
    case "ask.passed":
    case "ask.settled":
    case "ask.consumed":
    case "ask.executed":
    case "ask.voted":
    case "ask.revoked":
    case "answer.held":
      return { ...stamp, type: event.type, ask };
    case "ask.escalated":
    case "ask.reassigned": {
      const added = Array.isArray(event.facts.to) ? event.facts.to.map(String) : [];
      return { ...stamp, type: "ask.rerouted", ask, added, escalated: event.type === "ask.escalated" };
    }
    case "answer.refused":
    case "answer.lapsed":
      return { ...stamp, type: event.type, ask, authorId: String(event.facts.authorId) };
    default:
      return null;
  }
}
