import type { AuditEvent } from "../../contract/audit.ts";
import type { Message } from "../../contract/session.ts";
import type { Comment, Resume } from "../../contract/task.ts";
import type { Author, Door, Named } from "../../contract/values.ts";
import type { Act } from "../access.ts";
import type { Reach } from "./comments.ts";
import { type TaskRecord, taskStatusOf } from "./state.ts";

type StatusEventType =
  "task.blocked" | "task.unblocked" | "task.completed" | "task.cancelled" | "task.reopened";

export interface CommentEvent {
  type: "task.comment";
  by: Author;
  via: Door;
  commentId: string;
  text: string;
  mentions: Named[];
  notReached?: Comment["notReached"];
  reach?: Reach;
  /** The sessions that were sent a copy. */
  sessionIds?: string[];
  redacted?: boolean;
}

export type NewTaskEvent = Act &
  (
    | {
        type: StatusEventType | "task.described" | "task.resumed" | "task.run_again";
        facts: AuditEvent["data"];
      }
    | { type: "task.resume"; resume: Resume }
    | { type: "task.run_requested"; resume: Resume; body: string }
    | CommentEvent
    /** `comment` is the comment's own event. */
    | { type: "task.comment_redacted"; commentId: string; comment: { seq: number; at: number } }
    | { type: "ask.redacted"; askId: string }
    /** A person's message to one of the task's sessions, kept for the brief. */
    | { type: "message"; message: Message; agentId?: string; byAdmin?: boolean }
  );

export type StoredTaskEvent = NewTaskEvent & { seq: number; at: number };

export function statusEvent(before: TaskRecord, after: TaskRecord): StatusEventType | null {
  const [from, to] = [taskStatusOf(before), taskStatusOf(after)];
  if (from === to) return null;
  if (to !== "open") return `task.${to}`;
  return from === "blocked" ? "task.unblocked" : "task.reopened";
}
