import type { AuditEvent } from "../../contract/audit.ts";
import type { Message } from "../../contract/session.ts";
import type { Resume } from "../../contract/task.ts";
import type { Named } from "../../contract/values.ts";
import type { Act } from "../access.ts";
import { type TaskRecord, taskStatusOf } from "./state.ts";

type StatusEventType =
  "task.blocked" | "task.unblocked" | "task.completed" | "task.cancelled" | "task.reopened";

export type TaskHappening = Act &
  (
    | {
        type: StatusEventType | "task.described" | "task.resumed" | "task.run_again";
        facts: AuditEvent["data"];
      }
    | { type: "task.resume"; resume: Resume }
    | { type: "task.comment"; commentId: string; text: string; mentions: Named[] }
    /** A person's message to one of the task's sessions, kept for the brief. */
    | { type: "message"; message: Message }
  );

export type StoredTaskEvent = TaskHappening & { seq: number; at: number };

export function statusEvent(before: TaskRecord, after: TaskRecord): StatusEventType | null {
  const [from, to] = [taskStatusOf(before), taskStatusOf(after)];
  if (from === to) return null;
  if (to !== "open") return `task.${to}`;
  return from === "blocked" ? "task.unblocked" : "task.reopened";
}
