import type { Resume, Stage, Task, TaskStatus } from "../../contract/task.ts";
import type { Author, Named } from "../../contract/values.ts";
import { taskUrl } from "../links.ts";
import { iso } from "../time.ts";
import type { AgentReader } from "./comments.ts";

/** An answer that its run never got, and that a later run is owed. */
export interface Owed {
  /** Null for a run that a person asked for. */
  askId: string | null;
  agent: Named;
  stage: string | null;
  branch: string | null;
  /** How many resumes have carried it. */
  offers: number;
  /** No resume will carry it again unless a person asks. */
  stalled: boolean;
}

export interface OfferedResume {
  id: string;
  agent: Named;
  owed: Owed[];
  /** The gate refused this agent since the resume was announced, so it must be announced again. */
  turnedAway: boolean;
}

/** The last failure in one stage of one agent. Its reason and output stay in its session. */
export interface FailedRun {
  agentId: string;
  stage: string | null;
  sessionId: string;
  endedAt: number;
  /** A later run has started. The entry stays, so that a repeated report cannot bring the failure back. */
  followed: boolean;
}

/** A task as its object, the records and the couriers know it. Stored, so change it only by adding. */
export interface TaskRecord {
  id: string;
  version: number;
  title: string | null;
  description: string | null;
  describedBy: Author["type"] | null;
  /** The fields last written by someone other than an admin, which no agent under review is shown. */
  unreviewed?: ("title" | "description")[];
  closed: "completed" | "cancelled" | null;
  blockedBy: string[];
  /** Not yet in any resume. */
  owed: Owed[];
  resumes: OfferedResume[];
  resumesMade: number;
  stages: Stage[];
  failedRuns?: FailedRun[];
  /** Every agent that has worked on it. Their webhooks hear of it. */
  agentIds: string[];
  createdAt: number;
  updatedAt: number;
  lastSeq: number;
}

export function newTask(id: string, now: number): TaskRecord {
  return {
    id,
    version: 0,
    title: null,
    description: null,
    describedBy: null,
    closed: null,
    blockedBy: [],
    owed: [],
    resumes: [],
    resumesMade: 0,
    stages: [],
    agentIds: [],
    createdAt: now,
    updatedAt: now,
    lastSeq: 0,
  };
}

export function taskStatusOf(task: TaskRecord): TaskStatus {
  return task.closed ?? (task.blockedBy.length > 0 ? "blocked" : "open");
}

export function viewResume({ id, agent, owed }: OfferedResume): Resume {
  const from = owed.findLast(({ stage, branch }) => stage !== null || branch !== null);
  return {
    id,
    agent,
    stage: from?.stage ?? null,
    branch: from?.branch ?? null,
    asks: owed.flatMap(({ askId }) => askId ?? []),
  };
}

/** A task stored without the list may have been described by anyone. */
export function unreviewedFields({
  unreviewed,
  describedBy,
}: TaskRecord): NonNullable<TaskRecord["unreviewed"]> {
  return unreviewed ?? (describedBy === "member" ? ["description"] : []);
}

/** The task with only the words that this agent may be told. */
export function taskForReader(task: TaskRecord, reader: AgentReader | null): TaskRecord {
  if (!reader?.underReview) return task;
  return { ...task, ...Object.fromEntries(unreviewedFields(task).map((field) => [field, null])) };
}

export function viewTask(task: TaskRecord, origin: string): Task {
  const stuck = task.closed ? [] : task.owed.filter((owed) => owed.stalled);
  const stalled = new Map(stuck.map(({ agent }) => [agent.id, agent]));
  return {
    id: task.id,
    url: taskUrl(origin, task.id),
    version: task.version,
    title: task.title,
    description: task.description,
    status: taskStatusOf(task),
    blockedBy: task.blockedBy,
    resumes: task.resumes.map(viewResume),
    stalled: [...stalled.values()],
    stages: task.stages,
    createdAt: iso(task.createdAt),
    updatedAt: iso(task.updatedAt),
  };
}
