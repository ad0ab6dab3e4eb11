import { commandTo, type OutboxMessage } from "../outbox/messages.ts";
import { type Act, nobody } from "../rules/access.ts";
import { sessionIdOfAsk } from "../rules/ids.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import { type NewTaskEvent, statusEvent } from "../rules/task/events.ts";
import { close, needsNoRun } from "../rules/task/lifecycle.ts";
import { offerResumes } from "../rules/task/resumes.ts";
import { type TaskRecord, viewResume } from "../rules/task/state.ts";
import type { TaskStore } from "./store.ts";

export type TaskDestination = "records" | "courier" | "session";
export type TaskMessage = OutboxMessage<TaskDestination>;

/** A resume is sent with its brief. */
export const RESUME_WEIGHT = 250_000;

/** One call's work on a task, inside its transaction. */
export class TaskChange {
  task: TaskRecord;
  readonly store: TaskStore;
  private readonly now: number;
  private readonly before: TaskRecord;
  private readonly commands: TaskMessage[] = [];
  private readonly seqs: number[] = [];
  private weight = 0;

  constructor(store: TaskStore, task: TaskRecord, now: number) {
    this.store = store;
    this.task = task;
    this.before = task;
    this.now = now;
  }

  /** Moves to the task's next state, and records any change of status as the act of whoever caused it. */
  move(next: TaskRecord, act: Act): void {
    const type = statusEvent(this.task, next);
    this.task = next;
    if (type) this.record({ type, ...act, facts: {} });
  }

  record<Event extends NewTaskEvent>(event: Event, key: string | null = null) {
    const stored = { ...event, seq: this.task.lastSeq + 1, at: this.now };
    this.task = { ...this.task, lastSeq: stored.seq };
    this.store.addEvent(stored, key);
    this.seqs.push(stored.seq);
    return stored;
  }

  tell(sessionId: string, command: SessionCommand): void {
    this.commands.push(commandTo(sessionId, command));
  }

  /** Has the ask's session cancel it, or revoke its approval, because the task is closed. */
  dismiss(askId: string, act: Act): void {
    const reason = this.task.closed === "completed" ? "task_completed" : "task_cancelled";
    this.tell(sessionIdOfAsk(askId), { type: "cancel", askId, reason, act });
  }

  close(status: NonNullable<TaskRecord["closed"]>, act: Act): void {
    const closed = close(this.task, status);
    const owed = closed.owed.filter(({ askId }) => askId === null || !needsNoRun(this.store.ask(askId)));
    this.move({ ...closed, owed }, act);
    const stopping = status === "cancelled";
    const asks = [...this.store.pendingAsks(), ...(stopping ? this.store.unclaimedApprovals() : [])];
    for (const id of new Set(asks.map((ask) => ask.id))) this.dismiss(id, act);
    if (!stopping) return;
    for (const { sessionId } of this.store.runs()) this.tell(sessionId, { type: "stop", act });
  }

  offerResumes(): void {
    const { task, due } = offerResumes(this.task);
    this.task = task;
    for (const resume of due) this.record({ type: "task.resume", resume: viewResume(resume), ...nobody });
    this.weight += due.length * RESUME_WEIGHT;
  }

  /** Offers whatever resumes have fallen due, saves the task, and returns what to send. */
  finish(): TaskMessage[] {
    this.offerResumes();
    if (this.task === this.before && this.before.version > 0) return this.commands;
    this.task = { ...this.task, version: this.task.version + 1, updatedAt: this.now };
    this.store.saveTask(this.task);
    return [{ to: "records", body: { events: this.seqs }, weight: this.weight }, ...this.commands];
  }
}
