import { addressOf } from "../outbox/destinations.ts";
import type { Letter } from "../outbox/outbox.ts";
import type { SessionCommand } from "../rules/session/commands.ts";

export const TASK = "task";
export const PARENT = "parent";
export const NOTES = "notes";

/** Names what changed. The rows are read when it is sent, so the outbox holds no copy of any content. */
export interface Report {
  askId?: string;
  events: number[];
  /** The session's own record changed too. */
  session?: boolean;
}

/** Undoes a passage of the gate, in case the start that it was for never happens. */
export interface Abandonment {
  task: string;
  sessionId: string;
  ticket: string;
}

export type SessionMail = Report | SessionCommand | Abandonment;

export function commandTo(sessionId: string, message: SessionCommand): Letter<SessionCommand> {
  return { destination: addressOf("session", sessionId), message };
}
