import { and, asc, eq, lt } from "drizzle-orm";
import type { AuditEvent } from "../contract/audit.ts";
import { Problem } from "../contract/errors.ts";
import type { Lag } from "../contract/workspace.ts";
import type { Env } from "../env.ts";
import { addressOf, parseAddress } from "../outbox/destinations.ts";
import type { Letter } from "../outbox/outbox.ts";
import { type LagLog, SenderObject } from "../outbox/sender.ts";
import { nobody } from "../rules/access.ts";
import { sessionIdOfAsk } from "../rules/ids.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import { MINUTE, SECOND } from "../rules/time.ts";
import { commandTo } from "../session/letters.ts";
import { sessionOf } from "../session/stub.ts";
import { freshRetention, type Job, RETENTION, runJob, type WorkspaceMail } from "./jobs.ts";
import { migrations } from "./migrations/index.ts";
import { lags, notes } from "./schema.ts";

/** A failing outbox reports at least once a minute, so an older report is of one that has recovered. */
const LAG_FORGOTTEN_AFTER = 3 * MINUTE;
const LAGS_SHOWN = 100;

/** The one object for work that spans sessions and belongs to no task. Its outbox sees that work through. */
export class WorkspaceObject extends SenderObject<WorkspaceMail> implements LagLog {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env, migrations);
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
    const letters = older
      ? [commandTo(sessionIdOfAsk(older), { type: "cancel", askId: older, reason: "replaced", act: nobody })]
      : [];
    this.commit(letters, () => {
      const set = { askId, createdAt };
      if (isNewest)
        db.insert(notes)
          .values({ agentId, ...set })
          .onConflictDoUpdate({ target: notes.agentId, set })
          .run();
    });
    await this.flushBriefly(letters.map(({ destination }) => destination));
  }

  /** `event` is the audit event of the revocation, and names the agent. */
  async revokeAgent(event: AuditEvent): Promise<void> {
    const destination = addressOf("job", event.subject);
    this.commit([{ destination, message: { job: "revoke", event } }]);
    if (!(await this.flushBriefly([destination], 10 * SECOND))) {
      throw new Problem(
        "unavailable",
        "The revocation is queued, but has not taken effect yet. Send it again to confirm.",
      );
    }
    await this.flushBriefly(
      this.outbox.destinations.filter((other) => parseAddress(other).kind === "session"),
    );
  }

  /** Has every session that a backup caught with a pending ask close it. */
  closeRestoredAsks(): void {
    const message: Job = { job: "tell", whom: "asking", agentId: null, command: { type: "catch_up" } };
    this.commit([{ destination: addressOf("job", "restore"), message }]);
  }

  /** Runs the retention sweep now. From then on it keeps itself going. */
  sweep(): void {
    if (this.outbox.destinations.includes(RETENTION) && !this.outbox.recall(RETENTION)) return;
    this.commit([{ destination: RETENTION, message: freshRetention }]);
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

  protected override get label(): string {
    return "workspace";
  }

  protected override async deliver(
    destination: string,
    mail: WorkspaceMail[],
  ): Promise<Letter<WorkspaceMail>[] | undefined> {
    const { kind, id } = parseAddress(destination);
    if (kind === "session") {
      await sessionOf(this.env, id).receive(mail as SessionCommand[]);
      return;
    }
    const further: Letter<WorkspaceMail>[] = [];
    for (const job of mail as Job[]) further.push(...(await runJob(this.env, job, destination)));
    return further;
  }
}
