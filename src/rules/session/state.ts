import type { AskKind } from "../../contract/ask-request.ts";
import type { EndReason, ReportedReason, Session } from "../../contract/session.ts";
import type { Resume } from "../../contract/task.ts";
import type { Author, Named } from "../../contract/values.ts";
import type { Workplace } from "../../contract/workplace.ts";
import { nextEscalationAt } from "../ask/routing.ts";
import { secretErasedAt } from "../ask/secret.ts";
import { type AskState, holdsUpSession, isBlocker, isPending } from "../ask/state.ts";
import { waitsOnlyForGuest } from "../audience.ts";
import type { Attempt } from "../idempotency.ts";
import { fingerprint } from "../ids.ts";
import { sessionUrl } from "../links.ts";
import { earliest, iso } from "../time.ts";
import { activityOf, inferActivity, lastHeardAt } from "./activity.ts";

/** Enough of a pending ask to serve the session's status and its alarm without reading it. */
export interface OpenAsk {
  id: string;
  createdAt: number;
  expiresAt: number | null;
  blocker: boolean;
  holdsUp: boolean;
  /** When a decision on it takes effect, or it escalates. */
  dueAt?: number;
  /** Set on a question that its run does not wait for. */
  asking?: SessionRecord["asking"];
  /** It needs nothing of any member. */
  forGuest?: true;
}

export interface Ending {
  at: number;
  reason: EndReason;
  reported: ReportedReason | null;
  /** The member who stopped it. */
  by?: Author;
  /** What its agent said had cut it short. */
  failure?: string;
}

/** A session as the task, the records and the couriers know it. Stored, so change it only by adding. */
export interface SessionRecord {
  id: string;
  version: number;
  name: string;
  title: string | null;
  agent: Named;
  task: string | null;
  stage: string | null;
  branch: string | null;
  role: Session["role"];
  parent: { id: string; agentId: string } | null;
  leaseSeconds: number | null;
  createdAt: number;
  /** Null for a session that an ask opened and nothing has started. */
  startedAt: number | null;
  waitingOn: string[];
  /** All that it waits on is for guests to answer. */
  onlyGuests?: true;
  ending: Ending | null;
  saved: boolean | null;
  resume: Resume | null;
  /** Its agent's last call, as far as readers have been told. */
  heardAt?: number;
  /** A question is open that the run does not wait for. */
  asking?: "follow_up" | "question";
  /** What its agent last said that it was doing, unless that was working. */
  reported?: { activity: "turn_over" | "needs_you"; detail?: string };
  workplace?: Workplace;
}

export interface SessionState extends SessionRecord {
  /** Made for one ask that named no session. */
  solo: boolean;
  start: Attempt | null;
  open: OpenAsk[];
  assisted: boolean;
  lastSeenAt: number;
  lastSettledAt: number;
  /** Its lease has been extended for downtime since the agent last called. */
  excused: boolean;
  /** When each secret of this session that no run has taken is erased, by ask id. */
  unreleased: Record<string, number>;
  /** The secrets released to this session, by ask id. */
  secretsTaken: string[];
  output: string | null;
  lastSeq: number;
  /** The last event that its agent has confirmed reading as news. */
  heard?: number;
  /** When a person last made a standing approval on one of its asks, or took one back. */
  rememberedAt?: number;
  /** By kind, the ask on which a person asked back, until the next of that kind follows it. */
  askedBack?: Partial<Record<AskKind, string>>;
}

export function sessionRecordOf(session: SessionState): SessionRecord {
  const { id, version, name, title, agent, task, stage, branch, role, parent, leaseSeconds } = session;
  const { createdAt, startedAt, waitingOn, ending, saved, resume } = session;
  const identity = { id, version, name, title, agent, task, stage, branch, role, parent, leaseSeconds };
  const { heardAt, asking, onlyGuests, reported, workplace } = session;
  return {
    ...identity,
    heardAt,
    asking,
    onlyGuests,
    reported,
    workplace,
    createdAt,
    startedAt,
    waitingOn,
    ending,
    saved,
    resume,
  };
}

