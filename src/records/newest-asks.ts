import { inArray, type SQL, sql } from "drizzle-orm";
import { AskStatus } from "../contract/ask.ts";
import { listOf } from "./database.ts";
import { olderThan } from "./paging.ts";
import { asks } from "./schema/records.ts";

export interface Newest {
  status?: AskStatus;
  agentIds?: string[];
  since?: number;
  cursor?: string;
  /** Any further condition on `asks`. */
  where?: SQL;
  limit: number;
}

/** Every agent's id, with those that are revoked. */
export const everyAgent = sql`select id from agents where created_at >= 0`;

/**
 * Whether an ask is among the newest that match. `asks_by_status_and_agent` holds one list, in order of
 * time, for each status and agent. This merges those lists a row at a time and stops at the limit, as an
 * index on time alone would, but with no further row written for each ask.
 */
export function isAmongNewest({ status, agentIds, since = 0, cursor, where, limit }: Newest): SQL {
  const statuses = listOf(status ? [status] : AskStatus.options);
  const agents = agentIds ? sql`select distinct value as id from ${listOf(agentIds)}` : everyAgent;
  const first = (list: SQL, before = sql`true`) => sql`(
    select rowid from asks where (status, agent_id) = (${list}) and created_at >= ${since} and ${before}
    order by created_at desc, id desc limit 1)`;
  const columns = sql`head.rowid, head.status, head.agent_id, head.created_at, head.id`;
  // The `order by` of a recursive query makes its queue a priority queue. Without the pluses,
  // SQLite would seek by the time alone, and walk through all the asks of one millisecond for each.
  const newest = sql`(
    with recursive merged(row, list_status, list_agent, at, ask_id) as not materialized (
      select ${columns} from (${agents}) as agent cross join ${statuses} as each_status cross join asks as head
      on head.rowid = ${first(sql`each_status.value, agent.id`, olderThan(asks, cursor))}
      union all
      select ${columns} from merged cross join asks as head
      on head.rowid = ${first(sql`list_status, list_agent`, sql`(created_at, id) < (+at, +ask_id)`)}
      order by 4 desc, 5 desc)
    select row from merged cross join asks on asks.rowid = row where ${where ?? sql`true`} limit ${limit})`;
  return inArray(sql`${asks}.rowid`, newest);
}
