import { z } from "zod";
import { identifyMember } from "../auth/identity.ts";
import type { AuditEvent } from "../contract/audit.ts";
import { invalid, Problem, parse } from "../contract/errors.ts";
import type {
  Comment,
  DueResume,
  RunFailure,
  RunInput,
  Task,
  TaskInput,
  TaskQuery,
} from "../contract/task.ts";
import { type Page, type PageQuery, TaskId } from "../contract/values.ts";
import { parkOnInbox, resumesTopic } from "../delivery/inbox.ts";
import { findAgent } from "../records/agents.ts";
import { listEvents } from "../records/audit.ts";
import { recordsOf } from "../records/database.ts";
import { mapPage } from "../records/paging.ts";
import { sessionIdsOnTask } from "../records/sessions.ts";
import { dueResumes, pageOfTasks, tasksByActivity } from "../records/tasks.ts";
import {
  notFound,
  requireAdmin,
  requireAgent,
  requireMember,
  requireScope,
  requireWholeWorkspace,
} from "../rules/access.ts";
import { inActivity } from "../rules/audit.ts";
import { effectOfStarting, requireAllowedOnAll } from "../rules/authority.ts";
import { refuseCredentials } from "../rules/credentials/check.ts";
import { maskCredentials } from "../rules/credentials/mask.ts";
import type { Replayable } from "../rules/idempotency.ts";
import { fingerprint, newId } from "../rules/ids.ts";
import { agentReaderOf, Reach, reaches, reachOf } from "../rules/task/comments.ts";
import { taskForReader, viewTask } from "../rules/task/state.ts";
import { sessionOf, taskOf } from "../stubs.ts";
import { attemptOf } from "./attempts.ts";
import { type Context, callerOf } from "./context.ts";
import { longPoll } from "./waiting.ts";

const TaskPath = z.object({ id: TaskId });

function taskFor(context: Context, id: string) {
  requireWholeWorkspace(context.actor);
  return taskOf(context.env, parse(TaskPath, { id }).id);
}

export async function readTask(context: Context, id: string): Promise<Task> {
  const { task, failedSessionIds } = await taskFor(context, id).readWithFailures(callerOf(context));
  const failures = (
    await Promise.all(failedSessionIds.map((session) => readFailure(context, session)))
  ).flat();
  return failures.length > 0 ? { ...task, failures } : task;
}

/** Read from its session, so it shows only to those who may see that, and only while that is kept. */
async function readFailure(context: Context, sessionId: string): Promise<RunFailure[]> {
  try {
    const { agent, stage, endedAt, failure, output } = await sessionOf(context.env, sessionId).describe(
      callerOf(context),
    );
    return endedAt && failure ? [{ sessionId, agent, stage, at: endedAt, reason: failure, output }] : [];
  } catch (error) {
    if (error instanceof Problem && error.code === "not_found") return [];
    throw error;
  }
}

export function readBrief(context: Context, id: string): Promise<string> {
  return taskFor(context, id).brief(callerOf(context));
}

export function readDecisions(context: Context, id: string): Promise<string> {
  return taskFor(context, id).decisions(callerOf(context));
}

export async function listTasks(context: Context, query: TaskQuery): Promise<Page<Task>> {
  requireWholeWorkspace(context.actor);
  const page = await pageOfTasks(recordsOf(context.env), query);
  return mapPage(page, (task) => viewTask(taskForReader(task, agentReaderOf(context)), context.origin));
}

/** For people: blocked tasks first, then by their latest change. A task can move between pages. */
export async function listTasksByActivity(context: Context, query: TaskQuery): Promise<Page<Task>> {
  requireWholeWorkspace(requireMember(context.actor, "read"));
  return mapPage(await tasksByActivity(recordsOf(context.env), query), (task) =>
    viewTask(task, context.origin),
  );
}

