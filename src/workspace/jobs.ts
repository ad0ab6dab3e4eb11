import { and, eq, isNull } from "drizzle-orm";
import type { Env } from "../env.ts";
import { commandTo, type Job, type OutboxMessage } from "../outbox/messages.ts";
import { appendEvents } from "../records/audit.ts";
import { atomically, recordsOf } from "../records/database.ts";
import { cursorAt } from "../records/paging.ts";
import { agents, credentials } from "../records/schema/access.ts";
import { storedSettings } from "../records/settings.ts";
import { deleteSpentStanding } from "../records/standing-approvals.ts";
import {
  asksPastRetention,
  deleteAsks,
  deleteSessions,
  pendingAsks,
  runningSessions,
  STRIDE,
  sessionsPastRetention,
} from "../records/sweeps.ts";
import type { SessionCommand } from "../rules/session/commands.ts";
import { DAY, HOUR, SECOND } from "../rules/time.ts";
import { sessionOf } from "../stubs.ts";

export type WorkspaceDestination = "job" | "session";
export type WorkspaceMessage = OutboxMessage<WorkspaceDestination>;

export const RETENTION = { to: "job", id: "retention" } as const;
export const freshRetention: Job = { job: "retention", asksFrom: 0, sessionsAfter: 0 };

/** Does one bounded step of the job queued under `id`, and returns the messages that carry it on. */
type Step<Name extends Job["job"]> = (
  env: Env,
  job: Extract<Job, { job: Name }>,
  id: string,
) => Promise<WorkspaceMessage[]>;

const revoke: Step<"revoke"> = async (env, { event }, id) => {
  const db = recordsOf(env);
  const agentId = event.subject;
  await atomically(db, [
    db
      .update(agents)
      .set({ revokedAt: Date.parse(event.at) })
      .where(and(eq(agents.id, agentId), isNull(agents.revokedAt))),
    db.delete(credentials).where(eq(credentials.ownerId, agentId)),
    ...appendEvents(db, [event]),
  ]);
  const command: SessionCommand = { type: "revoke", act: { by: event.by, via: event.via } };
  const steps = (["asking", "running"] as const).map((whom) =>
    tell(env, { job: "tell", whom, agentId, command }, id),
  );
  return (await Promise.all(steps)).flat();
};

const revokeKey: Step<"revoke_key"> = async (env, { event }) => {
  const db = recordsOf(env);
  await atomically(db, [
    db.delete(credentials).where(eq(credentials.id, event.subject)),
    ...appendEvents(db, [event]),
  ]);
  return [];
};

const tell: Step<"tell"> = async (env, job, id) => {
  const db = recordsOf(env);
  const { whom, agentId, command, cursor } = job;
  const rows = await (whom === "running" && agentId
    ? runningSessions(db, agentId, cursor)
    : pendingAsks(db, agentId, cursor));
  const commands = [...new Set(rows.map(({ sessionId }) => sessionId))].map((each) =>
    commandTo(each, command),
  );
  const last = rows[STRIDE - 1];
  return last ? [...commands, { to: "job", id, body: { ...job, cursor: cursorAt(last) } }] : commands;
};

const retention: Step<"retention"> = async (env, job) => {
  const db = recordsOf(env);
  const { retentionDays } = await storedSettings(db);
  const next = (body: Job, delay = 0) => [{ ...RETENTION, body, dueAt: Date.now() + delay }];
  if (retentionDays === null) return next(freshRetention, HOUR);
  const kept = retentionDays * DAY;
  const cutoff = Date.now() - kept;
  const asks = await asksPastRetention(db, job.asksFrom, cutoff);
  // The session goes first: if this step fails after it, the rows are still here to be found again.
  for (const [sessionId, own] of Map.groupBy(asks, (ask) => ask.sessionId)) {
    await sessionOf(env, sessionId).eraseAsks(
      own.map(({ id }) => id),
      cutoff,
    );
  }
  await deleteAsks(
    db,
    asks.map(({ id }) => id),
    cutoff,
  );
  const lastAsk = asks[STRIDE - 1];
  if (lastAsk) return next({ ...job, asksFrom: lastAsk.settledAt ?? 0 });
  const sessions = await sessionsPastRetention(db, job.sessionsAfter, cutoff);
  const erased = await Promise.all(
    sessions.map(async ({ id }) => ((await sessionOf(env, id).eraseIfEmpty(cutoff)) ? id : [])),
  );
  await deleteSessions(db, erased.flat(), cutoff);
  const lastSession = sessions[STRIDE - 1];
  if (lastSession) return next({ ...job, asksFrom: cutoff, sessionsAfter: lastSession.endedAt ?? cutoff });
  await deleteSpentStanding(db, cutoff);
  return next(freshRetention, Math.min(Math.max(Math.round(kept / 10), SECOND), HOUR));
};

export function runJob(env: Env, job: Job, id: string): Promise<WorkspaceMessage[]> {
  switch (job.job) {
    case "revoke":
      return revoke(env, job, id);
    case "revoke_key":
      return revokeKey(env, job, id);
    case "tell":
      return tell(env, job, id);
    case "retention":
      return retention(env, job, id);
  }
}
