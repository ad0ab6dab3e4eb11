import { type WebhookEvent, WebhookType } from "../../contract/webhook.ts";
import { asCreated, viewAsk } from "../../rules/ask/view.ts";
import type { NoticeType } from "../../rules/notice.ts";
import { viewSession } from "../../rules/session/state.ts";
import { viewTask } from "../../rules/task/state.ts";
import { iso } from "../../rules/time.ts";
import type { Mail, Post } from "../channel.ts";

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

export function eventOf({ origin, destination }: Post, mail: Mail): WebhookEvent | null {
  const timestamp = iso(mail.at);
  const outsider = { actor: null, origin };
  switch (mail.type) {
    case "ask.created":
    case "ask.passed":
      return { type: "ask.created", timestamp, data: viewAsk(asCreated(mail.ask), outsider) };
    case "ask.settled":
    case "ask.consumed":
      return { type: mail.type, timestamp, data: viewAsk(mail.ask, outsider) };
    case "session.ended":
      return { type: mail.type, timestamp, data: viewSession(mail.session, origin) };
    case "task.blocked":
    case "task.unblocked":
    case "task.completed":
    case "task.cancelled":
      return { type: mail.type, timestamp, data: viewTask(mail.task, origin) };
    case "task.resume":
      return { type: mail.type, timestamp, data: { ...mail.resume, brief: mail.brief } };
    case "test":
      return { type: "webhook.test", timestamp, data: { webhookId: destination.id } };
    default:
      return null;
  }
}
