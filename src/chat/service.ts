import type { Ask } from "../contract/ask.ts";
import type { Door } from "../contract/values.ts";
import type { Failure, Result } from "../delivery/channel.ts";
import type { Draft } from "./card/draft.ts";
import type { Span } from "./card/text.ts";

/** What pairing needs to know of a chat service. */
export interface Service {
  /** Its door, the channel of its pairings, and the prefix of its audit events. */
  name: Door;
  /** Of a pairing's id. */
  idPrefix: string;
  /** Every courier channel whose destinations depend on its account. */
  channels: string[];
}

/** How much of an ask a service can show. */
export interface Limits {
  /** What one message holds, besides its heading and its footer. */
  pageChars: number;
  /** A call that needs more messages than this can be approved only on the web. */
  approvalPages: number;
  /** Of a button. */
  labelChars: number;
}

export type MessageId = number | string;

/** A service's wire format, bound to one conversation. A `Message` is whatever its API takes. */
export interface Wire<Message = unknown> {
  /** The conversation, within which a message's id is unique. */
  place: number | string;
  limits: Limits;
  /** The messages that show an open ask. Only the last has buttons. */
  openMessages(ask: Ask, draft: Draft): Message[];
  settledMessage(ask: Ask): Message;
  textMessage(spans: Span[]): Message;
  send(message: Message, quietly: boolean): Promise<{ messageId: MessageId } | Failure>;
  /** `refused` means that the message cannot be edited, as when the person has deleted it. */
  edit(messageId: MessageId, message: Message): Promise<Result>;
}
