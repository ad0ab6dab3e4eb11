// The past calls that a replay and the statistics read. `among` is a list of agents, or null for all.
import { desc, inArray, sql } from "drizzle-orm";
import { limits } from "../contract/limits.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import type { ApprovalRow, RuledCounts } from "../rules/policy/statistics.ts";
import { DAY } from "../rules/time.ts";
import { idFrom, ofTypesAndAgents, RULED_CALLS } from "./audit.ts";
import { listOf, type Records } from "./database.ts";
import { isAmongNewest } from "./newest-asks.ts";
import { asks } from "./schema/records.ts";

export type ListedApproval = ApprovalRow & { id: string; size: number };

/** Newest first. `cutAt` is the time of the oldest ask read, if there are older ones that were not. */
export async function approvalsSince(
  db: Records,
  among: string[] | null,
  since: number,
): Promise<{ rows: ListedApproval[]; cutAt: number | null }> {
  const { id, kind, status, withheld, createdAt, settledAt, size } = asks;
  // No index has the kind, so the limit would not bound what a filter on it reads.
  const rows = await db
    .select({ id, kind, status, withheld, createdAt, settledAt, size })
    .from(asks)
    .where(isAmongNewest({ agentIds: among ?? undefined, since, limit: limits.countedAsks + 1 }))
    .orderBy(desc(createdAt));
  return {
    rows: rows.filter((row) => row.kind === "approval" && !row.withheld),
    cutAt: rows[limits.countedAsks]?.createdAt ?? null,
  };
}

/** The records of as many of these rows as a replay takes, in the same order. */
export async function loadApprovals(
  db: Records,
  rows: ListedApproval[],
): Promise<{ records: AskRecord[]; truncated: boolean }> {
  const ids: string[] = [];
  let room: number = limits.replayedChars;
  for (const { id, size } of rows) {
    if (ids.length === limits.replayedCalls || size > room) continue;
    ids.push(id);
    room -= size;
  }
  const found = await db
    .select({ id: asks.id, record: asks.record })
    .from(asks)
    .where(inArray(asks.id, listOf(ids)));
  const byId = new Map(found.map(({ id, record }) => [id, record]));
  return { records: ids.flatMap((id) => byId.get(id) ?? []), truncated: ids.length < rows.length };
}

/** For the day that begins at each of these times. */
export async function ruledByDay(
  db: Records,
  among: string[] | null,
  starts: number[],
): Promise<RuledCounts[]> {
  const days = JSON.stringify(starts.map((start) => [idFrom(start), idFrom(start + DAY)]));
  const whose = ofTypesAndAgents({ types: RULED_CALLS, agentIds: among ?? undefined });
  const rows = await db.all<{ counts: string }>(sql`
    select (
      select json_array(total(type = 'tool.allowed'), total(type = 'tool.denied'), count(*)) from (
        select type from events
        where ${whose} and id >= day.value ->> 0 and id < day.value ->> 1
        limit ${limits.countedEventsPerDay + 1})
    ) as counts
    from json_each(${days}) as day order by day.key`);
  return rows.map(({ counts }) => {
    const [allowed, denied, read]: [number, number, number] = JSON.parse(counts);
    return { allowed, denied, partial: read > limits.countedEventsPerDay };
  });
}
