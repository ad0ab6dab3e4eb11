import { excerpt } from "../chat/card/text.ts";
import type { Chat } from "../chat/chat.ts";
import type { Remark } from "../chat/deciding.ts";
import { onPress, onReply, resendOpen } from "../chat/stepping.ts";
import { SECOND } from "../rules/time.ts";
import type { BotApi } from "./api.ts";
import type { Update } from "./bot/update.ts";

const HOW = "Press a button on an ask, reply to its message, or send /answer <id> <text>.";
const HELP = `${HOW}\n/open shows the asks that are waiting.\n/unpair stops sending them here.`;
const UNKNOWN_ID =
  "That answers nothing: no ask with that id was sent here. Send /open for those that are waiting.";

async function remarkOn(chat: Chat, { id: updateId, gesture }: Update): Promise<Remark> {
  if (gesture.kind === "presence") return null;
  if (gesture.kind === "press") return onPress(chat, updateId, gesture);
  if (gesture.kind === "text") {
    const { text, replyTo: messageId } = gesture;
    const card = messageId === null ? undefined : chat.cards.ofMessage(messageId);
    return onReply(chat, updateId, { text, card, messageId }, HOW);
  }
  if (gesture.command === "open") return resendOpen(chat);
  if (gesture.command !== "answer") return HELP;
  const [, id = "", text = ""] = /^(\S*)\s*(.*)$/s.exec(gesture.rest) ?? [];
  const card = chat.cards.find(id.toLowerCase());
  return id && !card ? UNKNOWN_ID : onReply(chat, updateId, { text, card, messageId: null }, HOW);
}

/** Acts on what the paired person did in the paired chat. */
export async function handleUpdate(chat: Chat, api: BotApi, update: Update): Promise<void> {
  const remark = await remarkOn(chat, update);
  const { gesture } = update;
  if (gesture.kind !== "press") {
    if (remark) chat.queue({ say: remark });
    return;
  }
  // This only stops the button's spinner, and is worthless later, so it is neither queued nor retried.
  const alert = remark ? { text: excerpt(remark, 200), show_alert: true } : {};
  await api("answerCallbackQuery", { callback_query_id: gesture.queryId, ...alert }, { timeout: 3 * SECOND });
}
