import type { Ask } from "../contract/ask.ts";
import type { AuditEvent } from "../contract/audit.ts";
import type { Task, TaskInput } from "../contract/task.ts";
import type { Page } from "../contract/values.ts";
import { recordsOf } from "../records/database.ts";
import { countHiddenApprovals, taskAsks } from "../records/inbox.ts";
import { viewAsk } from "../rules/ask/view.ts";
import { taskOf } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";
import { listAsksById, OPEN_PER_PAGE, type OpenAsks } from "./inbox.ts";
import { type ListenersOf, listenersOf } from "./runs.ts";
import { listActivity, readTask } from "./tasks.ts";

const EVENTS_PER_PAGE = 40;
const BLOCKERS_NAMED = 20;

export interface TaskView {
  task: Task;
  /** A page of its asks, the open ones first. */
  asks: OpenAsks;
  /** How many approvals on it the reader may not see. */
  hiddenApprovals: number;
  blockerIds: string[];
  activity: Page<AuditEvent>;
  /** The blockers, and the asks that the activity is about, as far as the reader may see them. */
  named: Ask[];
  /** For each agent that an answer or a request is waiting for. */
  listeners: ListenersOf;
  /** The statuses to which the reader may move it. */
  moves: NonNullable<TaskInput["status"]>[];
}

export async function viewTaskPage(
  context: Context,
  id: string,
  { from, cursor }: { from: number; cursor?: string },
): Promise<TaskView> {
  const { env, actor } = context;
  const task = await readTask(context, id);
  const awaited = [...task.resumes.map(({ agent }) => agent), ...task.stalled];
  const [listed, hiddenApprovals, activity, listeners, moves] = await Promise.all([
    taskAsks(recordsOf(env), actor, task.id, { from, limit: OPEN_PER_PAGE }),
    countHiddenApprovals(recordsOf(env), actor, task.id),
    listActivity(context, task.id, { cursor, limit: EVENTS_PER_PAGE }),
    listenersOf(context, [...new Set(awaited.map((agent) => agent.id))]),
    taskOf(env, task.id).allowedMoves(callerOf(context)),
  ]);
  const asks = { ...listed, from, items: listed.items.map((ask) => viewAsk(ask, context)) };
  const blockerIds = task.blockedBy.slice(0, BLOCKERS_NAMED);
  const subjects = activity.items.flatMap(({ type, subject }) => (type.startsWith("ask.") ? subject : []));
  const missing = [...blockerIds, ...subjects].filter((askId) => !asks.items.some((ask) => ask.id === askId));
  const named = [...asks.items, ...(await listAsksById(context, missing, "headlines"))];
  return { task, asks, hiddenApprovals, blockerIds, activity, named, listeners, moves };
}
