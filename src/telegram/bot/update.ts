import { z } from "zod";
import type { Account } from "../account.ts";
import type { PairingConfig } from "../sender.ts";

const User = z.object({
  id: z.number(),
  is_bot: z.boolean().optional(),
  first_name: z.string().optional(),
  username: z.string().optional(),
});

const Chat = z.object({ id: z.number(), type: z.string().optional(), title: z.string().optional() });

const Message = z.object({
  message_id: z.number(),
  chat: Chat,
  from: User.optional(),
  text: z.string().optional(),
  message_thread_id: z.number().optional(),
  is_topic_message: z.boolean().optional(),
  forward_origin: z.unknown().optional(),
  reply_to_message: z.object({ message_id: z.number(), from: User.optional() }).optional(),
});

const RawUpdate = z.object({
  update_id: z.number(),
  message: Message.optional(),
  callback_query: z.object({ id: z.string(), from: User, data: z.string(), message: Message }).optional(),
  my_chat_member: z.object({ chat: Chat, from: User }).optional(),
});

export const UPDATE_KINDS = ["message", "callback_query", "my_chat_member"] as const;

export type Command = "start" | "answer" | "open" | "unpair" | "help";

/** What a person did. */
export type Gesture =
  | { kind: "press"; queryId: string; messageId: number; data: string }
  | { kind: "command"; command: Command; rest: string }
  | { kind: "text"; text: string; replyTo: number | null; toBot: boolean }
  /** They blocked or unblocked the bot. */
  | { kind: "presence" };

export interface Update {
  /** The same each time that the update comes. */
  id: string;
  sender: PairingConfig;
  /** A group's anonymous admins all post as one bot. */
  anonymous: boolean;
  gesture: Gesture;
}

const COMMAND = /^\/(start|answer|open|unpair|help)(?:@(\w+))?(?:\s+|$)/i;

function gestureOf(message: z.infer<typeof Message>, { id, username }: Account): Gesture | null {
  const { text = "", reply_to_message: reply } = message;
  // A forwarded message is someone else's words, or was meant for something else.
  if (message.forward_origin) return { kind: "text", text: "", replyTo: null, toBot: false };
  const [spelt, name, addressee = username] = COMMAND.exec(text) ?? [];
  if (spelt && name) {
    if (addressee.toLowerCase() !== username.toLowerCase()) return null;
    return { kind: "command", command: name.toLowerCase() as Command, rest: text.slice(spelt.length) };
  }
  if (!text && !reply && message.chat.type !== "private") return null;
  return { kind: "text", text, replyTo: reply?.message_id ?? null, toBot: reply?.from?.id === id };
}

function senderOf(
  from: z.infer<typeof User>,
  where: Omit<z.infer<typeof Message>, "message_id">,
): PairingConfig {
  const { chat, message_thread_id: thread = null } = where;
  // Outside a topic, a reply has a thread id too, and nothing can be sent to it.
  const inTopic = where.is_topic_message ?? !where.reply_to_message;
  return {
    chatId: chat.id,
    topicId: inTopic ? thread : null,
    userId: from.id,
    user: from.username ? `@${from.username}` : (from.first_name ?? String(from.id)),
    group: chat.type === "private" ? null : (chat.title ?? "A group"),
  };
}

/** Null for anything that is not of our concern. */
export function readUpdate(raw: unknown, account: Account): Update | null {
  const update = RawUpdate.safeParse(raw).data;
  if (!update) return null;
  const { message, callback_query: query, my_chat_member: membership } = update;
  const from = (query ?? message ?? membership)?.from;
  const where = query?.message ?? message ?? membership;
  if (!from || !where) return null;
  let gesture: Gesture | null = { kind: "presence" };
  if (query)
    gesture = { kind: "press", queryId: query.id, messageId: query.message.message_id, data: query.data };
  else if (message) gesture = gestureOf(message, account);
  const id = `${account.id}:${update.update_id}`;
  return gesture && { id, sender: senderOf(from, where), anonymous: from.is_bot === true, gesture };
}
