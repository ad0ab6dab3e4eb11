import { CHAT_DELIVERY, deliverToChat } from "../chat/channel.ts";
import { type Chat, chatOf } from "../chat/chat.ts";
import { resendOpen } from "../chat/stepping.ts";
import type { Channel, Recipient } from "../delivery/channel.ts";
import { SECOND } from "../rules/time.ts";
import { apiOf, SLACK } from "./account.ts";
import { requireAccount } from "./actions.ts";
import { wireOf } from "./wire.ts";

/** What the bot may ask of a courier: one ask's card brought up to date, or the waiting ones sent again. */
export type Refresh = { askId: string } | "open";

async function open(recipient: Recipient): Promise<Chat> {
  const { env, destination } = recipient;
  return chatOf(recipient, SLACK.name, wireOf(destination, await apiOf(env, await requireAccount(env))));
}

async function refresh(chat: Chat, what: Refresh): Promise<void> {
  if (what === "open") {
    const remark = await resendOpen(chat);
    if (remark) chat.queue({ say: remark });
  } else if (chat.cards.find(what.askId)) chat.queue({ show: what.askId });
}

export const slackChannels: Channel[] = SLACK.channels.map((name) => ({
  ...CHAT_DELIVERY,
  name,
  // Slack allows about one message a second in a conversation, and short bursts.
  pace: () => ({ burst: 3, interval: SECOND }),
  deliver: async (recipient, message) => deliverToChat(await open(recipient), message),
  receive: async (recipient, what) => refresh(await open(recipient), what as Refresh),
}));
