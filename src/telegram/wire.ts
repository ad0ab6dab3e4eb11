import type { ApiError } from "@grammyjs/types";
import type { Wire } from "../chat/service.ts";
import type { Failure, Recipient } from "../delivery/channel.ts";
import { atomically, recordsOf } from "../records/database.ts";
import { changeDestination } from "../records/destinations.ts";
import { type BotApi, explain, retryAfterOf } from "./api.ts";
import { LIMITS, type Message, messageOf, openMessages, settledMessage } from "./card/messages.ts";
import { addressOf, pairingOf, placeOf } from "./sender.ts";

const CHAT_IS_CLOSED = /chat not found|thread not found|topic_(closed|deleted)|rights|chat_write_forbidden/i;

/** What a refusal means for the courier. Only `refused` is about the message itself. */
async function failureOf(recipient: Recipient, reply: ApiError): Promise<Failure> {
  const { error_code: status, description, parameters } = reply;
  const failure = { kind: "failed", error: explain(reply), ...(status > 0 && { status }) } as const;
  if (parameters?.migrate_to_chat_id) {
    const config = { ...pairingOf(recipient.destination), chatId: parameters.migrate_to_chat_id };
    const db = recordsOf(recipient.env);
    await atomically(db, [
      changeDestination(db, recipient.destination.id, { config, address: addressOf(config) }),
    ]);
    return failure;
  }
  if (status === 429) return { ...failure, pauseFor: retryAfterOf(reply), holdsAll: true };
  if (status === 400 && !CHAT_IS_CLOSED.test(description)) return { ...failure, kind: "refused" };
  return { ...failure, holdsAll: status < 500 };
}

export function wireOf(recipient: Recipient, api: BotApi): Wire<Message> {
  const sender = pairingOf(recipient.destination);
  return {
    // A group that becomes a supergroup gets another id, and numbers its messages from the start.
    place: sender.chatId,
    limits: LIMITS,
    openMessages,
    settledMessage,
    textMessage: messageOf,
    async send(message, quietly) {
      const reply = await api("sendMessage", {
        ...placeOf(sender),
        ...message,
        disable_notification: quietly,
      });
      return reply.ok ? { messageId: reply.result.message_id } : failureOf(recipient, reply);
    },
    async edit(messageId, message) {
      const place = { chat_id: sender.chatId, message_id: Number(messageId) };
      const reply = await api("editMessageText", {
        ...place,
        reply_markup: { inline_keyboard: [] },
        ...message,
      });
      return reply.ok || /not modified/i.test(reply.description)
        ? { kind: "sent" }
        : failureOf(recipient, reply);
    },
  };
}
