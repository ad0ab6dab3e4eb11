import { and, eq, gt, isNull } from "drizzle-orm";
import type { Subscription } from "../rules/subscription.ts";
import type { Records } from "./database.ts";
import { groupsOfMember } from "./groups.ts";
import { agentIdsOfMember } from "./members.ts";
import { members } from "./schema/access.ts";
import { destinations } from "./schema/destinations.ts";

/** Every working destination of a present member. */
export function subscriptionsQuery(db: Records) {
  const { id, agentId, types, memberId, channel } = destinations;
  return db
    .select({
      id,
      agentId,
      types,
      memberId,
      channel,
      groups: groupsOfMember.as("group_handles"),
      role: members.role,
      agentIds: agentIdsOfMember.as("agent_ids"),
    })
    .from(destinations)
    .crossJoin(members)
    .where(
      and(isNull(destinations.disabledAt), eq(members.id, destinations.memberId), isNull(members.removedAt)),
    );
}

export type SubscriptionRow = Awaited<ReturnType<typeof subscriptionsQuery>>[number];

export function subscriptionOf({ memberId, role, agentIds, groups, ...row }: SubscriptionRow): Subscription {
  return {
    ...row,
    member: {
      type: "member",
      id: memberId,
      name: "",
      role,
      scope: "read",
      agentIds: JSON.parse(agentIds),
      groups: JSON.parse(groups),
    },
  };
}

export async function disabledDestinationIds(db: Records): Promise<string[]> {
  const rows = await db
    .select({ id: destinations.id })
    .from(destinations)
    .where(gt(destinations.disabledAt, 0));
  return rows.map(({ id }) => id);
}
