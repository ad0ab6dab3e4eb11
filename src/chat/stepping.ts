// Takes a person through an ask with presses and replies, keeping a draft until it comes to a decision.

import { listAsks } from "../actions/read-asks.ts";
import type { Ask } from "../contract/ask.ts";
import { Problem } from "../contract/errors.ts";
import { isBlank } from "../contract/values.ts";
import { refuseCredentials } from "../rules/credentials/check.ts";
import type { Draft } from "./card/draft.ts";
import { buttonData } from "./card/frame.ts";
import { type Effect, pressed, replied } from "./card/moves.ts";
import { screenOf } from "./card/screen.ts";
import type { Card } from "./cards.ts";
import { type Chat, concernsReader } from "./chat.ts";
import { decide, onOpenAsk, type Remark } from "./deciding.ts";
import type { MessageId } from "./service.ts";

const STALE = "That is out of date, so nothing was recorded. Use the ask's last message.";
const RESENT = 10;

/** Runs a gesture against the card's ask, if that is still open, and then has the card brought up to date. */
async function onCard(
  chat: Chat,
  eventId: string,
  card: Card,
  effectOf: (ask: Ask, draft: Draft) => Effect | Promise<Effect>,
  confirms = false,
): Promise<Remark> {
  try {
    return await onOpenAsk(chat.context, card.askId, async (ask) => {
      const draft = chat.cards.draft(ask.id);
      if (draft.madeBy === eventId) return null;
      const effect = await effectOf(ask, draft);
      if ("fault" in effect) return effect.fault;
      if ("draft" in effect) {
        chat.cards.saveDraft(ask.id, { ...effect.draft, madeBy: eventId });
        return null;
      }
      const remark = await decide(chat.context, ask, effect.decision, eventId);
      return remark ?? (confirms ? `Sent to ${ask.agent.name}.` : null);
    });
  } finally {
    chat.queue({ show: card.askId });
  }
}

export async function onPress(
  chat: Chat,
  eventId: string,
  { messageId, data }: { messageId: MessageId; data: string },
): Promise<Remark> {
  const card = chat.cards.ofMessage(messageId);
  if (!card) return STALE;
  return onCard(chat, eventId, card, (ask, draft) => {
    const move = screenOf(ask, draft, chat.wire.limits)
      .rows.flat()
      .find((button) => buttonData(ask.id, draft, button) === data);
    const current = card.live?.messageId === messageId && card.live.turn === draft.turn && !card.linkOnly;
    return move && current ? pressed(ask, draft, move) : { fault: STALE };
  });
}

export interface Reply {
  text: string;
  card: Card | undefined;
  /** The message that was replied to, or null if the ask was named by its id. */
  messageId: MessageId | null;
}

/** A draft is stored, so its text is checked now and not only when it is sent. */
async function credentialIn(text: string): Promise<string | null> {
  try {
    await refuseCredentials({ text });
    return null;
  } catch (error) {
    if (error instanceof Problem) return `${error.message} Delete your message too.`;
    throw error;
  }
}

/** `how` is the service's own words for the ways to answer. */
export async function onReply(
  chat: Chat,
  eventId: string,
  { text, card, messageId }: Reply,
  how: string,
): Promise<Remark> {
  const nothing = `That answers nothing, so nothing was recorded. ${how}`;
  if (!card || isBlank(text)) return nothing;
  let remark: Remark = null;
  const effectOf = async (ask: Ask, draft: Draft): Promise<Effect> => {
    const { reply } = screenOf(ask, draft, chat.wire.limits);
    if (ask.kind === "secret")
      return { fault: `Nothing was recorded. Delete your message, and provide the secret at ${ask.url}` };
    if (reply === null || card.linkOnly) return { fault: nothing };
    if (card.live?.turn !== draft.turn || (messageId ?? card.live.messageId) !== card.live.messageId)
      return { fault: STALE };
    const fault = await credentialIn(text);
    if (fault) return { fault };
    if (reply === "answer") return replied(ask, draft, text);
    remark = "Nothing is decided yet. Press a button on the ask, and your comment goes with it.";
    return { draft: { ...draft, comment: text } };
  };
  // A reply may be far below the message that shows the outcome, so it is confirmed.
  return (await onCard(chat, eventId, card, effectOf, true)) ?? remark;
}

/** Sends the newest waiting asks again, as new messages. */
export async function resendOpen(chat: Chat): Promise<Remark> {
  const { items, next } = await listAsks(chat.context, { status: "pending", mine: true, limit: RESENT });
  const open = items.filter((ask) => ask.held !== "ask" && concernsReader(chat.context, ask)).reverse();
  for (const { id } of open) {
    const draft = chat.cards.draft(id);
    chat.cards.saveDraft(id, { ...draft, turn: draft.turn + 1, anew: true });
    chat.queue({ show: id });
  }
  if (next) return `Those are the newest. The rest are at ${chat.context.origin}/`;
  return open.length > 0 ? null : "Nothing is waiting for you.";
}
