import { CHAT_DELIVERY, deliverToChat } from "../chat/channel.ts";
import { type Chat, chatOf } from "../chat/chat.ts";
import { Problem } from "../contract/errors.ts";
import type { Channel, Recipient } from "../delivery/channel.ts";
import { SECOND } from "../rules/time.ts";
import { apiOf, CHANNEL, readAccount } from "./account.ts";
import type { BotApi } from "./api.ts";
import type { Update } from "./bot/update.ts";
import { handleUpdate } from "./incoming.ts";
import { pairingOf } from "./sender.ts";
import { wireOf } from "./wire.ts";

async function open(recipient: Recipient): Promise<{ chat: Chat; api: BotApi }> {
  const account = await readAccount(recipient.env);
  if (!account) throw new Problem("unavailable", "No Telegram bot is connected.");
  const api = await apiOf(recipient.env, account);
  return { chat: chatOf(recipient, CHANNEL, wireOf(recipient, api)), api };
}

export const telegramChannel: Channel = {
  ...CHAT_DELIVERY,
  name: CHANNEL,
  // Telegram allows short bursts, and then one message a second, or twenty a minute in a group.
  pace: (destination) =>
    pairingOf(destination).group === null
      ? { burst: 30, interval: SECOND }
      : { burst: 15, interval: 3 * SECOND },
  deliver: async (recipient, message) => deliverToChat((await open(recipient)).chat, message),
  async receive(recipient, update) {
    const { chat, api } = await open(recipient);
    await handleUpdate(chat, api, update as Update);
  },
};
