import type { Ask } from "../contract/ask.ts";
import type { Result } from "../delivery/channel.ts";
import { verdictOf } from "../rules/card/outcome.ts";
import { fingerprint } from "../rules/ids.ts";
import { linkText, NOT_YOURS } from "./card/frame.ts";
import { italic } from "./card/text.ts";
import type { Card } from "./cards.ts";
import { type Chat, currentAsk, isAddressedTo } from "./chat.ts";

const SENT: Result = { kind: "sent" };
const MORE: Result = { kind: "more" };
const SKIPPED: Result = { kind: "skipped" };

/** No draft has this turn, so nothing answers a message that does. */
const CLOSED = -1;

const printOf = (message: unknown) => fingerprint(JSON.stringify(message), 16);

/** Stands in for an ask's words. */
const placeholder = ({ wire }: Chat, text: string) => wire.textMessage([italic(text)]);

const retired = (card: Card): Card => ({
  ...card,
  live: null,
  earlier: card.live ? [...card.earlier, card.live.messageId] : card.earlier,
});

async function sendNext(
  chat: Chat,
  ask: Ask,
  card: Card,
  turn: number,
  messages: unknown[],
): Promise<Result> {
  const sent = Math.min(card.progress?.turn === turn ? card.progress.sent : 0, messages.length - 1);
  const message = messages[sent];
  const isLast = sent === messages.length - 1;
  const reply = await chat.wire.send(message, !isLast || ask.kind === "note");
  if (!("messageId" in reply)) {
    if (reply.kind !== "refused" || card.linkOnly) return reply;
    chat.cards.save({ ...card, linkOnly: true });
    return MORE;
  }
  const { messageId } = reply;
  chat.cards.noteMessage(ask.id, messageId);
  if (isLast)
    chat.cards.save({ ...card, progress: null, live: { messageId, turn, fingerprint: printOf(message) } });
  else
    chat.cards.save({ ...card, progress: { turn, sent: sent + 1 }, earlier: [...card.earlier, messageId] });
  return isLast ? SENT : MORE;
}

async function showOpen(chat: Chat, ask: Ask, card: Card): Promise<Result> {
  const draft = chat.cards.draft(ask.id);
  const { turn } = draft;
  const messages = card.linkOnly
    ? [chat.wire.textMessage(linkText(ask))]
    : chat.wire.openMessages(ask, draft);
  const last = messages.at(-1);
  const { live } = card;
  if (!live || !last) return sendNext(chat, ask, card, turn, messages);
  const inPlace = live.turn === turn || (messages.length === 1 && !draft.anew && live.turn !== CLOSED);
  if (inPlace && live.turn === turn && live.fingerprint === printOf(last)) return SKIPPED;
  const result = await chat.wire.edit(live.messageId, inPlace ? last : placeholder(chat, "Continued below."));
  if (result.kind === "failed") return result;
  const done = inPlace && result.kind === "sent";
  chat.cards.save(done ? { ...card, live: { ...live, turn, fingerprint: printOf(last) } } : retired(card));
  return done ? SENT : MORE;
}

/** Leaves the card's last message saying this, with no buttons. */
async function close(chat: Chat, card: Card, message: unknown): Promise<Result> {
  const messageId = card.live?.messageId ?? card.earlier.at(-1);
  if (messageId === undefined || card.live?.fingerprint === printOf(message)) return SKIPPED;
  const result = await chat.wire.edit(messageId, message);
  if (result.kind === "failed") return result;
  chat.cards.save({ ...card, live: { messageId, turn: CLOSED, fingerprint: printOf(message) } });
  return SENT;
}

/** Takes an erased ask's words out of the chat, a message at a time. */
export async function wipe(chat: Chat, askId: string): Promise<Result> {
  chat.cards.dropDraft(askId);
  const known = chat.cards.find(askId);
  const card = known && retired(known);
  const messageId = card?.earlier.at(-1);
  if (!card || messageId === undefined) return SKIPPED;
  const result = await chat.wire.edit(messageId, placeholder(chat, "This ask has been erased."));
  if (result.kind === "failed") return result;
  chat.cards.save({ ...card, earlier: card.earlier.slice(0, -1) });
  return MORE;
}

/**
 * Takes one step towards a chat that shows the ask as it is now. It reads the ask each time, so notices may
 * come late, twice or in any order.
 */
export async function show(chat: Chat, askId: string): Promise<Result> {
  const ask = await currentAsk(chat.context, askId);
  const known = chat.cards.find(askId);
  if (!ask)
    return known?.live && known.live.turn !== CLOSED
      ? close(chat, known, placeholder(chat, NOT_YOURS))
      : SKIPPED;
  if (ask.held === "ask") return SKIPPED;
  if (ask.redacted) return wipe(chat, askId);
  if (!known && !isAddressedTo(chat.context.actor, ask)) return SKIPPED;
  const card = known ?? { askId, live: null, earlier: [], progress: null, linkOnly: false };
  // No notice follows an undo, so a card is never drawn without its buttons for the seconds that one is possible.
  if (ask.undoable) return card.live ? SKIPPED : MORE;
  if (ask.status === "pending") return showOpen(chat, ask, card);
  chat.cards.dropDraft(askId);
  // The service has refused this ask's words once, and would again.
  return close(
    chat,
    card,
    card.linkOnly ? placeholder(chat, verdictOf(ask).sentence) : chat.wire.settledMessage(ask),
  );
}
