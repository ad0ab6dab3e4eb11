import { and, eq, inArray, isNotNull, ne, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { AskQuery } from "../contract/ask.ts";
import type { Page } from "../contract/values.ts";
import { type Actor, isAdmin } from "../rules/access.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { sessionIdOf } from "../rules/ids.ts";
import { listOf, type Records } from "./database.ts";
import { listedColumns, pageOfRecords } from "./large-rows.ts";
import { newestFirst, olderThan } from "./paging.ts";
import { asks } from "./schema/records.ts";

/** The plus keeps SQLite from choosing this column's index over a better one. */
export const unindexed = (column: SQLiteColumn): SQL => sql`+${column}`;

/** The asks that the actor may read, as `accessOf` has it, leaving out others' task records unless asked. */
export function readableBy(actor: Actor, withTaskRecord = false): SQL | undefined {
  const confined =
    actor.type === "member" && actor.onlySession ? eq(asks.sessionId, actor.onlySession) : undefined;
  if (isAdmin(actor)) return confined;
  const passed = eq(asks.withheld, false);
  const agentId = unindexed(asks.agentId);
  const own =
    actor.type === "agent" ? eq(agentId, actor.id) : and(inArray(agentId, listOf(actor.agentIds)), passed);
  return and(
    confined,
    withTaskRecord ? or(own, and(isNotNull(unindexed(asks.task)), ne(asks.kind, "approval"), passed)) : own,
  );
}

/** The filters, with only the narrowest left to an index. */
function matching(
  { session, sessionId, task, status, agentId, kind }: AskQuery,
  actor: Actor,
): SQL | undefined {
  const ownOnly = actor.type === "agent" && task === undefined;
  const owner = agentId ?? (ownOnly ? actor.id : undefined);
  // A session's id is a hash of its agent and its name. With no one agent, the name is read from each record.
  const named = session !== undefined && owner !== undefined ? sessionIdOf(owner, session) : undefined;
  const narrowestFirst: [SQLiteColumn, string | undefined][] = [
    [asks.sessionId, sessionId],
    [asks.sessionId, named],
    [asks.task, task],
    [asks.status, status === "pending" ? status : undefined],
    [asks.agentId, owner],
    [asks.status, status === "pending" ? undefined : status],
    [asks.kind, kind],
  ];
  const given = narrowestFirst.filter(([, value]) => value !== undefined);
  return and(
    ...given.map(([column, value], index) =>
      index === 0 ? eq(column, value) : eq(unindexed(column), value),
    ),
    session !== undefined && !named ? sql`${asks.record} ->> '$.session.name' = ${session}` : undefined,
  );
}

export async function pageOfAsks(db: Records, actor: Actor, query: AskQuery): Promise<Page<AskRecord>> {
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(
      and(matching(query, actor), readableBy(actor, query.task !== undefined), olderThan(asks, query.cursor)),
    )
    .orderBy(...newestFirst(asks))
    .limit(query.limit + 1);
  return pageOfRecords(db, asks, rows, query.limit);
}
