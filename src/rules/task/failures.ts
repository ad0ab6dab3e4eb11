import { failureOf, type SessionRecord } from "../session/state.ts";
import type { TaskRecord } from "./state.ts";

const KEPT = 100;
const SHOWN = 5;

/** Notes a run that failed, or one that follows a failure in its stage. */
export function registerFailure(task: TaskRecord, session: SessionRecord): TaskRecord {
  const { id: sessionId, agent, stage, ending, startedAt } = session;
  const runs = task.failedRuns ?? [];
  const last = runs.find((run) => run.agentId === agent.id && run.stage === stage);
  if (ending && failureOf(session) && (!last || ending.at > last.endedAt)) {
    const failed = { agentId: agent.id, stage, sessionId, endedAt: ending.at, followed: false };
    return { ...task, failedRuns: [...runs.filter((run) => run !== last), failed].slice(-KEPT) };
  }
  if (!last || last.followed || last.sessionId === sessionId || (startedAt ?? 0) < last.endedAt) return task;
  return { ...task, failedRuns: runs.map((run) => (run === last ? { ...run, followed: true } : run)) };
}

/** The failures that still need a person's eye, newest first. */
export function failedSessionIds({ closed, failedRuns = [] }: TaskRecord): string[] {
  const standing = closed ? [] : failedRuns.filter(({ followed }) => !followed);
  return standing
    .slice(-SHOWN)
    .map(({ sessionId }) => sessionId)
    .reverse();
}
