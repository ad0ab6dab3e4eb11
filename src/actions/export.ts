import { limits } from "../contract/limits.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import { everyItem } from "../records/paging.ts";
import { requireAdmin } from "../rules/access.ts";
import { listAgents } from "./agents.ts";
import { administer, type Context } from "./context.ts";
import { listMembers } from "./members.ts";
import { listAsks } from "./read-asks.ts";
import { listSessions } from "./sessions.ts";
import { listTasks } from "./tasks.ts";
import { listAudit } from "./workspace.ts";

export interface ExportLine {
  type: string;
  data: unknown;
}

const lists: Record<string, (context: Context, query: PageQuery) => Promise<Page<unknown>>> = {
  member: listMembers,
  agent: listAgents,
  task: listTasks,
  session: listSessions,
  ask: listAsks,
  event: listAudit,
};

async function* lines(context: Context): AsyncIterable<ExportLine> {
  yield { type: "settings", data: context.settings };
  let count = 1;
  for (const [type, list] of Object.entries(lists)) {
    for await (const data of everyItem((cursor) => list(context, { cursor, limit: limits.pageSize }))) {
      yield { type, data };
      count++;
    }
  }
  // A stream that breaks off still began with 200, so a reader needs a way to know that it is whole.
  yield { type: "end", data: { lines: count } };
}

/** The whole workspace, as the API shows it. It holds no key, token or secret. */
export async function exportWorkspace(context: Context): Promise<AsyncIterable<ExportLine>> {
  requireAdmin(context.actor, "admin");
  await administer(context, { type: "workspace.exported", subject: "workspace" }, []);
  return lines(context);
}
