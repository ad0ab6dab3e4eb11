import type { Channel, Message, Result } from "../delivery/channel.ts";
import { reviewNews } from "../rules/ask/headline.ts";
import { askUrl } from "../rules/links.ts";
import type { NoticeType } from "../rules/notice.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../rules/time.ts";
import { CHANNEL } from "./account.ts";
import type { Update } from "./bot/update.ts";
import { messageOf } from "./card/messages.ts";
import { plain } from "./card/text.ts";
import { type Chat, chatOf, failureOf, type Job } from "./chat.ts";
import { handleUpdate } from "./incoming.ts";
import { pairingOf, placeOf } from "./sender.ts";
import { show, wipe } from "./show.ts";

export const FOLLOWED: NoticeType[] = [
  "ask.created",
  "ask.held",
  "ask.passed",
  "ask.settled",
  "answer.held",
  "answer.refused",
  "answer.lapsed",
];

async function say(chat: Chat, text: string): Promise<Result> {
  const reply = await chat.api("sendMessage", { ...placeOf(chat.sender), ...messageOf([plain(text)]) });
  return reply.ok ? { kind: "sent" } : failureOf(chat, reply);
}

async function carry(chat: Chat, message: Message): Promise<Result> {
  if (message.type === "ask.erased") return wipe(chat, message.askId);
  if (message.type === "errand") {
    const job = message.errand as Job;
    if ("show" in job) return show(chat, job.show);
    // After an outage, a reply to something said long ago would only confuse.
    return Date.now() - message.at < HOUR ? say(chat, job.say) : { kind: "skipped" };
  }
  if (!("ask" in message)) return { kind: "skipped" };
  const shown = await show(chat, message.ask.id);
  const news = reviewNews(message, chat.context.actor);
  if (!news || shown.kind === "more" || "error" in shown) return shown;
  return say(chat, `${news.title}. ${news.body}\n${askUrl(chat.context.origin, message.ask.id)}`);
}

export const telegramChannel: Channel = {
  name: CHANNEL,
  lanes: 1,
  retryPolicy: { longestDelay: 2 * MINUTE, giveUpAfter: 30 * DAY },
  keepsCopies: false,
  whenGone: "delete",
  // Telegram allows short bursts, and then one message a second, or twenty a minute in a group.
  pace: (destination) =>
    pairingOf(destination).group === null
      ? { burst: 30, interval: SECOND }
      : { burst: 15, interval: 3 * SECOND },
  deliver: async (recipient, message) => carry(await chatOf(recipient), message),
  receive: async (recipient, update) => handleUpdate(await chatOf(recipient), update as Update),
};
