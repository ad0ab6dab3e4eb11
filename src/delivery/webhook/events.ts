import { type WebhookEvent, WebhookType } from "../../contract/webhook.ts";
import { asCreated, viewAsk } from "../../rules/ask/view.ts";
import type { NoticeType } from "../../rules/notice.ts";
import { viewSession } from "../../rules/session/state.ts";
import { viewTask } from "../../rules/task/state.ts";
import { iso } from "../../rules/time.ts";
import type { Message, Recipient } from "../channel.ts";

/** To a receiver, a question under review is created when it is passed. */
export function noticeTypesFor(events: readonly WebhookType[]): NoticeType[] {
  return [...new Set(events)].flatMap((type) =>
    type === "ask.created" ? [type, "ask.passed" as const] : type,
  );
}

export function eventTypesIn(types: NoticeType[] | null): WebhookType[] {
  return types?.flatMap((type) => WebhookType.safeParse(type).data ?? []) ?? [...WebhookType.options];
}

export function eventTypeOf(type: string): string {
  if (type === "test") return "webhook.test";
  return type === "ask.passed" ? "ask.created" : type;
}

export function eventOf({ origin, destination }: Recipient, message: Message): WebhookEvent | null {
  const timestamp = iso(message.at);
  const outsider = { actor: null, origin };
  switch (message.type) {
    case "ask.created":
    case "ask.passed":
      return { type: "ask.created", timestamp, data: viewAsk(asCreated(message.ask), outsider) };
    case "ask.settled":
    case "ask.consumed":
    case "ask.executed":
      return { type: message.type, timestamp, data: viewAsk(message.ask, outsider) };
    case "session.ended":
      return { type: message.type, timestamp, data: viewSession(message.session, origin, message.at) };
    case "task.blocked":
    case "task.unblocked":
    case "task.completed":
    case "task.cancelled":
      return { type: message.type, timestamp, data: viewTask(message.task, origin) };
    case "task.resume":
      return { type: message.type, timestamp, data: { ...message.resume, brief: message.brief } };
    case "test":
      return { type: "webhook.test", timestamp, data: { webhookId: destination.id } };
    default:
      return null;
  }
}
