import { and, eq, getTableColumns, gt, gte, inArray, isNull, lt, lte, or, type SQL, sql } from "drizzle-orm";
import type { AuditEvent } from "../contract/audit.ts";
import type { StandingApproval, StandingApprovalQuery } from "../contract/standing-approval.ts";
import type { Page } from "../contract/values.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { labelOf } from "../rules/policy/offers.ts";
import { type Standing, standingIdOf } from "../rules/policy/standing.ts";
import { iso } from "../rules/time.ts";
import { isLogged } from "./audit.ts";
import { listOf, type Records, rowsFor, type Write } from "./database.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { agents, members } from "./schema/access.ts";
import { standingApprovals as standing } from "./schema/standing-approvals.ts";

/** In a query on `agents`: whether the row's agent may have a standing approval for all of its sessions. */
export const hasStandingColumn = sql<number>`exists (select 1 from standing_approvals
  where agent_id = agents.id and session_id is null and revoked_at is null)`;

/**
 * Its maker's entitlement is read with it, so no change to a member or an agent has to remember it.
 * One from before a restore may have been revoked since the backup was made.
 */
function isLive(restoredAt: number): SQL | undefined {
  return and(
    isNull(standing.revokedAt),
    or(isNull(standing.expiresAt), gt(standing.expiresAt, Date.now())),
    gte(sql`+${standing.createdAt}`, restoredAt),
    sql`+${agents.revokedAt} is null and +${members.removedAt} is null`,
    sql`(${members.role} <> 'member' or ${agents.operatorId} = ${members.id} or exists (
      select 1 from responders where agent_id = ${agents.id} and member_id = ${members.id}))`,
    // A session that retention has erased can come back under the same name, and so the same id.
    sql`(${standing.sessionId} is null or exists (select 1 from sessions
      where sessions.id = ${standing.sessionId} and ended_at is null and sessions.created_at <= ${standing.createdAt}))`,
  );
}

function select(db: Records) {
  return db
    .select({ ...getTableColumns(standing), agentName: agents.name, memberName: members.name })
    .from(standing)
    .innerJoin(agents, eq(agents.id, standing.agentId))
    .innerJoin(members, eq(members.id, standing.memberId));
}

type Row = Awaited<ReturnType<typeof select>>[number];

const makerOf = (row: Row) => ({ type: "member" as const, id: row.memberId, name: row.memberName });

function view(row: Row): StandingApproval {
  const { id, coverage, askId, sessionId, uses } = row;
  return {
    id,
    agent: { id: row.agentId, name: row.agentName },
    tool: coverage.tool,
    offer: coverage.offer,
    label: labelOf(coverage),
    by: makerOf(row),
    askId,
    sessionId,
    uses,
    createdAt: iso(row.createdAt),
    expiresAt: iso(row.expiresAt),
    revokedAt: iso(row.revokedAt),
  };
}

/** Oldest first, so that the same one is credited each time. */
export async function liveStanding(db: Records, agentId: string, restoredAt: number): Promise<Standing[]> {
  const rows = await select(db).where(and(eq(standing.agentId, agentId), isLive(restoredAt)));
  return rows
    .sort((a, b) => a.createdAt - b.createdAt)
    .map((row) => ({
      id: row.id,
      coverage: row.coverage,
      sessionId: row.sessionId,
      expiresAt: row.expiresAt,
      by: makerOf(row),
    }));
}

/** The live ones: of every agent, or of those among the given ids. */
export async function pageOfStanding(
  db: Records,
  among: string[] | null,
  { agentId, cursor, limit }: StandingApprovalQuery,
  restoredAt: number,
): Promise<Page<StandingApproval>> {
  const rows = await select(db)
    .where(
      and(
        isLive(restoredAt),
        among ? inArray(standing.agentId, listOf(among)) : undefined,
        agentId ? eq(standing.agentId, agentId) : undefined,
        olderThan(standing, cursor),
      ),
    )
    .orderBy(...newestFirst(standing))
    .limit(limit + 1);
  return paged(rows, limit, view);
}

export async function findStanding(db: Records, id: string): Promise<StandingApproval | null> {
  const row = await select(db).where(eq(standing.id, id)).get();
  return row ? view(row) : null;
}

