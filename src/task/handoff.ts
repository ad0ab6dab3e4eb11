import type { AuditEvent } from "../contract/audit.ts";
import { courierOf } from "../delivery/courier/stub.ts";
import { resumesTopic } from "../delivery/inbox.ts";
import type { Env } from "../env.ts";
import { parseAddress, RECORDS } from "../outbox/destinations.ts";
import type { Letter } from "../outbox/outbox.ts";
import { type ForCourier, publish } from "../outbox/publish.ts";
import { eventId } from "../records/audit.ts";
import type { Notice } from "../rules/notice.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import { renderBrief } from "../rules/task/brief.ts";
import type { StoredTaskEvent } from "../rules/task/events.ts";
import { type TaskRecord, viewResume } from "../rules/task/state.ts";
import { iso } from "../rules/time.ts";
import { sessionOf } from "../session/stub.ts";
import { RESUME_WEIGHT, type TaskMail } from "./change.ts";
import type { TaskStore } from "./store.ts";

export function briefOf(store: TaskStore, task: TaskRecord): string {
  return renderBrief(task, store.asks("newest"), store.said());
}

function auditEventOf(event: StoredTaskEvent, { id }: TaskRecord): AuditEvent | null {
  // Its session has logged it.
  if (event.type === "message") return null;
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
  if (event.type === "task.comment")
    return { ...shared, data: { id: event.commentId, text: event.text, mentions: event.mentions } };
  if (event.type === "task.resume")
    return { ...shared, agentId: event.resume.agent.id, data: { resume: event.resume } };
  return { ...shared, data: event.facts };
}

function noticeOf(event: StoredTaskEvent, task: TaskRecord, brief: () => string): Notice | null {
  const stamp = { id: eventId(task.id, event), at: event.at };
  switch (event.type) {
    case "task.resume": {
      const offered = task.resumes.find(({ id }) => id === event.resume.id);
      const resume = { ...(offered ? viewResume(offered) : event.resume), task: task.id };
      return { ...stamp, type: event.type, resume, brief: brief() };
    }
    case "task.blocked":
    case "task.unblocked":
    case "task.completed":
    case "task.cancelled":
      return { ...stamp, type: event.type, task };
    default:
      return null;
  }
}

async function toRecords(env: Env, task: TaskRecord, events: StoredTaskEvent[]): Promise<Letter<TaskMail>[]> {
  const weight = JSON.stringify(task).length;
  const news = events.flatMap((event) => {
    const notice = noticeOf(event, task, () => "");
    if (!notice) return [];
    const about =
      notice.type === "task.resume" ? { agentIds: [notice.resume.agent.id], weight: RESUME_WEIGHT } : null;
    return { seq: event.seq, type: notice.type, agentIds: task.agentIds, weight, ...about };
  });
  const changes = { task, events: events.flatMap((event) => auditEventOf(event, task) ?? []) };
  return (
    await publish(
      env,
      changes,
      news,
      task.resumes.map(({ agent }) => resumesTopic(agent.id)),
    )
  ).letters;
}

/** Delivers one batch of a task's outbox. */
export async function handOff(
  env: Env,
  store: TaskStore,
  destination: string,
  mail: TaskMail[],
): Promise<Letter<TaskMail>[] | undefined> {
  const { kind, id } = parseAddress(destination);
  const { task } = store;
  if (!task) return;
  if (kind === "session") {
    await sessionOf(env, id).receive(mail as SessionCommand[]);
    return;
  }
  const events = store.events((mail as ForCourier[]).flatMap((message) => message.events));
  if (kind === RECORDS) return toRecords(env, task, events);
  await courierOf(env, id).enqueue(
    id,
    events.flatMap((event) => noticeOf(event, task, () => briefOf(store, task)) ?? []),
  );
}
