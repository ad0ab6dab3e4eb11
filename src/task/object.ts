import { Problem } from "../contract/errors.ts";
import type { Comment, DueResume, Resume, Task, TaskInput } from "../contract/task.ts";
import type { Named } from "../contract/values.ts";
import type { Env } from "../env.ts";
import { Outbox } from "../outbox/outbox.ts";
import { TableQueue } from "../outbox/queue.ts";
import { actOf, type Caller, notFound } from "../rules/access.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import type { Replayable } from "../rules/idempotency.ts";
import { renderDecisions } from "../rules/task/brief.ts";
import { agentReaderOf } from "../rules/task/comments.ts";
import { failedSessionIds } from "../rules/task/failures.ts";
import {
  describe,
  mayMove,
  type OpenWork,
  reopen,
  requireMayMove,
  requireNotClosed,
  taskBlocked,
} from "../rules/task/lifecycle.ts";
import { claimResume, requireClaimable, runAgain, turnAway } from "../rules/task/resumes.ts";
import { newTask, type TaskRecord, taskForReader, viewResume, viewTask } from "../rules/task/state.ts";
import { ObjectDatabase } from "../storage/database.ts";
import { RemoteObject } from "../storage/remote.ts";
import { TaskChange, type TaskDestination } from "./change.ts";
import { addComment, type NewComment, redactComment } from "./comments.ts";
import { briefOf, deliver } from "./deliver.ts";
import { migrations } from "./migrations/index.ts";
import { type SessionReport, settleClaim, takeReport } from "./reports.ts";
import { addRunRequest, findRunRequest, type RunRequest } from "./run-requests.ts";
import { TaskStore } from "./store.ts";

const REFUSAL_BUDGET = 4_000_000;

export interface Arrival {
  sessionId: string;
  ticket: string;
  agent: Named;
  resumeId: string | null;
}

