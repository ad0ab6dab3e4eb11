import type { ChannelState } from "../../delivery/channel.ts";
import { DAY } from "../../rules/time.ts";
import { BLANK, type Draft } from "./draft.ts";
import { shortId } from "./messages.ts";

const KEPT_FOR = 365 * DAY;

/** What a chat has been sent of one ask. It holds nothing of the ask's content. */
export interface Card {
  askId: string;
  /** The one message that takes answers. */
  live: { messageId: number; turn: number; fingerprint: string } | null;
  /** Its other messages. */
  earlier: number[];
  /** How many messages of a long turn have gone. */
  progress: { turn: number; sent: number } | null;
  /** Telegram refused its text, so only a link is sent. */
  linkOnly: boolean;
}

/**
 * A pairing's stored state. Sending writes the cards and the person's gestures write the drafts, so neither
 * overwrites the other while it waits for Telegram.
 */
export class Cards {
  private readonly state: ChannelState;
  /** A group that becomes a supergroup numbers its messages afresh. */
  private readonly chatId: number;

  constructor(state: ChannelState, chatId: number) {
    this.state = state;
    this.chatId = chatId;
  }

  /** By an ask's id, whole or short. */
  find(id: string): Card | undefined {
    return this.state.get<Card>(`card:${this.chatId}:${id.startsWith("ask_") ? shortId(id) : id}`);
  }

  ofMessage(messageId: number): Card | undefined {
    const askId = this.state.get<string>(`message:${this.chatId}:${messageId}`);
    return askId === undefined ? undefined : this.find(askId);
  }

  save(card: Card): void {
    const { askId } = card;
    this.state.set(`card:${this.chatId}:${shortId(askId)}`, card, { keepFor: KEPT_FOR, askId });
  }

  noteMessage(askId: string, messageId: number): void {
    this.state.set(`message:${this.chatId}:${messageId}`, askId, { keepFor: KEPT_FOR });
  }

  draft(askId: string): Draft {
    return this.state.get<Draft>(`draft:${askId}`) ?? BLANK;
  }

  saveDraft(askId: string, draft: Draft): void {
    this.state.set(`draft:${askId}`, draft, { keepFor: KEPT_FOR, askId });
  }

  dropDraft(askId: string): void {
    this.state.delete(`draft:${askId}`);
  }
}
