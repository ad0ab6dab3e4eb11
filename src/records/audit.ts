import { and, desc, eq, gte, inArray, lt, notInArray, type SQL, sql } from "drizzle-orm";
import type { AuditEvent, AuditFilter, AuditQuery } from "../contract/audit.ts";
import type { Page } from "../contract/values.ts";
import type { Act } from "../rules/access.ts";
import { REDACTED } from "../rules/ask/redact.ts";
import { fingerprint, randomChars } from "../rules/ids.ts";
import { iso } from "../rules/time.ts";
import { unindexed } from "./asks.ts";
import { listOf, type Records, rowsFor, type Write } from "./database.ts";
import { everyAgent } from "./newest-asks.ts";
import { badCursor } from "./paging.ts";
import { agents, members } from "./schema/access.ts";
import { agentOfEvent, events, isAgentsOwnAct, isOthersAct } from "./schema/records.ts";

const padded = (value: number, width: number): string => value.toString(36).padStart(width, "0");
/** Every event at or after this time has an id that sorts after this one. */
export const idFrom = (at: number): string => `evt_${padded(Math.max(at, 0), 10)}`;

/** The same for the same event of the same object, so writing it twice leaves one row. */
export function eventId(source: string, { at, seq }: { at: number; seq: number }): string {
  return `${idFrom(at)}${fingerprint(source, 12)}${padded(seq, 6)}`;
}

export function appendEvents(db: Records, list: AuditEvent[]): Write[] {
  const rows = list.map((event) => {
    const { id, type, subject, agentId, task } = event;
    return { id, type, subject, agentId, task, actorId: event.by?.id ?? null, event };
  });
  return rowsFor(events, rows).map((chunk) => db.insert(events).select(chunk).onConflictDoNothing());
}

export interface AuditEntry extends Partial<Pick<AuditEvent, "agentId" | "data">> {
  type: string;
  subject: string;
}

/** An act of administration, as an event. */
export function auditEvent(
  { by, via }: Act,
  { type, subject, agentId = null, data = {} }: AuditEntry,
): AuditEvent {
  const at = Date.now();
  return {
    id: eventId(randomChars(16), { at, seq: 0 }),
    type,
    at: iso(at),
    by,
    via,
    subject,
    agentId,
    task: null,
    data,
  };
}

/**
 * Whether the log has such an event, at or after `since`. The log outlives retention, so it is what tells
 * a row that was erased from one that has yet to be written.
 */
export function isLogged(type: string, subject: SQL, since: SQL): SQL {
  return sql`exists (select 1 from events where events.subject = ${subject} and +events.type = ${type}
    and round(unixepoch(events.event ->> '$.at', 'subsec') * 1000) >= ${since})`;
}

/** The log's triggers allow this change and the next, and no other. */
export function eraseToolNames(db: Records, list: AuditEvent[]): Write[] {
  const erasures = list.flatMap(({ id, type, subject, data }) => {
    if (data.kind !== "approval" || (type !== "ask.redacted" && type !== "ask.erased")) return [];
    // What follows an erasure is of a new ask with the same key.
    return { subject, last: type === "ask.erased" ? id : null };
  });
  if (erasures.length === 0) return [];
  const ids = sql`(select events.id from json_each(${JSON.stringify(erasures)}) cross join events
    where subject = value ->> 'subject' and events.id <= coalesce(value ->> 'last', events.id))`;
  const event = sql`json_remove(${events.event}, '$.data.tool')`;
  const ofApprovals = sql`${events.event} ->> '$.data.kind' = 'approval'`;
  return [
    db
      .update(events)
      .set({ event })
      .where(and(inArray(events.id, ids), ofApprovals)),
  ];
}

export function eraseCommentText(db: Records, eventIds: string[]): Write[] {
  if (eventIds.length === 0) return [];
  const event = sql`json_set(${events.event}, '$.data.text', ${REDACTED})`;
  return [
    db
      .update(events)
      .set({ event })
      .where(inArray(events.id, listOf(eventIds))),
  ];
}