/** One task. It decides what spans sessions: its status, the gate, the brief and its resumes. */
export class TaskObject extends RemoteObject {
  private readonly store: TaskStore;
  private readonly outbox: Outbox<TaskDestination>;

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    const database = new ObjectDatabase(state.storage, migrations);
    this.store = new TaskStore(database);
    this.outbox = new Outbox(state, env, new TableQueue(database), {
      label: () => `task ${this.store.task?.id}`,
      deliver: (batch) => deliver(env, this.store, batch),
    });
  }

  override alarm(): Promise<void> {
    return this.outbox.onAlarm();
  }

  read(caller: Caller): Task {
    return viewTask(taskForReader(this.known, agentReaderOf(caller)), caller.origin);
  }

  readWithFailures(caller: Caller): { task: Task; failedSessionIds: string[] } {
    return { task: this.read(caller), failedSessionIds: failedSessionIds(this.known) };
  }

  brief(caller: Caller): string {
    return briefOf(this.store, this.known, agentReaderOf(caller));
  }

  decisions(caller: Caller): string {
    return renderDecisions(this.known, this.store.asks("oldest"), agentReaderOf(caller));
  }

  requireOpen(): void {
    if (this.store.task) requireNotClosed(this.store.task);
  }

  /** It does not wait for its own outbox: the reporting session may be waiting for it. */
  report(id: string, report: SessionReport): void {
    this.changeTask(id, (change) => takeReport(change, report));
    void this.tellSessions();
  }

  /** The gate. A start that passes takes its agent's resume, if there is one. */
  admit(
    id: string,
    { sessionId, ticket, agent, resumeId }: Arrival,
    caller: Caller,
  ): { resume: Resume | null; brief: string } {
    const task = this.store.task ?? newTask(id, Date.now());
    // A start that is sent again, because its reply was lost, keeps what it claimed the first time.
    const held = this.store.task ? this.store.claim(sessionId)?.resume : undefined;
    requireNotClosed(task);
    if (resumeId !== null && resumeId !== held?.id) requireClaimable(task, resumeId, agent.id);
    if (task.blockedBy.length > 0) {
      this.changeTask(id, (change) => {
        change.task = turnAway(change.task, agent.id);
      });
      throw this.blocked(caller);
    }
    const resume = this.changeTask(id, (change) => {
      const { task: next, claimed } = held
        ? { task: change.task, claimed: held }
        : claimResume(change.task, agent.id);
      change.task = next;
      if (claimed) change.store.saveClaim({ sessionId, ticket, resume: claimed });
      if (claimed && !held)
        change.record({ type: "task.resumed", ...actOf(caller), facts: { resume: claimed.id, sessionId } });
      return claimed && viewResume(claimed);
    });
    return { resume, brief: this.brief(caller) };
  }

  /** A start that may have passed the gate never happened. */
  abandon(sessionId: string, ticket: string): void {
    const { task } = this.store;
    if (!task || this.store.claim(sessionId)?.ticket !== ticket) return;
    this.changeTask(task.id, (change) => settleClaim(change, sessionId, "abandoned"));
  }

  async update(id: string, input: TaskInput, caller: Caller): Promise<Task> {
    const act = actOf(caller);
    this.changeTask(id, (change) => {
      const described = describe(change.task, input, caller);
      if (described !== change.task) {
        change.task = described;
        change.record({ type: "task.described", ...act, facts: {} });
      }
      const closed = input.status === "open" ? null : input.status;
      if (closed === undefined || closed === change.task.closed) return;
      requireMayMove(change.task, closed, this.openWork(), caller);
      if (caller.actor.type === "agent" && change.task.blockedBy.length > 0) throw this.blocked(caller);
      if (closed) change.close(closed, act);
      else change.move(reopen(change.task), act);
    });
    const told = input.status === "cancelled" ? this.confirmStopped() : this.tellSessions();
    await Promise.all([told, this.showOnPages(caller)]);
    return this.read(caller);
  }

  /** The statuses to which a member may move it now. */
  allowedMoves(caller: Caller): NonNullable<TaskInput["status"]>[] {
    const [task, work] = [this.known, this.openWork()];
    const moves = task.closed ? (["open"] as const) : (["completed", "cancelled"] as const);
    return moves.filter((to) => mayMove(task, to === "open" ? null : to, work, caller));
  }

  requireMayCancel(caller: Caller): void {
    if (this.store.task?.closed === null)
      requireMayMove(this.store.task, "cancelled", this.openWork(), caller);
  }

  /** A cancellation is acknowledged only once no approval on the task can still be claimed. */
  async confirmStopped(): Promise<void> {
    if ((await this.tellSessions()) || this.store.unclaimedApprovals().length === 0) return;
    throw new Problem(
      "unavailable",
      "The task is cancelled, but a run has not been told yet. Send this again to confirm.",
    );
  }

  async comment(id: string, comment: NewComment, caller: Caller): Promise<Replayable<Comment>> {
    const added = this.changeTask(id, (change) => addComment(change, comment, caller));
    await Promise.all([this.tellSessions(), this.showOnPages(caller)]);
    return added;
  }

  async redactComment(commentId: string, sessionIds: string[], caller: Caller): Promise<Comment> {
    const comment = this.changeTask(this.known.id, (change) =>
      redactComment(change, commentId, sessionIds, caller),
    );
    await this.outbox.flushBriefly([{ to: "session" }, { to: "records" }]);
    return comment;
  }

  async requestRun(id: string, request: RunRequest, caller: Caller): Promise<Replayable<DueResume>> {
    const requested = this.changeTask(id, (change) => {
      const first = findRunRequest(change, request, caller);
      if (first) return first;
      requireNotClosed(change.task);
      if (change.task.blockedBy.length > 0) throw this.blocked(caller);
      return addRunRequest(change, request, caller);
    });
    await this.showOnPages(caller);
    return requested;
  }

  async runAgain(caller: Caller): Promise<Task> {
    const task = this.known;
    requireNotClosed(task);
    if (task.blockedBy.length > 0) throw this.blocked(caller);
    this.changeTask(task.id, (change) => {
      change.task = runAgain(change.task, caller);
      change.record({ type: "task.run_again", ...actOf(caller), facts: {} });
    });
    await this.showOnPages(caller);
    return this.read(caller);
  }

  private get known(): TaskRecord {
    if (!this.store.task) throw notFound("task");
    return this.store.task;
  }

  private openWork(): OpenWork {
    const running = this.store.runs().map(({ agent }) => ({ agentId: agent.id }));
    return { asks: this.store.pendingAsks(), runs: [...running, ...this.store.unclaimedApprovals()] };
  }

  private blocked(caller: Caller): Problem {
    const blockers: AskRecord[] = [];
    let size = 0;
    for (const id of this.known.blockedBy) {
      const ask = size < REFUSAL_BUDGET ? this.store.ask(id) : undefined;
      if (!ask) break;
      blockers.push(ask);
      size += JSON.stringify(ask).length;
    }
    return taskBlocked(this.known, blockers, caller);
  }

  /** Runs one synchronous step on the task, which its first mention creates. If it throws, nothing is kept. */
  private changeTask<Result>(id: string, step: (change: TaskChange) => Result): Result {
    const now = Date.now();
    const change = new TaskChange(this.store, this.store.task ?? newTask(id, now), now);
    const result = this.outbox.commit((send) => {
      const stepped = step(change);
      send(change.finish());
      return stepped;
    });
    this.store.task = change.task;
    return result;
  }

  /** A form leads straight to the task's page, which without script gets no later update. */
  private async showOnPages({ via }: Caller): Promise<void> {
    if (via === "web") await this.outbox.flushBriefly([{ to: "records" }]);
  }

  tellSessions(): Promise<boolean> {
    return this.outbox.flushBriefly([{ to: "session" }]);
  }
}
