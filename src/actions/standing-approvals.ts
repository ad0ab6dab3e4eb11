import type { StandingApproval, StandingApprovalQuery } from "../contract/standing-approval.ts";
import type { Page } from "../contract/values.ts";
import { recordsOf } from "../records/database.ts";
import { findStanding, markRevoked, pageOfStanding } from "../records/standing-approvals.ts";
import { isAdmin, notFound, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { effects, requireAllowed } from "../rules/authority.ts";
import { iso } from "../rules/time.ts";
import { restoredAt } from "../session/transaction.ts";
import { administer, type Context } from "./context.ts";

export function listStanding(
  { env, actor }: Context,
  query: StandingApprovalQuery,
): Promise<Page<StandingApproval>> {
  const member = requireMember(actor, "read");
  requireWholeWorkspace(member);
  return pageOfStanding(recordsOf(env), isAdmin(member) ? null : member.agentIds, query, restoredAt(env));
}

/** Anyone who may stop the agent's runs may do this, since it only makes the agent ask more. */
export async function revokeStanding(context: Context, id: string): Promise<StandingApproval> {
  requireWholeWorkspace(requireMember(context.actor, "read"));
  const db = recordsOf(context.env);
  const standing = await findStanding(db, id);
  if (!standing) throw notFound("standing approval");
  const agentId = standing.agent.id;
  requireAllowed(context, { agentId }, effects.control, "standing approval");
  if (standing.revokedAt) return standing;
  const now = Date.now();
  const entry = {
    type: "standing.revoked",
    subject: id,
    agentId,
    data: { offer: standing.offer, tool: standing.tool },
  };
  await administer(context, entry, [markRevoked(db, id, now)]);
  return { ...standing, revokedAt: iso(now) };
}