/** The task's part of the audit log, newest first: comments, and each ask raised and resolved. */
export async function listActivity(
  context: Context,
  id: string,
  query: PageQuery,
): Promise<Page<AuditEvent>> {
  requireWholeWorkspace(context.actor);
  const { items, next } = await listEvents(recordsOf(context.env), {
    ...query,
    task: id,
    withoutRuledCalls: true,
  });
  const shown = items.flatMap((event) => {
    if (event.type !== "task.comment") return inActivity(event);
    const { reach, ...data } = event.data;
    const own = event.by?.id === context.actor.id;
    return own || reaches(Reach.optional().parse(reach), agentReaderOf(context)) ? { ...event, data } : [];
  });
  return { items: shown, next };
}

export async function updateTask(context: Context, id: string, input: TaskInput): Promise<Task> {
  requireScope(context.actor, "answer");
  const task = taskFor(context, id);
  if (context.actor.type === "member")
    await refuseCredentials({ title: input.title, description: input.description });
  return task.update(id, input, callerOf(context));
}

export async function commentOnTask(
  context: Context,
  id: string,
  text: string,
  key?: string,
): Promise<Replayable<Comment>> {
  requireScope(context.actor, "answer");
  const task = taskFor(context, id);
  // A comment goes into the brief. A person can rewrite theirs; an agent's is masked.
  if (context.actor.type === "member") await refuseCredentials({ text });
  const commentId = key ? `cmt_${fingerprint(`${context.actor.id}\n${id}\n${key}`, 16)}` : newId("cmt");
  // An agent reaches no further than its operator, or a member could speak through an agent of their own.
  const speaker = context.agent
    ? await identifyMember(context.env, context.agent.operatorId, "answer")
    : context;
  const reach = reachOf(context.actor, speaker && { ...context, ...speaker });
  const comment = { id: commentId, text: context.agent ? maskCredentials(text) : text, reach };
  return task.comment(id, comment, callerOf(context));
}

/** Erases a comment's text from the task, the audit log, and the sessions that it mentioned. */
export async function redactComment(context: Context, id: string, commentId: string): Promise<Comment> {
  requireAdmin(context.actor, "admin");
  const task = taskFor(context, id);
  return task.redactComment(commentId, await sessionIdsOnTask(recordsOf(context.env), id), callerOf(context));
}

/** Asks for a run of an agent, which its worker or webhook takes as it does any resume. */
export async function requestRun(
  context: Context,
  id: string,
  input: RunInput,
  key?: string,
): Promise<Replayable<DueResume>> {
  requireMember(context.actor, "approve");
  const task = taskFor(context, id);
  const text = input.text ?? undefined;
  requireAllowedOnAll(context, [{ agentId: input.agentId }], effectOfStarting(text !== undefined));
  const agent = await findAgent(recordsOf(context.env), input.agentId);
  if (!agent) throw notFound("agent");
  if (agent.revokedAt)
    throw invalid("agentId", `${agent.name} has been revoked, and cannot run. Choose another agent.`);
  await refuseCredentials({ text });
  const request = { agent: { id: agent.id, name: agent.name }, text, attempt: attemptOf(key, input) };
  const { value, replayed } = await task.requestRun(id, request, callerOf(context));
  return { value, replayed: replayed && key !== undefined };
}

/** Announces again the resumes that no run took up. */
export function runAgain(context: Context, id: string): Promise<Task> {
  requireMember(context.actor, "answer");
  return taskFor(context, id).runAgain(callerOf(context));
}

/** The calling agent's resumes, as soon as it has one or after `wait` seconds. */
export async function listResumes(context: Context, wait: number): Promise<Page<DueResume>> {
  const { id } = requireAgent(context.actor);
  const read = () => dueResumes(recordsOf(context.env), [id]);
  const items = await longPoll<DueResume[]>(context, wait, {
    // The socket is opened before the look, so that no resume can fall between the two.
    async park() {
      const parked = await parkOnInbox(context.env, resumesTopic(id));
      if ((await read()).length === 0) return parked;
      parked?.close();
      return null;
    },
    read,
    done: (found) => found.length > 0,
  });
  return { items, next: null };
}
