import type { StatisticsQuery, ToolStatistics } from "../contract/tool-statistics.ts";
import { recordsOf } from "../records/database.ts";
import { agentPolicies } from "../records/policies.ts";
import { approvalsSince, loadApprovals, ruledByDay } from "../records/tool-calls.ts";
import { isAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { countCalls, wasAsked } from "../rules/policy/statistics.ts";
import { oftenApproved } from "../rules/policy/suggestions.ts";
import { DAY, iso } from "../rules/time.ts";
import { readAgent } from "./agents.ts";
import type { Context } from "./context.ts";

/** What became of the tool calls of the agents that the caller is entitled to. */
export async function toolStatistics(
  context: Context,
  { agentId, days }: StatisticsQuery,
): Promise<ToolStatistics> {
  const member = requireMember(context.actor, "read");
  requireWholeWorkspace(member);
  const entitled = isAdmin(member) ? null : member.agentIds;
  const among = agentId === undefined ? entitled : [(await readAgent(context, agentId)).id];
  const db = recordsOf(context.env);
  const now = Date.now();
  const since = (Math.floor(now / DAY) - days + 1) * DAY;
  const starts = Array.from({ length: days }, (_, day) => since + day * DAY);
  const [{ rows, cutAt }, ruled] = await Promise.all([
    approvalsSince(db, among, since),
    ruledByDay(db, among, starts),
  ]);

  const { retentionDays, toolPolicy: workspace } = context.settings;
  const wholeAfter = Math.max(cutAt ?? 0, retentionDays === null ? 0 : now - retentionDays * DAY);
  const byDay = Map.groupBy(rows, ({ createdAt }) => Math.floor((createdAt - since) / DAY));
  const counted = starts.map((start, day) => {
    const counts = countCalls(byDay.get(day) ?? [], ruled.slice(day, day + 1));
    return { date: iso(start).slice(0, 10), ...counts, partial: counts.partial || start <= wholeAfter };
  });

  const approved = await loadApprovals(
    db,
    rows.filter((row) => row.status === "approved" && wasAsked(row)),
  );
  const policies = await agentPolicies(db, [...new Set(approved.records.map(({ agent }) => agent.id))]);
  const often = oftenApproved(approved.records, (id) => {
    const agent = policies.get(id);
    return agent && { agent, workspace };
  });
  return {
    days: counted,
    total: { ...countCalls(rows, ruled), partial: counted.some(({ partial }) => partial) },
    oftenApproved: often.items,
    oftenApprovedTruncated: cutAt !== null || approved.truncated || often.truncated,
  };
}
