import type { ChannelState } from "../delivery/channel.ts";
import { DAY } from "../rules/time.ts";
import { BLANK, type Draft } from "./card/draft.ts";
import { shortId } from "./card/frame.ts";
import type { MessageId, Wire } from "./service.ts";

const KEPT_FOR = 365 * DAY;

/** What a chat has been sent of one ask. It holds nothing of the ask's content. */
export interface Card {
  askId: string;
  /** The one message that takes answers. */
  live: { messageId: MessageId; turn: number; fingerprint: string } | null;
  /** Its other messages. */
  earlier: MessageId[];
  /** How many messages of a long turn have gone. */
  progress: { turn: number; sent: number } | null;
  /** The service refused its text, so only a link is sent. */
  linkOnly: boolean;
}

/**
 * A chat's stored state. Sending writes the cards and the person's gestures write the drafts, so neither
 * overwrites the other while it waits for the service.
 */
export class Cards {
  private readonly state: ChannelState;
  private readonly place: Wire["place"];

  constructor(state: ChannelState, place: Wire["place"]) {
    this.state = state;
    this.place = place;
  }

  /** By an ask's id, whole or short. */
  find(id: string): Card | undefined {
    return this.state.get<Card>(`card:${this.place}:${id.startsWith("ask_") ? shortId(id) : id}`);
  }

  ofMessage(messageId: MessageId): Card | undefined {
    const askId = this.state.get<string>(`message:${this.place}:${messageId}`);
    return askId === undefined ? undefined : this.find(askId);
  }

  save(card: Card): void {
    const { askId } = card;
    this.state.set(`card:${this.place}:${shortId(askId)}`, card, { keepFor: KEPT_FOR, askId });
  }

  noteMessage(askId: string, messageId: MessageId): void {
    this.state.set(`message:${this.place}:${messageId}`, askId, { keepFor: KEPT_FOR });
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
