import { Problem } from "../../contract/errors.ts";
import type { TaskInput } from "../../contract/task.ts";
import { type Caller, isAdmin } from "../access.ts";
import { type AskRecord, carriesAnswer, isBlocker, isInTaskRecord, isPending } from "../ask/state.ts";
import { viewAsk } from "../ask/view.ts";
import { type Audience, mayRead } from "../audience.ts";
import { denialOf, type Effect, effects, requireAllowedOnAll } from "../authority.ts";
import type { SessionRecord } from "../session/state.ts";
import { iso } from "../time.ts";
import { type TaskRecord, unreviewedFields } from "./state.ts";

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
      asks: blockers
        .filter((ask) => isInTaskRecord(ask) || mayRead(ask, caller.actor))
        .map((ask) => viewAsk(ask, caller)),
    },
  );
}

const audiencesOf = (agentIds: string[]): Audience[] => agentIds.map((agentId) => ({ agentId }));

/** The agents whose answers have yet to reach a run. */
const owedAgentIds = ({ owed, resumes }: TaskRecord): string[] =>
  [...owed, ...resumes].map(({ agent }) => agent.id);

export function describe(task: TaskRecord, input: TaskInput, caller: Caller): TaskRecord {
  const { actor } = caller;
  // An admin who saves the same words again vouches for them.
  const vouched = isAdmin(actor) ? unreviewedFields(task) : [];
  const fields = (["title", "description"] as const).filter(
    (field) => input[field] !== undefined && (input[field] !== task[field] || vouched.includes(field)),
  );
  if (fields.length === 0) return task;
  const { title = task.title, description = task.description } = input;
  const redescribed = fields.includes("description");
  // The description opens every brief, so changing it instructs each agent that works on the task.
  if (redescribed && actor.type === "member")
    requireAllowedOnAll(caller, audiencesOf(task.agentIds), effects.message);
  const others = unreviewedFields(task).filter((field) => !fields.includes(field));
  const trusted = isAdmin(actor) || caller.reviewedAgentIds.includes(actor.id);
  return {
    ...task,
    title,
    description,
    describedBy: redescribed ? actor.type : task.describedBy,
    unreviewed: trusted ? others : [...others, ...fields],
  };
}

/** What is under way on a task, and would be closed or stopped with it. */
export interface OpenWork {
  asks: Audience[];
  /** Running sessions, and approvals that no run has claimed. */
  runs: Audience[];
}

/** What a member's move to another status does, and to whom. */
function effectsOfMove(task: TaskRecord, to: TaskRecord["closed"], work: OpenWork): [Audience[], Effect][] {
  const owed = audiencesOf(owedAgentIds(task));
  return [
    [work.asks, effects.cancel],
    [to === "cancelled" ? [...owed, ...work.runs] : owed, effects.control],
  ];
}

export function mayMove(task: TaskRecord, to: TaskRecord["closed"], work: OpenWork, member: Caller): boolean {
  return effectsOfMove(task, to, work).every(([audiences, effect]) =>
    audiences.every((audience) => !denialOf(member, audience, effect)),
  );
}

/** Whether the caller may move the task to another status. An agent's open blockers are checked apart. */
export function requireMayMove(
  task: TaskRecord,
  to: TaskRecord["closed"],
  work: OpenWork,
  caller: Caller,
): void {
  const { actor } = caller;
  const owed = audiencesOf(owedAgentIds(task));
  if (actor.type === "member") {
    for (const [audiences, effect] of effectsOfMove(task, to, work))
      requireAllowedOnAll(caller, audiences, effect);
    return;
  }
  if (to !== "completed") {
    throw new Problem("forbidden", `An agent cannot ${to ? "cancel" : "reopen"} a task. Ask a person to.`);
  }
  requireNotClosed(task);
  if (task.blockedBy.length === 0 && [...work.asks, ...owed].some(({ agentId }) => agentId !== actor.id)) {
    throw new Problem(
      "task_blocked",
      `Another agent has a pending ask on the task "${task.id}", or an answer that it has yet to take up. ` +
        "Complete the task after that, or have a person do it.",
      { asks: [] },
    );
  }
}

/** Undelivered answers are kept, and fall due again if the task is reopened. */
export function close(task: TaskRecord, closed: NonNullable<TaskRecord["closed"]>): TaskRecord {
  const owed = [...task.resumes.flatMap((resume) => resume.owed), ...task.owed];
  return { ...task, closed, blockedBy: [], owed, resumes: [] };
}

export function reopen(task: TaskRecord): TaskRecord {
  const answers = task.owed.filter(({ askId }) => askId !== null);
  return { ...task, closed: null, owed: answers.map((owed) => ({ ...owed, stalled: false, offers: 0 })) };
}

/** A member who calls off an assist calls off the work that it stopped. */
export function cancelsTask(before: AskRecord | undefined, after: AskRecord): boolean {
  const calledOff =
    after.content.kind === "assist" && after.settlement?.reason === "by_member" && !after.redacted;
  return calledOff && (before === undefined || isPending(before));
}

const isOwed = (ask: AskRecord): boolean =>
  isBlocker(ask) && carriesAnswer(ask) && ask.delivery === "interrupted";

/** Its outcome has a receipt, or its approval was taken back. */
export const needsNoRun = (ask: AskRecord | undefined): boolean =>
  ask?.delivery === "consumed" || ask?.revokedAt !== undefined;

/** Takes in a newer state of one of the task's asks. */
export function registerAsk(
  task: TaskRecord,
  before: AskRecord | undefined,
  after: AskRecord,
  session: SessionRecord,
): TaskRecord {
  const blocks = task.closed === null && isBlocker(after) && isPending(after);
  let { blockedBy, owed } = task;
  if (blocks !== blockedBy.includes(after.id)) {
    blockedBy = blocks ? [...blockedBy, after.id] : blockedBy.filter((id) => id !== after.id);
  }
  if (isOwed(after) && !(before && isOwed(before))) {
    const { stage, branch } = session;
    owed = [...owed, { askId: after.id, agent: after.agent, stage, branch, offers: 0, stalled: false }];
  } else if (needsNoRun(after) && owed.some(({ askId }) => askId === after.id)) {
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
