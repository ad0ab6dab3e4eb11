import { decideAsk } from "../actions/decide-ask.ts";
import { listAsks } from "../actions/read-asks.ts";
import type { Ask } from "../contract/ask.ts";
import { Decision } from "../contract/decision.ts";
import { Problem, parse } from "../contract/errors.ts";
import { isBlank } from "../contract/values.ts";
import { refuseCredentials } from "../rules/credentials/check.ts";
import { SECOND } from "../rules/time.ts";
import type { Gesture, Update } from "./bot/update.ts";
import type { Card } from "./card/cards.ts";
import type { Draft } from "./card/draft.ts";
import { callbackData, NOT_YOURS, outcomeOf, WAITING_FOR_REVIEW } from "./card/messages.ts";
import { type Effect, pressed, replied } from "./card/moves.ts";
import { screenOf } from "./card/screen.ts";
import { excerpt } from "./card/text.ts";
import { type Chat, currentAsk } from "./chat.ts";

const HOW = "Press a button on an ask, reply to its message, or send /answer <id> <text>.";
const HELP = `${HOW}\n/open shows the asks that are waiting.\n/unpair stops sending them here.`;
const NOTHING = `That answers nothing, so nothing was recorded. ${HOW}`;
const UNKNOWN_ID =
  "That answers nothing: no ask with that id was sent here. Send /open for those that are waiting.";
const STALE = "That is out of date, so nothing was recorded. Use the ask's last message.";
const RESENT = 10;

/** What to tell the person, if the ask's own message will not say enough. */
type Remark = string | null;

async function apply(chat: Chat, update: Update, ask: Ask, effect: Effect): Promise<Remark> {
  if ("fault" in effect) return effect.fault;
  if ("draft" in effect) {
    chat.cards.saveDraft(ask.id, { ...effect.draft, madeBy: update.id });
    return null;
  }
  const decided = await decideAsk(
    chat.context,
    ask.id,
    parse(Decision, effect.decision),
    `telegram:${update.id}`,
  );
  if (decided.held === "answer") return "Your answer is held until an admin has reviewed it.";
  // A reply may be far below the message that now shows the outcome.
  return update.gesture.kind === "press" ? null : `Sent to ${ask.agent.name}.`;
}

/** Runs a gesture against the card's ask, if that is still open, and then has the card brought up to date. */
async function onCard(
  chat: Chat,
  update: Update,
  card: Card,
  effectOf: (ask: Ask, draft: Draft) => Effect | Promise<Effect>,
): Promise<Remark> {
  const ask = await currentAsk(chat, card.askId);
  try {
    if (!ask) return NOT_YOURS;
    if (ask.status !== "pending") return `${outcomeOf(ask)} Nothing more was recorded.`;
    if (ask.held) return `${WAITING_FOR_REVIEW} Nothing more was recorded.`;
    const draft = chat.cards.draft(ask.id);
    return draft.madeBy === update.id ? null : await apply(chat, update, ask, await effectOf(ask, draft));
  } catch (error) {
    if (!(error instanceof Problem) || error.code === "unavailable") throw error;
    return error.code === "credential_in_text" ? `${error.message} Delete your message too.` : error.message;
  } finally {
    chat.queue({ show: card.askId });
  }
}

async function onPress(
  chat: Chat,
  update: Update,
  press: Extract<Gesture, { kind: "press" }>,
): Promise<Remark> {
  const card = chat.cards.ofMessage(press.messageId);
  if (!card) return STALE;
  return onCard(chat, update, card, (ask, draft) => {
    const move = screenOf(ask, draft)
      .rows.flat()
      .find((button) => callbackData(ask.id, draft, button) === press.data);
    const current =
      card.live?.messageId === press.messageId && card.live.turn === draft.turn && !card.linkOnly;
    return move && current ? pressed(ask, draft, move) : { fault: STALE };
  });
}

/** `messageId` is the message that was replied to, or null if the ask was named by its id. */
async function onText(
  chat: Chat,
  update: Update,
  card: Card | undefined,
  text: string,
  messageId: number | null,
): Promise<Remark> {
  if (!card || isBlank(text)) return NOTHING;
  let remark: Remark = null;
  const refusal = await onCard(chat, update, card, async (ask, draft) => {
    const { reply } = screenOf(ask, draft);
    if (ask.kind === "secret")
      return { fault: `Nothing was recorded. Delete your message, and provide the secret at ${ask.url}` };
    if (reply === null || card.linkOnly) return { fault: NOTHING };
    if (card.live?.turn !== draft.turn || (messageId ?? card.live.messageId) !== card.live.messageId)
      return { fault: STALE };
    // A draft is stored, so its text is checked now and not only when it is sent.
    await refuseCredentials({ text });
    if (reply === "answer") return replied(ask, draft, text);
    remark = "Nothing is decided yet. Press a button on the ask, and your comment goes with it.";
    return { draft: { ...draft, comment: text } };
  });
  return refusal ?? remark;
}

async function onOpen(chat: Chat): Promise<Remark> {
  const { items, next } = await listAsks(chat.context, { status: "pending", limit: RESENT });
  const open = items.filter(({ held }) => held !== "ask").reverse();
  for (const { id } of open) {
    const draft = chat.cards.draft(id);
    chat.cards.saveDraft(id, { ...draft, turn: draft.turn + 1, anew: true });
    chat.queue({ show: id });
  }
  if (next) return `Those are the newest. The rest are at ${chat.context.origin}/`;
  return open.length > 0 ? null : "Nothing is waiting for you.";
}

async function remarkOn(chat: Chat, update: Update): Promise<Remark> {
  const { gesture } = update;
  if (gesture.kind === "presence") return null;
  if (gesture.kind === "press") return onPress(chat, update, gesture);
  if (gesture.kind === "text") {
    const { text, replyTo } = gesture;
    return onText(chat, update, replyTo === null ? undefined : chat.cards.ofMessage(replyTo), text, replyTo);
  }
  if (gesture.command === "open") return onOpen(chat);
  if (gesture.command !== "answer") return HELP;
  const [, id = "", text = ""] = /^(\S*)\s*(.*)$/s.exec(gesture.rest) ?? [];
  const card = chat.cards.find(id.toLowerCase());
  return id && !card ? UNKNOWN_ID : onText(chat, update, card, text, null);
}

/** Acts on what the paired person did in the paired chat. */
export async function handleUpdate(chat: Chat, update: Update): Promise<void> {
  const remark = await remarkOn(chat, update);
  const { gesture } = update;
  if (gesture.kind !== "press") {
    if (remark) chat.queue({ say: remark });
    return;
  }
  // This only stops the button's spinner, and is worthless later, so it is neither queued nor retried.
  const alert = remark ? { text: excerpt(remark, 200), show_alert: true } : {};
  await chat.api(
    "answerCallbackQuery",
    { callback_query_id: gesture.queryId, ...alert },
    { timeout: 3 * SECOND },
  );
}
