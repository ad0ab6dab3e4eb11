import type { AuditEvent } from "../../contract/audit.ts";

/** A type that is missing here is shown as it is. */
export const EVENT_WORDS: Record<string, string> = {
  "ask.created": "Ask raised",
  "ask.settled": "Ask settled",
  "ask.voted": "Approval given, short of the quorum",
  "ask.escalated": "Ask escalated",
  "ask.reassigned": "Ask reassigned",
  "ask.consumed": "Outcome received",
  "ask.revoked": "Approval revoked",
  "ask.passed": "Question passed in review",
  "ask.redacted": "Ask redacted",
  "ask.erased": "Ask erased",
  "answer.held": "Answer held for review",
  "answer.passed": "Answer passed in review",
  "answer.refused": "Answer refused in review",
  "answer.lapsed": "Held answer lapsed",
  "secret.released": "Secret released",
  "session.started": "Session started",
  "session.ended": "Session ended",
  "session.reopened": "Session reopened",
  "session.message": "Message sent",
  "session.embedded": "Embed link made",
  "terminal.attached": "Terminal attached",
  "terminal.watched": "Terminal watched",
  "terminal.typed": "Typed in a terminal",
  "task.described": "Task described",
  "task.blocked": "Task blocked",
  "task.unblocked": "Task unblocked",
  "task.completed": "Task completed",
  "task.cancelled": "Task cancelled",
  "task.reopened": "Task reopened",
  "task.comment": "Comment left",
  "task.comment_redacted": "Comment redacted",
  "task.resume": "Resume offered",
  "task.resumed": "Resume claimed",
  "task.run_again": "Run again requested",
  "tool.allowed": "Call allowed by a rule",
  "tool.denied": "Call denied by a rule",
  "standing.revoked": "Standing approval revoked",
  "task.run_requested": "Run requested",
  "agent.created": "Agent created",
  "agent.changed": "Agent changed",
  "agent.revoked": "Agent revoked",
  "group.created": "Group created",
  "group.changed": "Group changed",
  "group.deleted": "Group deleted",
  "member.invited": "Member invited",
  "member.changed": "Member changed",
  "member.removed": "Member removed",
  "member.signed_in": "Signed in",
  "member.link_made": "Sign-in link made",
  "member.link_revoked": "Sign-in link revoked",
  "credential.issued": "Key or token made",
  "credential.revoked": "Key, token or device revoked",
  "passkey.added": "Passkey added",
  "passkey.removed": "Passkey removed",
  "push.subscribed": "Notifications turned on",
  "push.unsubscribed": "Notifications turned off",
  "webhook.created": "Webhook added",
  "webhook.changed": "Webhook changed",
  "webhook.deleted": "Webhook deleted",
  "webhook.rotated": "Webhook secret rotated",
  "webhook.redelivered": "Webhook event sent again",
  "slack.connected": "Slack connected",
  "slack.disconnected": "Slack disconnected",
  "slack.link_made": "Slack pairing code made",
  "slack.paired": "Slack account paired",
  "slack.unpaired": "Slack account unpaired",
  "slack.channel_added": "Slack channel added",
  "slack.channel_removed": "Slack channel removed",
  "telegram.connected": "Telegram bot connected",
  "telegram.disconnected": "Telegram bot disconnected",
  "telegram.link_made": "Pairing link made",
  "telegram.paired": "Chat paired",
  "telegram.unpaired": "Chat unpaired",
  "settings.changed": "Settings changed",
  "workspace.created": "Workspace created",
  "workspace.exported": "Workspace exported",
  "owner.recovered": "Owner's access recovered",
};

export function headlineOf({ type, data }: AuditEvent): string {
  if (type === "ask.settled" && typeof data.status === "string") return `Ask ${data.status}`;
  return EVENT_WORDS[type] ?? type;
}

/** The page of what an event is about, where there is one that lasts. */
export function pageOfSubject({
  subject,
  task,
  agentId,
}: AuditEvent): { href: string; label: string } | null {
  if (subject === task) return { href: `/tasks/${encodeURIComponent(task)}`, label: "Open the task" };
  if (subject.startsWith("ask_")) return { href: `/asks/${subject}`, label: "Open the ask" };
  if (subject.startsWith("ses_")) return { href: `/sessions/${subject}`, label: "Open the session" };
  return agentId ? { href: `/agents/${agentId}`, label: "Open the agent" } : null;
}
