import type { Channel, Mail, Result } from "../delivery/channel.ts";
import { reviewNews } from "../rules/ask/headline.ts";
import { askUrl } from "../rules/links.ts";
import type { NoticeType } from "../rules/notice.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../rules/time.ts";
import { CHANNEL } from "./account.ts";
import type { Heard } from "./bot/update.ts";
import { messageOf } from "./card/messages.ts";
import { plain } from "./card/text.ts";
import { type Chat, chatOf, type Errand, failureOf } from "./chat.ts";
import { hear } from "./hear.ts";
import { pairingOf, placeOf } from "./seat.ts";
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
  const reply = await chat.api("sendMessage", { ...placeOf(chat.seat), ...messageOf([plain(text)]) });
  return reply.ok ? { kind: "sent" } : failureOf(chat, reply);
}

async function carry(chat: Chat, mail: Mail): Promise<Result> {
  if (mail.type === "ask.erased") return wipe(chat, mail.askId);
  if (mail.type === "errand") {
    const errand = mail.errand as Errand;
    if ("show" in errand) return show(chat, errand.show);
    // After an outage, a reply to something said long ago would only confuse.
    return Date.now() - mail.at < HOUR ? say(chat, errand.say) : { kind: "skipped" };
  }
  if (!("ask" in mail)) return { kind: "skipped" };
  const shown = await show(chat, mail.ask.id);
  const news = reviewNews(mail, chat.context.actor);
  if (!news || shown.kind === "more" || "error" in shown) return shown;
  return say(chat, `${news.title}. ${news.body}\n${askUrl(chat.context.origin, mail.ask.id)}`);
}

export const telegramChannel: Channel = {
  name: CHANNEL,
  lanes: 1,
  patience: { longestDelay: 2 * MINUTE, giveUpAfter: 30 * DAY },
  keepsCopies: false,
  whenGone: "delete",
  // Telegram allows short bursts, and then one message a second, or twenty a minute in a group.
  pace: (destination) =>
    pairingOf(destination).group === null
      ? { burst: 30, interval: SECOND }
      : { burst: 15, interval: 3 * SECOND },
  deliver: async (post, mail) => carry(await chatOf(post), mail),
  receive: async (post, heard) => hear(await chatOf(post), heard as Heard),
};
