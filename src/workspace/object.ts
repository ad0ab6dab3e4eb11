import { and, asc, eq, lt } from "drizzle-orm";
import { Problem } from "../contract/errors.ts";
import type { Lag } from "../contract/workspace.ts";
import type { Env } from "../env.ts";
import { type Batch, commandTo, type Job } from "../outbox/messages.ts";
import { Outbox } from "../outbox/outbox.ts";
import { TableQueue } from "../outbox/queue.ts";
import { nobody } from "../rules/access.ts";
import { sessionIdOfAsk } from "../rules/ids.ts";
import { MINUTE, SECOND } from "../rules/time.ts";
import { ObjectDatabase } from "../storage/database.ts";
import { RemoteObject } from "../storage/remote.ts";
import { sessionOf, WORKSPACE } from "../stubs.ts";
import {
  freshRetention,
  RETENTION,
  runJob,
  type WorkspaceDestination,
  type WorkspaceMessage,
} from "./jobs.ts";
import { migrations } from "./migrations/index.ts";
import { lags, notes, sockets } from "./schema.ts";

/** A failing outbox reports at least once a minute, so an older report is of one that has recovered. */
const LAG_FORGOTTEN_AFTER = 3 * MINUTE;
const LAGS_SHOWN = 100;

type Revocation = Extract<Job, { job: "revoke" | "revoke_key" }>;

/** The one object for work that spans sessions and belongs to no task. Its outbox sees that work through. */
export class WorkspaceObject extends RemoteObject {
  private readonly database: ObjectDatabase;
  private readonly outbox: Outbox<WorkspaceDestination>;

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    this.database = new ObjectDatabase(state.storage, migrations);
    const inside = { ...env, runningIn: { name: WORKSPACE, object: this } };
    this.outbox = new Outbox(state, inside, new TableQueue(this.database), {
      label: () => "workspace",
      deliver: (batch) => this.deliver(batch),
    });
  }

  override alarm(): Promise<void> {
    return this.outbox.onAlarm();
  }

  /** An agent has one open note, whichever of its sessions left it and whichever arrives here first. */
  async noteLeft(agentId: string, askId: string, createdAt: number): Promise<void> {
    const { db } = this.database;
    const known = this.database.exists
      ? db.select().from(notes).where(eq(notes.agentId, agentId)).get()
      : undefined;
    if (known?.askId === askId) return;
    const isNewest = !known || known.createdAt <= createdAt;
    const older = isNewest ? known?.askId : askId;
    const commands = older
      ? [commandTo(sessionIdOfAsk(older), { type: "cancel", askId: older, reason: "replaced", act: nobody })]
      : [];
    this.outbox.commit((send) => {
      send(commands);
      const set = { askId, createdAt };
      if (isNewest)
        db.insert(notes)
          .values({ agentId, ...set })
          .onConflictDoUpdate({ target: notes.agentId, set })
          .run();
    });
    await this.outbox.flushBriefly(commands);
  }

  /** Revokes the agent, or the one key of an agent, that is the subject of the job's audit event. */
  async revoke(job: Revocation): Promise<void> {
    const destination = { to: "job", id: job.event.subject } as const;
    this.outbox.send({ ...destination, body: job });
    if (!(await this.outbox.flushBriefly([destination], 10 * SECOND))) {
      throw new Problem(
        "unavailable",
        "The revocation is queued, but has not taken effect yet. Send it again to confirm.",
      );
    }
    await this.outbox.flushBriefly([{ to: "session" }]);
  }

  noteSocket(holder: typeof sockets.$inferInsert, isOpen: boolean): void {
    const { db } = this.database;
    const { agentId, keyId, sessionId } = holder;
    const same = and(
      eq(sockets.agentId, agentId),
      eq(sockets.keyId, keyId),
      eq(sockets.sessionId, sessionId),
    );
    this.database.transaction(() =>
      (isOpen
        ? db.insert(sockets).values(holder).onConflictDoNothing()
        : db.delete(sockets).where(same)
      ).run(),
    );
  }

  /** Has every session that a backup caught with a pending ask close it. */
  closeRestoredAsks(): void {
    const body: Job = { job: "tell", whom: "asking", agentId: null, command: { type: "catch_up" } };
    this.outbox.send({ to: "job", id: "restore", body });
  }

  /** Runs the retention sweep now. From then on it keeps itself going. */
  async sweep(): Promise<void> {
    // A step that is under way cannot be taken back, and may have read the old settings, so it ends first.
    if (!this.outbox.recall(RETENTION)) {
      await this.outbox.flushBriefly([RETENTION]);
      if (this.outbox.waitingFor(RETENTION).length > 0 && !this.outbox.recall(RETENTION)) return;
    }
    this.outbox.send({ ...RETENTION, body: freshRetention });
  }

  noteLag(source: string, destination: string, lag: Pick<Lag, "since" | "error"> | null): void {
    const { db } = this.database;
    if (!lag && !this.database.exists) return;
    this.database.transaction(() => {
      db.delete(lags)
        .where(and(eq(lags.source, source), eq(lags.destination, destination)))
        .run();
      if (lag)
        db.insert(lags)
          .values({ source, destination, ...lag, reportedAt: Date.now() })
          .run();
    });
  }

  lagging(): Lag[] {
    const { db } = this.database;
    if (!this.database.exists) return [];
    db.delete(lags)
      .where(lt(lags.reportedAt, Date.now() - LAG_FORGOTTEN_AFTER))
      .run();
    const { source, destination, since, error } = lags;
    return db
      .select({ source, destination, since, error })
      .from(lags)
      .orderBy(asc(since))
      .limit(LAGS_SHOWN)
      .all();
  }

  private async deliver(batch: Batch<WorkspaceDestination>): Promise<WorkspaceMessage[]> {
    switch (batch.to) {
      case "session":
        await sessionOf(this.env, batch.id).receive(batch.bodies);
        return [];
      case "job": {
        const further: WorkspaceMessage[] = [];
        for (const job of batch.bodies) {
          further.push(...(await runJob(this.env, job, batch.id)));
          if (job.job === "revoke" || job.job === "revoke_key") this.closeSockets(job);
        }
        return further;
      }
    }
  }

  /** Call it once D1 has the revocation: a socket that is opened after that is refused. */
  private closeSockets({ job, event }: Revocation): void {
    const key = job === "revoke_key" ? eq(sockets.keyId, event.subject) : undefined;
    const revoked = and(eq(sockets.agentId, event.agentId ?? ""), key);
    this.outbox.commit((send) => {
      const holders = this.database.db.delete(sockets).where(revoked).returning().all();
      send(holders.map(({ sessionId, keyId }) => commandTo(sessionId, { type: "close_sockets", keyId })));
    });
  }
}
