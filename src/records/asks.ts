import { and, eq, inArray, isNotNull, isNull, ne, not, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { Ask, AskQuery } from "../contract/ask.ts";
import { compactJson } from "../contract/compact-json.ts";
import { byteLength, type Page } from "../contract/values.ts";
import { type Actor, isAdmin, type MemberActor } from "../rules/access.ts";
import type { AskRecord } from "../rules/ask/state.ts";
import { sessionIdOf } from "../rules/ids.ts";
import { listOf, type Records } from "./database.ts";
import { listedColumns, pageOfRecords, withRecords } from "./large-rows.ts";
import { isAmongNewest } from "./newest-asks.ts";
import { newestFirst, olderThan } from "./paging.ts";
import { asks } from "./schema/records.ts";

/** The plus keeps SQLite from choosing this column's index over a better one. */
export const unindexed = (column: SQLiteColumn): SQL => sql`+${column}`;

function routeNames(part: "to" | "except" | "voted", { id, groups = [] }: MemberActor): SQL {
  return sql`exists (select 1 from json_each(${asks.route}, ${`$.${part}`}) where value in ${listOf([id, ...groups])})`;
}

const isRoutedTo = (member: MemberActor): SQL =>
  sql`(${asks.route} is not null and ${routeNames("to", member)} and not ${routeNames("except", member)})`;

/** Of the asks that a member may read, those that wait for them and not for the people on some other route. */
export function awaiting(actor: Actor): SQL | undefined {
  if (actor.type !== "member") return undefined;
  return or(
    isNull(asks.route),
    and(isRoutedTo(actor), not(routeNames("voted", actor))),
    isAdmin(actor) ? sql`${asks.route} ->> '$.needsAdmin'` : undefined,
  );
}

/** The asks that the actor may read, as `accessOf` has it, leaving out others' task records unless asked. */
export function readableBy(actor: Actor, withTaskRecord = false): SQL | undefined {
  const confined =
    actor.type === "member" && actor.onlySession ? eq(asks.sessionId, actor.onlySession) : undefined;
  if (isAdmin(actor)) return confined;
  const passed = eq(asks.withheld, false);
  if (actor.type === "guest") return and(eq(asks.guest, actor.id), eq(asks.agentId, actor.agentId), passed);
  const agentId = unindexed(asks.agentId);
  const own =
    actor.type === "agent"
      ? eq(agentId, actor.id)
      : and(or(inArray(agentId, listOf(actor.agentIds)), isRoutedTo(actor)), passed);
  return and(
    confined,
    withTaskRecord ? or(own, and(isNotNull(unindexed(asks.task)), ne(asks.kind, "approval"), passed)) : own,
  );
}

const fits = (column: SQLiteColumn, value?: string): SQL | undefined =>
  value === undefined ? undefined : eq(unindexed(column), value);

/** The asks of one page, found through the index of the narrowest filter. */
function matching(query: AskQuery, actor: Actor): SQL | undefined {
  const { session, sessionId, task, status, agentId, kind, cursor } = query;
  const ownOnly = actor.type === "agent" && task === undefined;
  const owner = agentId ?? (ownOnly ? actor.id : undefined);
  // A session's id is a hash of its agent and its name. With no one agent, the name is read from each record.
  const named = session !== undefined && owner !== undefined ? sessionIdOf(owner, session) : undefined;
  const where = and(
    fits(asks.sessionId, sessionId),
    fits(asks.sessionId, named),
    fits(asks.task, task),
    fits(asks.status, status),
    fits(asks.agentId, owner),
    fits(asks.kind, kind),
    session !== undefined && !named ? sql`${asks.record} ->> '$.session.name' = ${session}` : undefined,
    readableBy(actor, task !== undefined),
    query.mine ? and(awaiting(actor), readableBy(actor)) : undefined,
  );
  const narrowestFirst: [SQLiteColumn, string | undefined][] = [
    [asks.guest, actor.type === "guest" ? actor.id : undefined],
    [asks.sessionId, sessionId ?? named ?? (actor.type === "member" ? actor.onlySession : undefined)],
    [asks.task, task],
  ];
  const narrowest = narrowestFirst.find(([, value]) => value !== undefined);
  if (narrowest) return and(eq(...narrowest), where, olderThan(asks, cursor));
  const agentIds = owner === undefined ? undefined : [owner];
  return isAmongNewest({ status, agentIds, cursor, where, limit: query.limit + 1 });
}

export async function pageOfAsks(db: Records, actor: Actor, query: AskQuery): Promise<Page<AskRecord>> {
  // A filter by task or session would tell a guest what theirs is.
  if (actor.type === "guest" && (query.session ?? query.sessionId ?? query.task) !== undefined)
    return { items: [], next: null };
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(matching(query, actor))
    .orderBy(...newestFirst(asks))
    .limit(query.limit + 1);
  return pageOfRecords(db, asks, rows, query.limit);
}

const CANDIDATES_READ = 200;

/** A part of the ask's content that any ask like it shares, and where a record keeps it. */
function telltale(ask: Ask): [path: string, value: string] {
  if (ask.kind === "question") return ["questions[0].question", ask.questions[0]?.question ?? ""];
  if (ask.kind === "approval") return ["tool.name", ask.tool.name];
  return ask.kind === "note" ? ["text", ask.text] : ["needs", ask.needs];
}

/** The newest pending asks that may have the same content as this one. */
export async function pendingLike(db: Records, member: MemberActor, ask: Ask): Promise<AskRecord[]> {
  const [path, value] = telltale(ask);
  const rows = await db
    .select(listedColumns(asks))
    .from(asks)
    .where(
      and(
        eq(asks.status, "pending"),
        eq(unindexed(asks.kind), ask.kind),
        readableBy(member),
        sql`${asks.record} ->> ${`$.content.${path}`} = ${value}`,
        // The order of keys may differ, but not the size, so no large call is read in vain.
        ask.kind === "approval"
          ? sql`length(cast(${asks.record} -> '$.content.tool.arguments' as blob)) = ${byteLength(compactJson(ask.tool.arguments))}`
          : undefined,
      ),
    )
    .orderBy(...newestFirst(asks))
    .limit(CANDIDATES_READ);
  return (await withRecords(db, asks, rows)).map(({ record }) => record);
}
