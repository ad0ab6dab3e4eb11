import type { AuditEvent } from "../contract/audit.ts";
import { courierOf } from "../delivery/courier/stub.ts";
import { resumesTopic } from "../delivery/inbox.ts";
import type { Env } from "../env.ts";
import type { Batch } from "../outbox/messages.ts";
import { publish } from "../outbox/publish.ts";
import { findAgent } from "../records/agents.ts";
import { eventId } from "../records/audit.ts";
import { recordsOf } from "../records/database.ts";
import type { Notice } from "../rules/notice.ts";
import { renderBrief } from "../rules/task/brief.ts";
import type { AgentReader } from "../rules/task/comments.ts";
import type { StoredTaskEvent } from "../rules/task/events.ts";
import { type TaskRecord, viewResume } from "../rules/task/state.ts";
import { iso } from "../rules/time.ts";
import { sessionOf } from "../stubs.ts";
import { RESUME_WEIGHT, type TaskDestination, type TaskMessage } from "./change.ts";
import type { TaskStore } from "./store.ts";

export function briefOf(store: TaskStore, task: TaskRecord, reader: AgentReader | null): string {
  return renderBrief(task, store.asks("newest"), store.messagesAndComments(), reader);
}

function auditEventOf(event: StoredTaskEvent, { id }: TaskRecord): AuditEvent | null {
  // Its session has logged it.
  if (event.type === "message" || event.type === "ask.redacted") return null;
  const { type, by, via } = event;
  const shared = {
    id: eventId(id, event),
    type,
    at: iso(event.at),
    by,
    via,
    subject: id,
    task: id,
    agentId: null,
  };
  if (event.type === "task.comment") {
    const { commentId, text, mentions, reach } = event;
    return { ...shared, data: { id: commentId, text, mentions, ...(reach && { reach: { ...reach } }) } };
  }
  if (event.type === "task.comment_redacted") return { ...shared, data: { id: event.commentId } };
  if (event.type === "task.resume" || event.type === "task.run_requested")
    return { ...shared, agentId: event.resume.agent.id, data: { resume: event.resume } };
  return { ...shared, data: event.facts };
}

function noticeOf(event: StoredTaskEvent, task: TaskRecord): Notice | null {
  const stamp = { id: eventId(task.id, event), at: event.at };
  switch (event.type) {
    case "task.resume": {
      const offered = task.resumes.find(({ id }) => id === event.resume.id);
      const resume = { ...(offered ? viewResume(offered) : event.resume), task: task.id };
      return { ...stamp, type: event.type, resume, brief: "" };
    }
    case "ask.redacted":
      return { ...stamp, type: "ask.erased", askId: event.askId, task: task.id };
    case "task.comment_redacted":
      return { ...stamp, type: "ask.erased", askId: event.commentId, task: task.id };
    case "task.blocked":
    case "task.unblocked":
    case "task.completed":
    case "task.cancelled":
      return { ...stamp, type: event.type, task };
    default:
      return null;
  }
}

async function toRecords(env: Env, task: TaskRecord, events: StoredTaskEvent[]): Promise<TaskMessage[]> {
  const taskWeight = JSON.stringify(task).length;
  const announcements = events.flatMap((event) => {
    const notice = noticeOf(event, task);
    return notice ? { notice, seq: event.seq, weight: "resume" in notice ? RESUME_WEIGHT : taskWeight } : [];
  });
  const changes = {
    task,
    events: events.flatMap((event) => auditEventOf(event, task) ?? []),
    redactedComments: events.flatMap((event) =>
      event.type === "task.comment_redacted" ? eventId(task.id, event.comment) : [],
    ),
  };
  const topics = task.resumes.map(({ agent }) => resumesTopic(agent.id));
  return (await publish(env, changes, announcements, topics)).messages;
}

/** A resume carries the brief that its agent may be told. */
async function withBrief(env: Env, store: TaskStore, task: TaskRecord, notice: Notice): Promise<Notice> {
  if (notice.type !== "task.resume") return notice;
  const { id } = notice.resume.agent;
  const review = (await findAgent(recordsOf(env), id))?.review;
  return {
    ...notice,
    brief: briefOf(store, task, { id, underReview: review === "answers" || review === "both" }),
  };
}

/** Delivers one batch of a task's outbox. */
export async function deliver(
  env: Env,
  store: TaskStore,
  batch: Batch<TaskDestination>,
): Promise<TaskMessage[]> {
  const { task } = store;
  if (!task) return [];
  if (batch.to === "session") {
    await sessionOf(env, batch.id).receive(batch.bodies);
    return [];
  }
  const events = store.events(batch.bodies.flatMap((body) => body.events));
  switch (batch.to) {
    case "records":
      return toRecords(env, task, events);
    case "courier": {
      const notices = events.flatMap((event) => noticeOf(event, task) ?? []);
      const whole = await Promise.all(notices.map((notice) => withBrief(env, store, task, notice)));
      await courierOf(env, batch.id).enqueue(batch.id, whole);
      return [];
    }
  }
}
