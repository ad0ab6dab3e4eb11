import { RECORDS } from "../outbox/destinations.ts";
import type { Letter } from "../outbox/outbox.ts";
import type { ForCourier } from "../outbox/publish.ts";
import { type Act, nobody } from "../rules/access.ts";
import { sessionIdOfAsk } from "../rules/ids.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import { type StoredTaskEvent, statusEvent, type TaskHappening } from "../rules/task/events.ts";
import { close } from "../rules/task/lifecycle.ts";
import { offerResumes } from "../rules/task/resumes.ts";
import { type TaskRecord, viewResume } from "../rules/task/state.ts";
import { commandTo } from "../session/letters.ts";
import type { TaskStore } from "./store.ts";

export type TaskMail = ForCourier | SessionCommand;

/** A resume is sent with its brief. */
export const RESUME_WEIGHT = 250_000;

/** One call's work on a task, inside its transaction. */
export class TaskChange {
  task: TaskRecord;
  readonly store: TaskStore;
  private readonly now: number;
  private readonly before: TaskRecord;
  private readonly letters: Letter<TaskMail>[] = [];
  private readonly seqs: number[] = [];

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

  record(happening: TaskHappening, key: string | null = null): StoredTaskEvent {
    const event = { ...happening, seq: this.task.lastSeq + 1, at: this.now };
    this.task = { ...this.task, lastSeq: event.seq };
    this.store.addEvent(event, key);
    this.seqs.push(event.seq);
    return event;
  }

  tell(sessionId: string, command: SessionCommand): void {
    this.letters.push(commandTo(sessionId, command));
  }

  /** Has the ask's session cancel it, because the task is closed. */
  dismiss(askId: string, act: Act): void {
    const reason = this.task.closed === "completed" ? "task_completed" : "task_cancelled";
    this.tell(sessionIdOfAsk(askId), { type: "cancel", askId, reason, act });
  }

  close(status: NonNullable<TaskRecord["closed"]>, act: Act): void {
    this.move(close(this.task, status), act);
    for (const { id } of this.store.pendingAsks()) this.dismiss(id, act);
  }

  /** Offers whatever resumes have fallen due, saves the task, and returns what to send. */
  finish(): Letter<TaskMail>[] {
    const { task, due } = offerResumes(this.task);
    this.task = task;
    for (const resume of due) this.record({ type: "task.resume", resume: viewResume(resume), ...nobody });
    if (this.task === this.before && this.before.version > 0) return this.letters;
    this.task = { ...this.task, version: this.task.version + 1, updatedAt: this.now };
    this.store.saveTask(this.task);
    const report = { message: { events: this.seqs }, weight: due.length * RESUME_WEIGHT };
    return [{ ...report, destination: RECORDS }, ...this.letters];
  }
}
