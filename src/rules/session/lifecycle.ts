import type { AskRequest } from "../../contract/ask-request.ts";
import { invalid, Problem, type ProblemBody } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import type { EndReason, ReportedReason, StartInput } from "../../contract/session.ts";
import type { Resume } from "../../contract/task.ts";
import type { Named } from "../../contract/values.ts";
import type { Act } from "../access.ts";
import type { Attempt } from "../idempotency.ts";
import type { SessionRecord, SessionState } from "./state.ts";

export interface SessionIdentity {
  id: string;
  name: string;
  agent: Named;
  solo: boolean;
}

export function openSession(identity: SessionIdentity, now: number): SessionState {
  return {
    ...identity,
    version: 0,
    title: null,
    task: null,
    stage: null,
    branch: null,
    role: "work",
    parent: null,
    leaseSeconds: null,
    createdAt: now,
    startedAt: null,
    waitingOn: [],
    ending: null,
    saved: null,
    resume: null,
    start: null,
    open: [],
    assisted: false,
    lastSeenAt: now,
    lastSettledAt: now,
    excused: false,
    unreleased: {},
    secretsTaken: [],
    output: null,
    lastSeq: 0,
  };
}

export function sessionEnded({ name, ending }: SessionRecord, next: string): Problem {
  return new Problem("session_ended", `The session "${name}" has ended (${ending?.reason}). ${next}`);
}

/** An idle session has only gone quiet, so new work reopens it. */
export const isOver = ({ ending }: SessionState): boolean => ending !== null && ending.reason !== "idle";

function joinTask(session: SessionState, task: string | null | undefined): string | null {
  if (task == null || session.task === null || task === session.task) return session.task ?? task ?? null;
  throw invalid(
    "task",
    `This session is on the task "${session.task}". Leave \`task\` out, or use another session.`,
  );
}

/** The session once it takes this ask, or the reason why it cannot. */
export function admitAsk(session: SessionState, request: AskRequest): SessionState {
  if (isOver(session)) throw sessionEnded(session, "Ask under a new session name.");
  const task = joinTask(session, request.task);
  const assist = request.kind === "assist";
  if (assist && session.role !== "work") {
    throw new Problem(
      "forbidden",
      "A review session cannot raise an assist. Report what you found, or ask a question.",
    );
  }
  if (assist && task === null)
    throw invalid("task", "An assist needs a task, so that a later run can take up the answer.");
  if (request.kind === "approval" && request.blocksTask && task === null)
    throw invalid("task", "`blocksTask` needs a task, so that a later run can take up the approval.");
  if (session.open.length >= limits.pendingAsks) {
    throw new Problem(
      "too_many_pending",
      `This session has ${limits.pendingAsks} pending asks. Wait for answers, or withdraw some.`,
    );
  }
  const title = request.sessionTitle ?? session.title;
  const workplace = request.workplace ?? session.workplace;
  return { ...session, task, title, workplace, ending: null, assisted: session.assisted || assist };
}

export interface Start {
  input: StartInput;
  attempt: Attempt;
  parent: SessionState["parent"];
  /** Why it cannot start now. A replay is recognised first, and is not refused. */
  refusal: ProblemBody | null;
}

/** The task whose gate this start must pass, or the reason why the session cannot start. */
export function taskToStartOn(session: SessionState, input: StartInput): string | null {
  if (isOver(session) || (session.ending && session.start))
    throw sessionEnded(session, "Start one under a new name.");
  if (session.start) {
    throw new Problem("session_exists", `The session "${session.name}" has already started. Use a new name.`);
  }
  const task = joinTask(session, input.task);
  if (input.resume && task === null) throw invalid("task", "Name the task that the resume belongs to.");
  return task;
}

export function start(
  session: SessionState,
  { input, attempt, parent }: Start,
  resume: Resume | null,
  now: number,
): SessionState {
  // A run that names its resume continues where the last one stopped, unless it says otherwise.
  const continued = input.resume ? resume : null;
  return {
    ...session,
    task: taskToStartOn(session, input),
    title: input.title ?? session.title,
    stage: input.stage ?? continued?.stage ?? null,
    branch: input.branch ?? continued?.branch ?? null,
    role: input.role ?? "work",
    leaseSeconds: input.leaseSeconds ?? null,
    parent,
    resume,
    solo: false,
    start: attempt,
    startedAt: now,
    lastSeenAt: now,
    ending: null,
  };
}

export function end(session: SessionState, cause: EndReason, { by }: Act, now: number): SessionState {
  const stopped = cause === "cancelled" && by?.type !== "agent";
  const unfinished =
    (session.assisted && !stopped) || (cause === "completed" && session.open.some(({ blocker }) => blocker));
  const reported = cause === "lost" || cause === "idle" ? null : cause;
  const reason = unfinished ? "inconclusive" : cause;
  return { ...session, ending: { at: now, reason, reported, ...(by?.type === "member" && { by }) } };
}

/** Ending again is a retry if it gives the same reason, and a mistake if not. */
export function requireSameEnding(session: SessionState, reason: ReportedReason): void {
  if (session.ending?.reported === reason || session.ending?.reason === reason) return;
  throw sessionEnded(session, "An ending cannot be changed.");
}
