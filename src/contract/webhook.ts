import { z } from "zod";
import type { Ask } from "./ask.ts";
import type { Session } from "./session.ts";
import type { DueResume, Task } from "./task.ts";

export const WebhookType = z.enum([
  "ask.created",
  "ask.settled",
  "ask.consumed",
  "session.ended",
  "task.blocked",
  "task.unblocked",
  "task.resume",
  "task.completed",
  "task.cancelled",
]);
export type WebhookType = z.infer<typeof WebhookType>;

export type WebhookEvent = { timestamp: string } & (
  | { type: "ask.created" | "ask.settled" | "ask.consumed"; data: Ask }
  | { type: "session.ended"; data: Session }
  | { type: "task.blocked" | "task.unblocked" | "task.completed" | "task.cancelled"; data: Task }
  | { type: "task.resume"; data: DueResume & { brief: string } }
  | { type: "webhook.test"; data: { webhookId: string } }
);
