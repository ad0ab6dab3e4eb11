import type { Ask } from "../contract/ask.ts";
import { recordsOf } from "../records/database.ts";
import {
  countOpen,
  type OpenFilter,
  openAsks,
  recentlySettled,
  type Tally,
  tally,
} from "../records/inbox.ts";
import { requireWholeWorkspace } from "../rules/access.ts";
import { viewAsk } from "../rules/ask/view.ts";
import type { Context } from "./context.ts";

export const OPEN_PER_PAGE = 20;
const RECENT_SHOWN = 8;

export interface OpenAsks {
  items: Ask[];
  /** Whether others follow these. */
  more: boolean;
}

export function countOpenAsks({ env, actor }: Context): Promise<number> {
  return countOpen(recordsOf(env), actor);
}

export function tallyInbox({ env, actor }: Context): Promise<Tally> {
  requireWholeWorkspace(actor);
  return tally(recordsOf(env), actor);
}

/** A page of what is waiting for the caller, the most pressing first. */
export async function listOpenAsks(context: Context, filter: OpenFilter = {}, from = 0): Promise<OpenAsks> {
  const range = { from, limit: OPEN_PER_PAGE };
  const { items, more } = await openAsks(recordsOf(context.env), context.actor, filter, range);
  return { items: items.map((ask) => viewAsk(ask, context)), more };
}

export async function listRecentOutcomes(context: Context): Promise<Ask[]> {
  const settled = await recentlySettled(recordsOf(context.env), context.actor, RECENT_SHOWN);
  return settled.map((ask) => viewAsk(ask, context));
}
