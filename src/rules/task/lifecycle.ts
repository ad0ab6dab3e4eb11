import { Problem } from "../../contract/errors.ts";
import type { TaskInput } from "../../contract/task.ts";
import { type Actor, type Caller, isEntitled } from "../access.ts";
import { type AskRecord, carriesWord, isBlocker, isPending } from "../ask/state.ts";
import { viewAsk } from "../ask/view.ts";
import type { SessionRecord } from "../session/state.ts";
import { iso } from "../time.ts";
import type { TaskRecord } from "./state.ts";

const STAGES_KEPT = 100;

export function requireNotClosed(task: TaskRecord): void {
  if (task.closed === null) return;
  throw new Problem(
    "task_closed",
    `The task "${task.id}" is ${task.closed}. Use another task, or have a person reopen it.`,
  );
}

export function taskBlocked(task: TaskRecord, blockers: AskRecord[], caller: Caller): Problem {
  const named = task.blockedBy.slice(0, 5).join(", ");
  const more = task.blockedBy.length > 5 ? ` and ${task.blockedBy.length - 5} more` : "";
  return new Problem(
    "task_blocked",
    `The task "${task.id}" is waiting on a person. Try again after an answer to: ${named}${more}.`,
    {
      asks: blockers.map((ask) => viewAsk(ask, caller)),
    },
  );
}

export function describe(task: TaskRecord, { title, description }: TaskInput, actor: Actor): TaskRecord {
  const retitled = title === undefined || title === task.title ? task : { ...task, title };
  if (description === undefined || description === task.description) return retitled;
  return { ...retitled, description, describedBy: actor.type };
}

/** Whether the caller may move the task to another status. An agent's open blockers are checked apart. */
export function requireMayMove(
  task: TaskRecord,
  to: TaskRecord["closed"],
  pendingAgentIds: string[],
  actor: Actor,
): void {
  if (actor.type === "member") {
    if (pendingAgentIds.every((agentId) => isEntitled(actor, agentId))) return;
    throw new Problem(
      "forbidden",
      "This task has pending asks that you may not answer. Ask an admin to change it.",
    );
  }
  if (to !== "completed") {
    throw new Problem("forbidden", `An agent cannot ${to ? "cancel" : "reopen"} a task. Ask a person to.`);
  }
  requireNotClosed(task);
}

export function close(task: TaskRecord, closed: NonNullable<TaskRecord["closed"]>): TaskRecord {
  return { ...task, closed, blockedBy: [], owed: [], resumes: [] };
}

/** A member who calls off an assist calls off the work that it stopped. */
export function cancelsTask(before: AskRecord | undefined, after: AskRecord): boolean {
  const calledOff =
    after.content.kind === "assist" && after.settlement?.reason === "by_member" && !after.redacted;
  return calledOff && (before === undefined || isPending(before));
}

const isOwed = (ask: AskRecord): boolean =>
  isBlocker(ask) && carriesWord(ask) && ask.delivery === "interrupted";

/** Takes in a newer state of one of an open task's asks. */
export function registerAsk(
  task: TaskRecord,
  before: AskRecord | undefined,
  after: AskRecord,
  session: SessionRecord,
): TaskRecord {
  const blocks = isBlocker(after) && isPending(after);
  let { blockedBy, owed } = task;
  if (blocks !== blockedBy.includes(after.id)) {
    blockedBy = blocks ? [...blockedBy, after.id] : blockedBy.filter((id) => id !== after.id);
  }
  if (isOwed(after) && !(before && isOwed(before))) {
    const { stage, branch } = session;
    owed = [...owed, { askId: after.id, agent: after.agent, stage, branch, offers: 0, stalled: false }];
  } else if (after.delivery === "consumed" && owed.some(({ askId }) => askId === after.id)) {
    owed = owed.filter(({ askId }) => askId !== after.id);
  }
  return blockedBy === task.blockedBy && owed === task.owed ? task : { ...task, blockedBy, owed };
}

export function registerSession(task: TaskRecord, session: SessionRecord): TaskRecord {
  const agentId = session.agent.id;
  const known = task.agentIds.includes(agentId) ? task : { ...task, agentIds: [...task.agentIds, agentId] };
  if (session.stage === null || session.startedAt === null) return known;
  const stage = {
    agentId,
    name: session.stage,
    sessionId: session.id,
    startedAt: iso(session.startedAt),
    endReason: session.ending?.reason ?? null,
  };
  const last = task.stages.find((other) => other.agentId === agentId && other.name === stage.name);
  const unchanged = last?.sessionId === stage.sessionId && last.endReason === stage.endReason;
  if (last && (unchanged || last.startedAt > stage.startedAt)) return known;
  const stages = [...task.stages.filter((other) => other !== last), stage];
  return {
    ...known,
    stages: stages.sort((a, b) => a.startedAt.localeCompare(b.startedAt)).slice(-STAGES_KEPT),
  };
}
