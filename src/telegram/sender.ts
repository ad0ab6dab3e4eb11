import type { Destination } from "../records/destinations.ts";

/** One person in one chat and topic. A pairing is for one sender, and nothing from another counts for it. */
export interface Sender {
  chatId: number;
  topicId: number | null;
  userId: number;
}

/** A pairing's `config`. */
export interface PairingConfig extends Sender {
  user: string;
  group: string | null;
}

export const addressOf = ({ chatId, topicId, userId }: Sender): string =>
  `${chatId}:${topicId ?? 0}:${userId}`;

export const pairingOf = ({ config }: Destination): PairingConfig => config as PairingConfig;

export function placeOf({ chatId, topicId }: Sender): { chat_id: number; message_thread_id?: number } {
  return { chat_id: chatId, ...(topicId !== null && { message_thread_id: topicId }) };
}
