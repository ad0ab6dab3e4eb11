import type { Ask } from "../contract/ask.ts";
import type { Session } from "../contract/session.ts";
import type { DueResume, Listeners } from "../contract/task.ts";
import { inboxOf, resumesTopic } from "../delivery/inbox.ts";
import { revokedAmong } from "../records/agents.ts";
import { recordsOf } from "../records/database.ts";
import { countWaiting, pendingAsksOf, recentlyEndedRuns, unendedRuns } from "../records/runs.ts";
import { subscriptionOf, subscriptionsQuery } from "../records/subscriptions.ts";
import { dueResumes } from "../records/tasks.ts";
import { isAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { viewAsk } from "../rules/ask/view.ts";
import { mayRead } from "../rules/audience.ts";
import { mayStop } from "../rules/authority.ts";
import { byNeed, needOf } from "../rules/session/board.ts";
import { viewSession } from "../rules/session/state.ts";
import { wants } from "../rules/subscription.ts";
import { readAgent } from "./agents.ts";
import type { Context } from "./context.ts";

export const RUNS_PER_PAGE = 40;
const ENDED_SHOWN = 10;

export interface RunView {
  session: Session;
  /** Its open asks that the reader may see. */
  open: Ask[];
  /** It waits on a question that only an admin may see yet. */
  inReview: boolean;
  stoppable: boolean;
}

export type ListenersOf = (agentId: string) => Listeners;

export interface RunsBoard {
  runs: RunView[];
  /** Whether other runs follow these. */
  more: boolean;
  /** The sessions that one ask made for itself, and that need a person. They get no rows. */
  singleAsks: number;
  due: DueResume[];
  listeners: ListenersOf;
}

function viewRun(context: Context, session: Session, among: AskRecord[]): RunView {
  const pending = among.filter((ask) => ask.session.id === session.id);
  const open = pending.filter((ask) => mayRead(ask, context.actor)).map((ask) => viewAsk(ask, context));
  return {
    session,
    open,
    inReview: open.length < pending.length,
    stoppable: mayStop(context, session, pending),
  };
}

export async function listenersOf({ env }: Context, agentIds: string[]): Promise<ListenersOf> {
  const db = recordsOf(env);
  const [revoked, heard, rows] =
    agentIds.length === 0
      ? [[], [], []]
      : await Promise.all([
          revokedAmong(db, agentIds),
          inboxOf(env).listenedTo(agentIds.map(resumesTopic)),
          subscriptionsQuery(db),
        ]);
  const subscriptions = rows.map(subscriptionOf);
  return (agentId) => ({
    revoked: revoked.some((id) => id === agentId),
    worker: heard.some((topic) => topic === resumesTopic(agentId)),
    webhook: subscriptions.some((each) => wants(each, { type: "task.resume", audiences: [{ agentId }] })),
  });
}

export async function readListeners(context: Context, agentId: string): Promise<Listeners> {
  const { id } = await readAgent(context, agentId);
  return (await listenersOf(context, [id]))(id);
}

/** A page of the caller's runs: those that need someone first, and a few that have ended last. */
export async function viewRunsBoard(context: Context, from: number): Promise<RunsBoard> {
  const member = requireMember(context.actor, "read");
  requireWholeWorkspace(member);
  const [db, now] = [recordsOf(context.env), Date.now()];
  const [unended, ended, singleAsks, due] = await Promise.all([
    unendedRuns(db, member),
    recentlyEndedRuns(db, member, ENDED_SHOWN),
    countWaiting(db, member, now, "single asks"),
    dueResumes(db, isAdmin(member) ? null : member.agentIds),
  ]);
  // A run that ends between the two reads is in both.
  const records = new Map([...unended, ...ended].map((record) => [record.id, record]));
  const all = [...records.values()].map((record) => viewSession(record, context.origin, now)).sort(byNeed);
  const shown = all.slice(from, from + RUNS_PER_PAGE);
  const [pending, listeners] = await Promise.all([
    pendingAsksOf(
      db,
      shown.map(({ id }) => id),
    ),
    listenersOf(context, [...new Set(due.map(({ agent }) => agent.id))]),
  ]);
  const runs = shown.map((session) => viewRun(context, session, pending));
  const needsReader = ({ session, inReview, open }: RunView) =>
    Number(needOf(session) === "needs_you" && (open.length > 0 || !inReview));
  runs.sort((a, b) => needsReader(b) - needsReader(a));
  return { runs, more: all.length > from + RUNS_PER_PAGE, singleAsks, due, listeners };
}

/** Whether to offer the button. The session judges the stop itself, so not every large ask need be read. */
export async function isStoppable(context: Context, session: Session): Promise<boolean> {
  if (session.activity === "ended") return false;
  return mayStop(context, session, await pendingAsksOf(recordsOf(context.env), [session.id]));
}
