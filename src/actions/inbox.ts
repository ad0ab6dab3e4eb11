import type { Ask } from "../contract/ask.ts";
import { Problem } from "../contract/errors.ts";
import type { MessageInput, SessionDetail, SessionEvent } from "../contract/session.ts";
import { recordsOf } from "../records/database.ts";
import {
  asksById,
  countOpen,
  type OpenFilter,
  type OpenGroup,
  openAsks,
  openGroups,
  recentlySettled,
  type Tally,
  tally,
} from "../records/inbox.ts";
import type { Reading } from "../records/large-rows.ts";
import { countWaiting } from "../records/runs.ts";
import { requireWholeWorkspace } from "../rules/access.ts";
import { viewAsk } from "../rules/ask/view.ts";
import type { Context } from "./context.ts";
import { readTimeline } from "./feed.ts";
import { readAsk } from "./read-asks.ts";
import { messageSession, readSession } from "./sessions.ts";

export const OPEN_PER_PAGE = 20;
const RECENT_SHOWN = 8;
const EVENTS_PER_PAGE = 40;
const TAKEN_UP_SHOWN = 10;

export interface OpenAsks {
  items: Ask[];
  /** How many come before these. */
  from: number;
  /** Whether others follow these. */
  more: boolean;
}

export function countOpenAsks({ env, actor }: Context): Promise<number> {
  return countOpen(recordsOf(env), actor, { whose: "mine" });
}

export async function tallyInbox({ env, actor }: Context): Promise<Tally & { waitingSessions: number }> {
  requireWholeWorkspace(actor);
  const db = recordsOf(env);
  const [asks, waitingSessions] = await Promise.all([
    tally(db, actor),
    countWaiting(db, actor, Date.now(), "all"),
  ]);
  return { ...asks, waitingSessions };
}

/** A page of what is waiting for the caller, the most pressing first. Past the end, it is the last page. */
export async function listOpenAsks(context: Context, filter: OpenFilter = {}, from = 0): Promise<OpenAsks> {
  const db = recordsOf(context.env);
  const { items, more } = await openAsks(db, context.actor, filter, { from, limit: OPEN_PER_PAGE });
  if (items.length > 0 || from === 0) return { items: items.map((ask) => viewAsk(ask, context)), from, more };
  const last = Math.min(await countOpen(db, context.actor, filter), from) - 1;
  return listOpenAsks(context, filter, Math.max(last - (last % OPEN_PER_PAGE), 0));
}

export function groupOpenAsks({ env, actor }: Context, filter: OpenFilter): Promise<OpenGroup[]> {
  return openGroups(recordsOf(env), actor, filter);
}

export async function listRecentOutcomes(context: Context): Promise<Ask[]> {
  const settled = await recentlySettled(recordsOf(context.env), context.actor, RECENT_SHOWN);
  return settled.map((ask) => viewAsk(ask, context));
}

/** Those of the asks that the caller may read, oldest first. */
export async function listAsksById(
  context: Context,
  ids: string[],
  reading: Reading = "api",
): Promise<Ask[]> {
  const found = ids.length > 0 ? await asksById(recordsOf(context.env), context.actor, ids, reading) : [];
  return found.map((ask) => viewAsk(ask, context));
}

export interface SessionView {
  session: SessionDetail;
  open: OpenAsks;
  /** The newest events up to `before`, oldest first. */
  events: SessionEvent[];
  /** The `before` that gives the events ahead of these, or 0. */
  earlier: number;
  /** The first of the answers that its resume carried. */
  takenUp: Ask[];
}

export async function viewSessionPage(
  context: Context,
  id: string,
  { from, before }: { from: number; before: number },
): Promise<SessionView> {
  const [session, listed] = await Promise.all([
    readSession(context, id),
    listOpenAsks(context, { sessionId: id }, from),
  ]);
  const last = Number.isInteger(before) && before > 0 ? Math.min(before, session.lastSeq) : session.lastSeq;
  const after = Math.max(last - EVENTS_PER_PAGE, 0);
  const range = { after, limit: last - after, newestFirst: true, wait: 0, peek: true };
  const { items: newest, after: earlier } = await readTimeline(context, id, range);
  const items = newest.toReversed();
  // The list can be a moment behind the session's own timeline, which puts it right.
  const open = new Map(listed.items.map((ask) => [ask.id, ask]));
  const whole = listed.from === 0 && !listed.more && last === session.lastSeq;
  for (const { type, data } of items) {
    if (type === "ask.created" && whole) open.set(data.id, data);
    if (type === "ask.settled") open.delete(data.id);
  }
  const takenUp = await listAsksById(context, session.resume?.asks.slice(0, TAKEN_UP_SHOWN) ?? [], "page");
  const events = items.filter(({ seq }) => seq <= last);
  return { session, open: { ...listed, items: [...open.values()] }, events, earlier, takenUp };
}

/** Steers in reply to one ask. If that has closed, the session's other asks are left as they are. */
export async function steerFromAsk(
  context: Context,
  ask: Ask,
  input: MessageInput,
  key?: string,
): Promise<Ask> {
  if (ask.outcome === null) await messageSession(context, ask.session.id, input, key);
  const now = ask.outcome ? ask : await readAsk(context, ask.id);
  const byThis = now.outcome?.by?.id === context.actor.id && now.outcome.message === input.text;
  if (byThis || ask.outcome === null) return now;
  throw new Problem("already_settled", "This ask had already closed, so nothing was sent.", { ask: now });
}