export function markRevoked(db: Records, id: string, now: number): Write {
  return db
    .update(standing)
    .set({ revokedAt: now })
    .where(and(eq(standing.id, id), isNull(standing.revokedAt)));
}

/** Whether D1 already knows of the approval: from its row, or from the audit log once the row is erased. */
const isWrittenAsApproved = (askId: SQL, settledAt: SQL): SQL =>
  sql`(exists (select 1 from asks where asks.id = ${askId} and +asks.status = 'approved')
    or ${isLogged("ask.settled", askId, settledAt)})`;

/** The standing approvals that these asks made or used. It must run before the asks' own rows are written. */
export function writeStanding(db: Records, asks: AskRecord[]): Write[] {
  const made = asks.flatMap(({ id: askId, agent, settlement, revokedAt = null }) =>
    settlement?.remembered && settlement.by
      ? {
          ...settlement.remembered,
          agentId: agent.id,
          memberId: settlement.by.id,
          askId,
          uses: 0,
          createdAt: settlement.at,
          revokedAt,
        }
      : [],
  );
  // Taking an approval back takes back what was remembered with it.
  const set = { revokedAt: sql`coalesce(${standing.revokedAt}, excluded.revoked_at)` };
  // A claim or a late batch writes an ask again. That must not bring back one that retention has erased.
  const notErased = sql`exists (select 1 from standing_approvals where id = made.id)
    or not ${isWrittenAsApproved(sql`made.ask_id`, sql`made.created_at`)}`;
  const inserts = rowsFor(standing, made).map((rows) =>
    db
      .insert(standing)
      .select(sql`select * from (${rows}) as made where ${notErased}`)
      .onConflictDoUpdate({ target: standing.id, set }),
  );
  // What a standing approval covers repeats part of the call, so it goes when that is redacted.
  const redacted = asks
    .filter((ask) => ask.redacted && ask.settlement?.status === "approved")
    .map(standingIdOf);
  const erasures =
    redacted.length > 0 ? [db.delete(standing).where(inArray(standing.id, listOf(redacted)))] : [];
  const used = asks.flatMap(
    ({ id, settlement }) => settlement?.coveredBy?.map((one) => [one.id, id, settlement.at] as const) ?? [],
  );
  if (used.length === 0) return [...inserts, ...erasures];
  // An ask whose row is already approved has been counted, so a batch that is sent again adds nothing.
  const uses = sql`${standing.uses} + (select count(*) from json_each(${JSON.stringify(used)})
    where value ->> 0 = standing_approvals.id and not ${isWrittenAsApproved(sql`value ->> 1`, sql`value ->> 2`)})`;
  return [
    ...inserts,
    ...erasures,
    db
      .update(standing)
      .set({ uses })
      .where(inArray(standing.id, listOf(used.map(([id]) => id)))),
  ];
}

/** A session that ended idle can open again, and what was remembered for it must not. */
export function endSessionStanding(db: Records, events: AuditEvent[]): Write[] {
  const ended = events.findLast(({ type }) => type === "session.ended");
  if (!ended?.agentId) return [];
  const at = Date.parse(ended.at);
  const ofSession = and(eq(standing.agentId, ended.agentId), eq(standing.sessionId, ended.subject));
  return [
    db
      .update(standing)
      .set({ revokedAt: at })
      .where(and(ofSession, isNull(standing.revokedAt), lte(sql`+${standing.createdAt}`, at))),
  ];
}

/** Retention: erases those that were made before the cutoff, and can never cover a call again. */
export async function deleteSpentStanding(db: Records, cutoff: number): Promise<void> {
  const sessionOver = sql`${standing.sessionId} is not null
    and not exists (select 1 from sessions where sessions.id = ${standing.sessionId} and ended_at is null)`;
  const spent = or(lt(standing.expiresAt, cutoff), sessionOver);
  await db.batch([
    db.delete(standing).where(lt(standing.revokedAt, cutoff)),
    db.delete(standing).where(and(isNull(standing.revokedAt), lt(standing.createdAt, cutoff), spent)),
  ]);
}