/** Written exactly as its index has it, or SQLite would not use that. */
const toolOfEvent = sql`(event ->> '$.data.tool')`;

/** The calls that rules allowed or denied, of which a run may make thousands. */
export const RULED_CALLS = ["tool.allowed", "tool.denied"];

/** The types that the log holds, found with one look in the index for each. */
const everyType = sql`(
  with recursive types(name) as (
    select min(type) from events
    union all
    select (select min(type) from events where type > name) from types where name is not null)
  select name from types)`;

/**
 * `events_by_type_and_agent` holds one list, in order of time, for each type and agent. This names the
 * lists to read. With `order by` and `limit`, SQLite leaves each list as soon as its rows are too old.
 */
export function ofTypesAndAgents(lists: { types?: string[]; agentIds?: string[]; ownOnly?: boolean }): SQL {
  const { types, agentIds, ownOnly } = lists;
  return sql`type in ${types ? listOf(types) : everyType}
    and ${agentOfEvent} in ${agentIds ? listOf(agentIds) : sql`(${everyAgent} union all select '')`}
    and ${isAgentsOwnAct} in ${ownOnly ? sql`(1)` : sql`(0, 1)`}`;
}

/** Conditions that each read one index, and between them find every event that the filter may match. */
function indexedSearches({ type, actorId, subject, agentId, tool, task }: AuditFilter): (SQL | undefined)[] {
  if (subject) return [eq(events.subject, subject)];
  if (task) return [eq(events.task, task)];
  if (tool) return [eq(toolOfEvent, tool)];
  const types = type ? [type] : undefined;
  if (!actorId)
    return [
      type || agentId ? ofTypesAndAgents({ types, agentIds: agentId ? [agentId] : undefined }) : undefined,
    ];
  const ownActs = ofTypesAndAgents({
    types,
    agentIds: !agentId || agentId === actorId ? [actorId] : [],
    ownOnly: true,
  });
  return [and(eq(events.actorId, actorId), isOthersAct), ownActs];
}

export async function listEvents(
  db: Records,
  query: AuditQuery & { withoutRuledCalls?: boolean },
): Promise<Page<AuditEvent>> {
  const { type, actorId, agentId, tool, task, since, until, cursor, limit } = query;
  if (cursor && !cursor.startsWith("evt_")) throw badCursor();
  const filter = and(
    type ? eq(unindexed(events.type), type) : undefined,
    actorId ? eq(unindexed(events.actorId), actorId) : undefined,
    agentId ? eq(events.agentId, agentId) : undefined,
    tool ? eq(sql`+${toolOfEvent}`, tool) : undefined,
    task ? eq(unindexed(events.task), task) : undefined,
    query.withoutRuledCalls ? notInArray(events.type, RULED_CALLS) : undefined,
    gte(events.id, idFrom(since ? Date.parse(since) : 0)),
    until ? lt(events.id, idFrom(Date.parse(until))) : undefined,
    cursor ? lt(events.id, cursor) : undefined,
  );
  const newest = indexedSearches(query).map((search) =>
    db
      .select({ id: events.id })
      .from(events)
      .where(and(search, filter))
      .orderBy(desc(events.id))
      .limit(limit + 1),
  );
  const rows = await db
    .select({ event: events.event })
    .from(events)
    .where(
      inArray(
        events.id,
        sql`(${sql.join(
          newest.map((ids) => sql`select id from ${ids}`),
          sql` union all `,
        )})`,
      ),
    )
    .orderBy(desc(events.id))
    .limit(limit + 1);
  const items = rows.slice(0, limit).map(({ event }) => event);
  return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
}

/** What every member and agent is called, by id, with those that are gone. */
export async function namesInLog(db: Records): Promise<Record<string, string>> {
  const named = (table: typeof members | typeof agents) =>
    db.select({ id: table.id, name: table.name }).from(table).where(gte(table.createdAt, 0));
  const rows = await db.batch([named(members), named(agents)]);
  return Object.fromEntries(rows.flat().map(({ id, name }) => [id, name]));
}
