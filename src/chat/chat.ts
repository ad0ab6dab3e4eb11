import type { Context } from "../actions/context.ts";
import { readAsk } from "../actions/read-asks.ts";
import type { Ask } from "../contract/ask.ts";
import { Problem } from "../contract/errors.ts";
import type { Door } from "../contract/values.ts";
import type { Recipient } from "../delivery/channel.ts";
import { type Actor, isAdmin } from "../rules/access.ts";
import { isOnRoute, membersRouteOf } from "../rules/audience.ts";
import { isDoorOpen } from "../rules/authority.ts";
import { Cards } from "./cards.ts";
import type { Wire } from "./service.ts";

/** What a chat's courier is to do next. */
export type Job = { show: string } | { say: string };

/** One conversation, ready for use. */
export interface Chat {
  wire: Wire;
  /** The member who reads this chat, with the chat service as their door. */
  context: Context;
  cards: Cards;
  queue(job: Job): void;
}

export function chatOf({ env, origin, identity, state, queue }: Recipient, via: Door, wire: Wire): Chat {
  return { wire, context: { env, origin, via, ...identity }, cards: new Cards(state, wire.place), queue };
}

/**
 * False for a pending ask on which the reader has no action. A closed door, a held answer or one that may be
 * undone leaves nobody any action, so in those cases the ask still concerns them.
 */
export function concernsReader(context: Context, ask: Ask): boolean {
  return (
    ask.status !== "pending" ||
    Boolean(ask.held || ask.undoable || ask.actions?.length) ||
    !isDoorOpen(context)
  );
}

/** Whether a new card is for this reader. Others who may read a routed ask only have an old one kept current. */
export function isAddressedTo(reader: Actor, ask: Ask): boolean {
  const { held } = ask;
  const route = membersRouteOf({ route: ask.route, guest: ask.kind === "question" ? ask.guest : undefined });
  return !route || isOnRoute(reader, route) || (isAdmin(reader) && (route.unreachable || held !== null));
}

/** The ask as it is now, or null if it is gone or is not this member's to answer. */
export async function currentAsk(context: Context, askId: string): Promise<Ask | null> {
  try {
    const ask = await readAsk(context, askId);
    return concernsReader(context, ask) ? ask : null;
  } catch (error) {
    if (error instanceof Problem && error.code === "not_found") return null;
    throw error;
  }
}
