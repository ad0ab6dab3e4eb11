import type { AuditEvent } from "../contract/audit.ts";
import type { SessionCommand } from "../rules/session/commands.ts";

/** Names what changed. The rows are read when it is sent, so the outbox holds no copy of any content. */
export interface Report {
  askId?: string;
  events: number[];
  /** The session's own record changed too. */
  session?: boolean;
}

/** Work that spans sessions, done one bounded step at a time. */
export type Job =
  | { job: "revoke"; event: AuditEvent }
  | { job: "revoke_key"; event: AuditEvent }
  /** Sends a command to each session that has a pending ask, or that is running. */
  | {
      job: "tell";
      whom: "asking" | "running";
      agentId: string | null;
      command: SessionCommand;
      cursor?: string;
    }
  | { job: "retention"; asksFrom: number; sessionsAfter: number };

/** What each kind of destination is sent. These are stored, so change them only by adding. */
interface Bodies {
  /** D1, and through it the open pages and the couriers. */
  records: Report;
  /** The sending session's task. */
  task: Report;
  /** The sending session's parent, which may answer its question. */
  parent: Report;
  /** The workspace, which keeps each agent to one open note. */
  notes: Report;
  /** The sender's events that a courier wants as notices. */
  courier: Report;
  session: SessionCommand;
  /** Gives a task back the resume that a start took, if that start never commits. */
  gate: { task: string; sessionId: string; ticket: string };
  job: Job;
}

export type DestinationKind = keyof Bodies;

/** `id` tells apart the destinations of one kind, such as sessions. */
export interface Destination<Kind extends DestinationKind = DestinationKind> {
  to: Kind;
  id?: string;
}

export type OutboxMessage<Kind extends DestinationKind = DestinationKind> = {
  [To in Kind]: Destination<To> & {
    body: Bodies[To];
    /** About how many characters delivering it will load. */
    weight?: number;
    /** Not before this. Messages to one destination still go in order. */
    dueAt?: number;
  };
}[Kind];

/** The oldest messages to one destination. */
export type Batch<Kind extends DestinationKind = DestinationKind> = {
  [To in Kind]: { to: To; id: string; bodies: Bodies[To][] };
}[Kind];

export function commandTo(sessionId: string, body: SessionCommand): OutboxMessage<"session"> {
  return { to: "session", id: sessionId, body };
}
