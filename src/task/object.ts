import type { Problem } from "../contract/errors.ts";
import type { Comment, Resume, Task, TaskInput } from "../contract/task.ts";
import type { Named } from "../contract/values.ts";
import type { Env } from "../env.ts";
import { parseAddress, RECORDS } from "../outbox/destinations.ts";
import type { Letter } from "../outbox/outbox.ts";
import { SenderObject } from "../outbox/sender.ts";
import { actOf, type Caller, notFound } from "../rules/access.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { keyReused, type Replayable } from "../rules/idempotency.ts";
import { renderDecisions } from "../rules/task/brief.ts";
import { describe, requireMayMove, requireNotClosed, taskBlocked } from "../rules/task/lifecycle.ts";
import { mentions } from "../rules/task/mentions.ts";
import { claimResume, requireClaimable, runAgain, turnAway } from "../rules/task/resumes.ts";
import { newTask, type TaskRecord, viewResume, viewTask } from "../rules/task/state.ts";
import { iso } from "../rules/time.ts";
import { TaskChange, type TaskMail } from "./change.ts";
import { briefOf, handOff } from "./handoff.ts";
import { migrations } from "./migrations/index.ts";
import { type SessionReport, settleClaim, takeReport } from "./reports.ts";
import { TaskStore } from "./store.ts";

const REFUSAL_BUDGET = 4_000_000;

export interface Arrival {
  sessionId: string;
  ticket: string;
  agent: Named;
  resumeId: string | null;
}

/** One task. It decides what spans sessions: its status, the gate, the brief and its resumes. */
export class TaskObject extends SenderObject<TaskMail> {
  private readonly store: TaskStore;

  constructor(state: DurableObjectState, env: Env) {
    super(state, env, migrations);
    this.store = new TaskStore(this.database);
  }

  read({ origin }: Caller): Task {
    return viewTask(this.known, origin);
  }

  brief(): string {
    return briefOf(this.store, this.known);
  }

  decisions(): string {
    return renderDecisions(this.known, this.store.asks("oldest"));
  }

  requireOpen(): void {
    if (this.store.task) requireNotClosed(this.store.task);
  }

  /** It does not wait for its own outbox: the reporting session may be waiting for it. */
  report(id: string, report: SessionReport): void {
    this.transact(id, (change) => takeReport(change, report));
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
      this.transact(id, (change) => {
        change.task = turnAway(change.task, agent.id);
      });
      throw this.blocked(caller);
    }
    const resume = this.transact(id, (change) => {
      const { task: next, claimed } = held
        ? { task: change.task, claimed: held }
        : claimResume(change.task, agent.id);
      change.task = next;
      if (claimed) change.store.saveClaim({ sessionId, ticket, resume: claimed });
      if (claimed && !held)
        change.record({ type: "task.resumed", ...actOf(caller), facts: { resume: claimed.id, sessionId } });
      return claimed && viewResume(claimed);
    });
    return { resume, brief: this.brief() };
  }

  /** A start that may have passed the gate never happened. */
  abandon(sessionId: string, ticket: string): void {
    const { task } = this.store;
    if (!task || this.store.claim(sessionId)?.ticket !== ticket) return;
    this.transact(task.id, (change) => settleClaim(change, sessionId, "abandoned"));
  }

  async update(id: string, input: TaskInput, caller: Caller): Promise<Task> {
    const act = actOf(caller);
    this.transact(id, (change) => {
      const described = describe(change.task, input, caller.actor);
      if (described !== change.task) {
        change.task = described;
        change.record({ type: "task.described", ...act, facts: {} });
      }
      const closed = input.status === "open" ? null : input.status;
      if (closed === undefined || closed === change.task.closed) return;
      requireMayMove(
        change.task,
        closed,
        change.store.pendingAsks().map(({ agentId }) => agentId),
        caller.actor,
      );
      if (caller.actor.type === "agent" && change.task.blockedBy.length > 0) throw this.blocked(caller);
      if (closed) change.close(closed, act);
      else change.move({ ...change.task, closed }, act);
    });
    await Promise.all([this.tellSessions(), this.showOnPages(caller)]);
    return this.read(caller);
  }

  async comment(id: string, commentId: string, text: string, caller: Caller): Promise<Replayable<Comment>> {
    const act = actOf(caller);
    const { event, replayed } = this.transact(id, (change) => {
      const first = change.store.eventByKey(commentId);
      if (first && "text" in first && first.text !== text) throw keyReused();
      if (first) return { event: first, replayed: true };
      const told = change.store.runs().filter(({ agentName }) => mentions(text, agentName));
      const message = { text, ...act, steer: false, cancelled: [], mentionedOn: id };
      for (const { sessionId } of told) change.tell(sessionId, { type: "mention", commentId, message });
      const agents = new Map(
        told.map(({ agentId, agentName }) => [agentId, { id: agentId, name: agentName }]),
      );
      const event = change.record(
        { type: "task.comment", ...act, commentId, text, mentions: [...agents.values()] },
        commentId,
      );
      return { event, replayed: false };
    });
    await Promise.all([this.tellSessions(), this.showOnPages(caller)]);
    const value = {
      id: commentId,
      task: id,
      text,
      ...act,
      at: iso(event.at),
      mentions: "mentions" in event ? event.mentions : [],
    };
    return { value, replayed };
  }

  async runAgain(caller: Caller): Promise<Task> {
    const task = this.known;
    requireNotClosed(task);
    if (task.blockedBy.length > 0) throw this.blocked(caller);
    this.transact(task.id, (change) => {
      change.task = runAgain(change.task, caller.actor);
      change.record({ type: "task.run_again", ...actOf(caller), facts: {} });
    });
    await this.showOnPages(caller);
    return this.read(caller);
  }

  protected override get label(): string {
    return `task ${this.store.task?.id}`;
  }

  protected override deliver(destination: string, mail: TaskMail[]): Promise<Letter<TaskMail>[] | undefined> {
    return handOff(this.env, this.store, destination, mail);
  }

  private get known(): TaskRecord {
    if (!this.store.task) throw notFound("task");
    return this.store.task;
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
  private transact<Result>(id: string, step: (change: TaskChange) => Result): Result {
    const now = Date.now();
    const change = new TaskChange(this.store, this.store.task ?? newTask(id, now), now);
    const result = this.database.transaction(() => {
      const stepped = step(change);
      for (const letter of change.finish()) this.outbox.add(letter);
      return stepped;
    });
    this.store.task = change.task;
    this.rearm();
    return result;
  }

  /** A form leads straight to the task's page, which without script gets no later update. */
  private async showOnPages({ via }: Caller): Promise<void> {
    if (via === "web") await this.flushBriefly([RECORDS]);
  }

  private async tellSessions(): Promise<void> {
    const sessions = this.outbox.destinations.filter(
      (destination) => parseAddress(destination).kind === "session",
    );
    if (sessions.length > 0) await this.flushBriefly(sessions);
  }
}
