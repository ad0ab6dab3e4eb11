import type { AuditEvent, AuditFilter, AuditQuery } from "../contract/audit.ts";
import { limits } from "../contract/limits.ts";
import type { Page } from "../contract/values.ts";
import { listEvents, namesInLog } from "../records/audit.ts";
import { recordsOf } from "../records/database.ts";
import { everyItem } from "../records/paging.ts";
import { groundsOf, loggedName } from "../rules/audit.ts";
import type { Context } from "./context.ts";
import { requireOverseer } from "./workspace.ts";

export function listAudit(context: Context, query: AuditQuery): Promise<Page<AuditEvent>> {
  requireOverseer(context);
  return listEvents(recordsOf(context.env), query);
}

export function wholeAudit(context: Context, filter: AuditFilter): AsyncIterable<AuditEvent> {
  requireOverseer(context);
  return everyItem((cursor) => listAudit(context, { ...filter, cursor, limit: limits.pageSize }));
}

function cellsOf(event: AuditEvent, names: Record<string, string>) {
  const { id, at, type, by, via, subject, agentId, task, data } = event;
  return {
    id,
    at,
    type,
    status: typeof data.status === "string" ? data.status : null,
    by: by && loggedName(by),
    actorId: by?.id,
    via,
    subject,
    agent: agentId && names[agentId],
    agentId,
    task,
    ...groundsOf(event, names),
    data: JSON.stringify(data),
  };
}

const COLUMNS: (keyof ReturnType<typeof cellsOf>)[] = [
  "id",
  "at",
  "type",
  "status",
  "by",
  "actorId",
  "via",
  "subject",
  "agent",
  "agentId",
  "task",
  "tool",
  "rule",
  "standing",
  "route",
  "votes",
  "data",
];

/** The log as a table: the columns' names, and then a row for each event. */
export function auditTable(context: Context, filter: AuditFilter): AsyncIterable<string[]> {
  // Outside the generator, so that a refusal comes before the reply has begun.
  const events = wholeAudit(context, filter);
  async function* rows() {
    const names = await namesInLog(recordsOf(context.env));
    yield COLUMNS;
    for await (const event of events) {
      const cells = cellsOf(event, names);
      yield COLUMNS.map((column) => cells[column] ?? "");
    }
  }
  return rows();
}