function askingOf({ content }: AskState): OpenAsk["asking"] {
  if (content.kind !== "question" || content.blocking) return undefined;
  return content.followUp ? "follow_up" : "question";
}

/** Brings the session's account of its asks up to date with one that changed. */
export function trackAsk(session: SessionState, ask: AskState): SessionState {
  const wasOpen = session.open.some(({ id }) => id === ask.id);
  const { id, createdAt, expiresAt } = ask;
  let { open, lastSettledAt } = session;
  if (isPending(ask) && !wasOpen) {
    open = [
      ...open,
      {
        id,
        createdAt,
        expiresAt,
        blocker: isBlocker(ask),
        holdsUp: holdsUpSession(ask),
        asking: askingOf(ask),
      },
    ];
  } else if (ask.settlement !== null && wasOpen) {
    open = open.filter((other) => other.id !== id);
    lastSettledAt = ask.settlement.at;
  }
  const sameAsks = open === session.open;
  const dueAt = earliest([ask.undoable?.until ?? null, nextEscalationAt(ask)]) ?? undefined;
  const forGuest = waitsOnlyForGuest(ask) || undefined;
  if (open.some((each) => each.id === id && (each.dueAt !== dueAt || each.forGuest !== forGuest)))
    open = open.map((each) => (each.id === id ? { ...each, dueAt, forGuest } : each));
  const { [id]: knownErasure = null, ...unreleased } = session.unreleased;
  const erasedAt = secretErasedAt(ask);
  if (open === session.open && erasedAt === knownErasure) return session;
  if (erasedAt !== null) unreleased[id] = erasedAt;
  const holding = open.filter(({ holdsUp }) => holdsUp);
  const waitingOn = holding.map((waiting) => waiting.id);
  const onlyGuests = (holding.length > 0 && holding.every((each) => each.forGuest)) || undefined;
  const asking = (["follow_up", "question"] as const).find((kind) =>
    open.some((each) => each.asking === kind && !each.forGuest),
  );
  const tracked = { ...session, open, waitingOn, onlyGuests, asking, lastSettledAt, unreleased };
  return sameAsks ? tracked : inferActivity(tracked, ask);
}

/** Such a note replaces its own session's last, and not its agent's. */
export function isSessionNote({ content }: AskState, { solo }: SessionState): boolean {
  return content.kind === "note" && content.noteScope === "session" && !solo;
}

/** Ended, with no blocker left open. */
export function isFinished(session: SessionState): boolean {
  return session.ending !== null && session.open.length === 0;
}

/** What went wrong in a run. A person's stop is no failure, whatever reason they gave. */
export function failureOf({ ending }: SessionRecord): string | undefined {
  if (ending === null || ending.by) return undefined;
  if (ending.reason === "lost")
    return "Nothing was heard from the run before its lease lapsed. It was killed, or lost its connection.";
  return ending.failure ?? (ending.reason === "failed" ? "The run failed, and gave no reason." : undefined);
}

export function viewSession(session: SessionRecord, origin: string, now: number): Session {
  const { id, parent, ending, createdAt, reported, ...rest } = session;
  const { startedAt: _startedAt, heardAt: _heardAt, asking: _asking, ...same } = rest;
  const activity = activityOf(session, now);
  const failure = failureOf(session);
  return {
    id,
    url: sessionUrl(origin, id),
    ...same,
    parentId: parent?.id ?? null,
    status: ending ? "ended" : session.waitingOn.length > 0 ? "waiting" : "running",
    activity,
    ...(reported?.activity === activity && { activityDetail: reported.detail }),
    lastHeardAt: iso(lastHeardAt(session)),
    createdAt: iso(createdAt),
    endedAt: iso(ending?.at ?? null),
    endReason: ending?.reason ?? null,
    ...(ending?.by && { endedBy: ending.by }),
    ...(failure && { failure }),
  };
}

/** Differs whenever a session's page would. Output and activity change it with no event. */
export function revisionOf({
  version,
  lastSeq,
  output,
}: Pick<SessionState, "version" | "lastSeq" | "output">): string {
  return `${version}.${lastSeq}.${fingerprint(output ?? "", 12)}`;
}
