import type { Channel, Message, Result } from "../delivery/channel.ts";
import { reviewNews } from "../rules/ask/headline.ts";
import { askUrl } from "../rules/links.ts";
import { DAY, HOUR, MINUTE } from "../rules/time.ts";
import { link, plain, type Span } from "./card/text.ts";
import { type Chat, currentAsk, type Job } from "./chat.ts";
import { show, wipe } from "./show.ts";

/** How a courier treats any chat. One lane keeps its messages in order. */
export const CHAT_DELIVERY = {
  lanes: 1,
  retryPolicy: { longestDelay: 2 * MINUTE, giveUpAfter: 30 * DAY },
  keepsCopies: false,
  whenGone: "delete",
  refresh({ state, queue }, askId) {
    if (state.mention(askId)) queue({ show: askId } satisfies Job);
  },
} as const satisfies Partial<Channel>;

async function say({ wire }: Chat, spans: Span[]): Promise<Result> {
  const sent = await wire.send(wire.textMessage(spans), false);
  return "messageId" in sent ? { kind: "sent" } : sent;
}

export async function deliverToChat(chat: Chat, message: Message): Promise<Result> {
  if (message.type === "ask.erased") return wipe(chat, message.askId);
  if (message.type === "errand") {
    const job = message.errand as Job;
    if ("show" in job) return show(chat, job.show);
    // After an outage, a reply to something said long ago would only confuse.
    return Date.now() - message.at < HOUR ? say(chat, [plain(job.say)]) : { kind: "skipped" };
  }
  if (!("ask" in message)) return { kind: "skipped" };
  const shown = await show(chat, message.ask.id);
  const news = reviewNews(message, chat.context.actor);
  if (!news || shown.kind === "more" || "error" in shown) return shown;
  // The notice may have waited through quiet hours, while another admin did the review.
  if (!("authorId" in message) && !(await currentAsk(chat.context, message.ask.id))?.held) return shown;
  return say(chat, [
    plain(`${news.title}. ${news.body}\n`),
    link(askUrl(chat.context.origin, message.ask.id)),
  ]);
}
