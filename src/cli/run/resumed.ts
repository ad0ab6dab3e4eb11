import type { Ask, Resume, Task } from "../../client/index.ts";
import { fromEnvironment } from "../../client/options.ts";

/** What a worker tells the runs of the chain that it starts, as JSON in HOLDPOINT_RESUMED. */
export interface Resumed {
  task: string;
  agentId: string;
  /** The worker's own session, which holds the claim, and when it started. */
  sessionId: string;
  at: string;
  branch: string | null;
  asks: string[];
  completed: string[];
  /** The variables that hold provided secrets. */
  secrets: string[];
}

export function resumedByWorker(task: string): Resumed | null {
  const resumed: Resumed | null = JSON.parse(fromEnvironment("HOLDPOINT_RESUMED") ?? "null");
  return resumed?.task === task ? resumed : null;
}

/** The stages that a resumed chain need not run again. The one that asked counts only once it has had the answers. */
export function completedStages(task: Task, resume: Resume, answers: Ask[]): string[] {
  const hadAnswers = (startedAt: string) => answers.every(({ outcome }) => (outcome?.at ?? "") < startedAt);
  return task.stages
    .filter(({ agentId, endReason }) => agentId === resume.agent.id && endReason === "completed")
    .filter(({ name, startedAt }) => name !== resume.stage || hadAnswers(startedAt))
    .map(({ name }) => name);
}

/** Once one stage has run, every later one runs too, since what it builds on may have changed. */
export function chainHasRun(task: Task, { agentId, sessionId, at }: Resumed): boolean {
  return task.stages.some(
    (stage) => stage.agentId === agentId && stage.sessionId !== sessionId && stage.startedAt > at,
  );
}
