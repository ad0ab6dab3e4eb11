import type { ApiError } from "@grammyjs/types";
import type { Context } from "../actions/context.ts";
import { readAsk } from "../actions/read-asks.ts";
import type { Ask } from "../contract/ask.ts";
import { Problem } from "../contract/errors.ts";
import type { Failure, Recipient } from "../delivery/channel.ts";
import { atomically, recordsOf } from "../records/database.ts";
import { changeDestination } from "../records/destinations.ts";
import { isEntitled } from "../rules/access.ts";
import { apiOf, readAccount } from "./account.ts";
import { type BotApi, explain, retryAfterOf } from "./api.ts";
import { Cards } from "./card/cards.ts";
import { addressOf, type PairingConfig, pairingOf } from "./sender.ts";

/** What a pairing's courier is to do next. */
export type Job = { show: string } | { say: string };

/** A pairing, ready for use. */
export interface Chat {
  recipient: Recipient;
  api: BotApi;
  sender: PairingConfig;
  /** The paired member, coming by this door. */
  context: Context;
  cards: Cards;
  queue(job: Job): void;
}

export async function chatOf(recipient: Recipient): Promise<Chat> {
  const { env, origin, identity } = recipient;
  const account = await readAccount(env);
  if (!account) throw new Problem("unavailable", "No Telegram bot is connected.");
  const sender = pairingOf(recipient.destination);
  const context: Context = { env, origin, via: "telegram", ...identity };
  return {
    recipient,
    api: await apiOf(env, account),
    sender,
    context,
    cards: new Cards(recipient.state, sender.chatId),
    queue: recipient.queue,
  };
}

/** The ask as it is now, or null if it is gone or is no longer this member's to answer. */
export async function currentAsk({ context }: Chat, askId: string): Promise<Ask | null> {
  try {
    const ask = await readAsk(context, askId);
    return isEntitled(context.actor, ask.agent.id) ? ask : null;
  } catch (error) {
    if (error instanceof Problem && error.code === "not_found") return null;
    throw error;
  }
}

const CHAT_IS_CLOSED = /chat not found|thread not found|topic_(closed|deleted)|rights|chat_write_forbidden/i;

/** What a refusal means for the courier. Only `refused` is about the message itself. */
export async function failureOf({ recipient, sender }: Chat, reply: ApiError): Promise<Failure> {
  const { error_code: status, description, parameters } = reply;
  const failure = { kind: "failed", error: explain(reply), ...(status > 0 && { status }) } as const;
  if (parameters?.migrate_to_chat_id) {
    const config = { ...sender, chatId: parameters.migrate_to_chat_id };
    const db = recordsOf(recipient.env);
    await atomically(db, [
      changeDestination(db, recipient.destination.id, { config, address: addressOf(config) }),
    ]);
    return failure;
  }
  if (status === 429) return { ...failure, pauseFor: retryAfterOf(reply), holdsAll: true };
  if (status === 400 && !CHAT_IS_CLOSED.test(description)) return { ...failure, kind: "refused" };
  return { ...failure, holdsAll: status < 500 };
}
