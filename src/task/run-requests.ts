import { Problem } from "../contract/errors.ts";
import type { DueResume } from "../contract/task.ts";
import type { Named } from "../contract/values.ts";
import { actOf, type Caller, isAdmin } from "../rules/access.ts";
import { type Attempt, type Replayable, requireSameBody } from "../rules/idempotency.ts";
import { requestRun } from "../rules/task/resumes.ts";
import { viewResume } from "../rules/task/state.ts";
import type { TaskChange } from "./change.ts";

export interface RunRequest {
  agent: Named;
  text: string | undefined;
  attempt: Attempt;
}

const keyOf = ({ attempt }: RunRequest, { actor }: Caller): string => `run:${actor.id}:${attempt.key}`;

export function findRunRequest(
  change: TaskChange,
  request: RunRequest,
  caller: Caller,
): Replayable<DueResume> | null {
  const first = change.store.eventByKey(keyOf(request, caller));
  if (first?.type !== "task.run_requested") return null;
  requireSameBody(first.body, request.attempt);
  return { value: { ...first.resume, task: change.task.id }, replayed: true };
}

/** Makes a resume due with no answer in it. The member's words go into the brief as a message. */
export function addRunRequest(
  change: TaskChange,
  request: RunRequest,
  caller: Caller,
): Replayable<DueResume> {
  const { agent, text, attempt } = request;
  const [key, act] = [keyOf(request, caller), actOf(caller)];
  if (text !== undefined) {
    const message = { text, ...act, steer: false, cancelled: [] };
    change.record(
      { type: "message", message, agentId: agent.id, byAdmin: isAdmin(caller.actor), ...act },
      `${key}:text`,
    );
  }
  change.task = requestRun(change.task, agent);
  change.offerResumes();
  const offered = change.task.resumes.find((resume) => resume.agent.id === agent.id);
  if (!offered) throw new Problem("task_blocked", "No run can start on this task now.");
  const resume = viewResume(offered);
  change.record({ type: "task.run_requested", ...act, resume, body: attempt.body }, key);
  return { value: { ...resume, task: change.task.id }, replayed: false };
}
