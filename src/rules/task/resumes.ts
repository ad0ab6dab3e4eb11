import { Problem } from "../../contract/errors.ts";
import type { EndReason } from "../../contract/session.ts";
import type { Named } from "../../contract/values.ts";
import { type Caller, notFound } from "../access.ts";
import { denialOf, effects } from "../authority.ts";
import { fingerprint } from "../ids.ts";
import { type OfferedResume, type Owed, type TaskRecord, taskStatusOf } from "./state.ts";

/** The first offer, and three more for runs that were lost. */
const MOST_OFFERS = 4;

/** Resumes are numbered, so the task knows one that was claimed without keeping it. */
const idPrefix = (task: TaskRecord): string => `res_${fingerprint(`${task.createdAt}:${task.id}`, 16)}_`;

export interface Offers {
  task: TaskRecord;
  /** The resumes to announce. */
  due: OfferedResume[];
}

/** Once nothing blocks the task, each agent that is owed an answer gets one resume. */
export function offerResumes(task: TaskRecord): Offers {
  const ready = task.owed.filter(({ stalled }) => !stalled);
  const waiting = ready.length > 0 || task.resumes.some(({ turnedAway }) => turnedAway);
  if (taskStatusOf(task) !== "open" || !waiting) return { task, due: [] };
  const byAgent = new Map(task.resumes.map((resume) => [resume.agent.id, resume]));
  let { resumesMade } = task;
  for (const owed of ready) {
    const { agent } = owed;
    const resume = byAgent.get(agent.id) ?? {
      id: idPrefix(task) + ++resumesMade,
      agent,
      owed: [],
      turnedAway: true,
    };
    byAgent.set(agent.id, { ...resume, owed: [...resume.owed, { ...owed, offers: owed.offers + 1 }] });
  }
  const all = [...byAgent.values()];
  const resumes = all.map((resume) => ({ ...resume, turnedAway: false }));
  return {
    task: { ...task, resumes, resumesMade, owed: task.owed.filter(({ stalled }) => stalled) },
    due: all.filter(({ turnedAway }) => turnedAway),
  };
}

export function requireClaimable(task: TaskRecord, resumeId: string, agentId: string): void {
  const offered = task.resumes.find(({ id }) => id === resumeId);
  if (offered?.agent.id === agentId) return;
  const prefix = idPrefix(task);
  const number = resumeId.startsWith(prefix) ? Number(resumeId.slice(prefix.length)) : Number.NaN;
  if (offered || !(number >= 1 && number <= task.resumesMade)) throw notFound("resume on this task");
  throw new Problem("already_resumed", "Another run has claimed this resume. Do not start one.");
}

/** An agent's start takes its resume. The brief holds every answer, so nothing of its stays stalled. */
export function claimResume(
  task: TaskRecord,
  agentId: string,
): { task: TaskRecord; claimed: OfferedResume | null } {
  const claimed = task.resumes.find(({ agent }) => agent.id === agentId) ?? null;
  const owed = task.owed.filter(({ agent }) => agent.id !== agentId);
  if (!claimed && owed.length === task.owed.length) return { task, claimed };
  return { task: { ...task, owed, resumes: task.resumes.filter((resume) => resume !== claimed) }, claimed };
}

/** The runner that the gate refused will not come back by itself. */
export function turnAway(task: TaskRecord, agentId: string): TaskRecord {
  if (!task.resumes.some(({ agent, turnedAway }) => agent.id === agentId && !turnedAway)) return task;
  const resumes = task.resumes.map((resume) =>
    resume.agent.id === agentId ? { ...resume, turnedAway: true } : resume,
  );
  return { ...task, resumes };
}

/** What a claimant left without receipts. `abandoned` is a start that passed the gate and then never happened. */
export function takeBack(task: TaskRecord, unconsumed: Owed[], ending: EndReason | "abandoned"): TaskRecord {
  const unfinished = ending !== "completed" && ending !== "inconclusive";
  if (!unfinished || unconsumed.length === 0) return task;
  // A request for a run carries no answer, so it is not offered again once that run has been cancelled.
  const left = unconsumed.filter(({ askId }) => askId !== null || ending !== "cancelled");
  const returned = left.map((owed) =>
    ending === "abandoned"
      ? { ...owed, offers: owed.offers - 1 }
      : { ...owed, stalled: ending !== "lost" || owed.offers >= MOST_OFFERS },
  );
  return { ...task, owed: [...task.owed, ...returned] };
}

/** A person asks for a run. While the agent has one that is unclaimed, this joins it. */
export function requestRun(task: TaskRecord, agent: Named): TaskRecord {
  if (task.resumes.some((resume) => resume.agent.id === agent.id)) return task;
  const request = { askId: null, agent, stage: null, branch: null, offers: 0, stalled: false };
  const agentIds = [...new Set([...task.agentIds, agent.id])];
  return { ...task, agentIds, owed: [...task.owed, request] };
}

/** A person asks once more for the runs that nobody took up. */
export function runAgain(task: TaskRecord, caller: Caller): TaskRecord {
  const waiting = [...task.resumes, ...task.owed].map(({ agent }) => agent.id);
  const mine = new Set(waiting.filter((agentId) => !denialOf(caller, { agentId }, effects.control)));
  if (waiting.length === 0)
    throw new Problem("already_resumed", "No answer on this task is waiting for a run.");
  if (mine.size === 0)
    throw new Problem("forbidden", "Only someone who may answer this agent can run it again.");
  const owed = task.owed.map((entry) => (mine.has(entry.agent.id) ? { ...entry, stalled: false } : entry));
  return [...mine].reduce(turnAway, { ...task, owed });
}
