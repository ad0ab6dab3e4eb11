import { z } from "zod";
import { invalid } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import type { ExportQuery } from "../contract/workspace.ts";
import { requireAdmin } from "../rules/access.ts";
import { listAgents } from "./agents.ts";
import { listAudit } from "./audit.ts";
import { administer, type Context } from "./context.ts";
import { listGroups } from "./groups.ts";
import { listMembers } from "./members.ts";
import { listAsks } from "./read-asks.ts";
import { listSessions } from "./sessions.ts";
import { listStanding } from "./standing-approvals.ts";
import { listTasks } from "./tasks.ts";

export interface ExportLine {
  type: string;
  data: unknown;
}

const lists: Record<string, (context: Context, query: PageQuery) => Promise<Page<unknown>>> = {
  member: (context, query) => listMembers(context, { ...query, include: "removed" }),
  agent: (context, query) => listAgents(context, { ...query, include: "revoked" }),
  group: listGroups,
  standingApproval: listStanding,
  task: listTasks,
  session: listSessions,
  ask: listAsks,
  event: listAudit,
};

const types = Object.keys(lists);

/** Where an export stands: in which list, where in that list, and after how many lines. */
const Position = z.object({
  type: z.string().refine((type) => types.includes(type)),
  cursor: z.string().optional(),
  count: z.int().min(0),
});
type Position = z.infer<typeof Position>;

function positionOf(cursor: string): Position {
  try {
    return Position.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw invalid("cursor", "Not a cursor. Pass the `cursor` of the last line before, unchanged.");
  }
}

/** One page of one list, and where to go on. The first part begins with the settings, and the last has `end`. */
async function readPart(context: Context, from: Position | null, limit: number) {
  const { type, cursor, count: before } = from ?? { type: types[0] as string, cursor: undefined, count: 0 };
  const page = await (lists[type] as (typeof lists)[string])(context, { cursor, limit });
  const lines: ExportLine[] = page.items.map((data) => ({ type, data }));
  if (!from) lines.unshift({ type: "settings", data: context.settings });
  const count = before + lines.length;
  const nextType = page.next ? type : types[types.indexOf(type) + 1];
  // A stream that breaks off still began with 200, so a reader needs a way to know that it is whole.
  if (!nextType) lines.push({ type: "end", data: { lines: count } });
  const next: Position | null = nextType ? { type: nextType, cursor: page.next ?? undefined, count } : null;
  return { lines, next };
}

async function* everyPart(context: Context): AsyncIterable<ExportLine> {
  let from: Position | null = null;
  do {
    const { lines, next } = await readPart(context, from, limits.pageSize);
    yield* lines;
    from = next;
  } while (from);
}

/**
 * The whole workspace, as the API shows it. It holds no key, token or secret. Cloudflare limits a request's
 * queries, so a `limit` or a `cursor` asks for one part, whose last line says where to go on.
 */
export async function exportWorkspace(
  context: Context,
  { cursor, limit }: ExportQuery = {},
): Promise<AsyncIterable<ExportLine> | ExportLine[]> {
  requireAdmin(context.actor, "admin");
  if (!cursor) await administer(context, { type: "workspace.exported", subject: "workspace" }, []);
  if (!cursor && !limit) return everyPart(context);
  const { lines, next } = await readPart(
    context,
    cursor ? positionOf(cursor) : null,
    limit ?? limits.pageSize,
  );
  if (!next) return lines;
  return [
    ...lines,
    { type: "next", data: { cursor: Buffer.from(JSON.stringify(next)).toString("base64url") } },
  ];
}
