import { and, eq, gt, isNull, sql } from "drizzle-orm";
import type { MemberActor } from "../rules/access.ts";
import { GROUP_CHANNEL, groupReader, type Subscription } from "../rules/subscription.ts";
import type { Records } from "./database.ts";
import { groupsOfMember } from "./groups.ts";
import { agentIdsOfMember } from "./members.ts";
import { members } from "./schema/access.ts";
import { destinations } from "./schema/destinations.ts";

/** In a query on `destinations`: the handle of the group that the row stands for, as a JSON array. */
const groupOfDestination = sql<string>`(select json_group_array(handle) from groups
  where groups.id = json_extract(destinations.config, '$.groupId'))`;

/** A group's destination as its reader. It is in no group once that has been deleted. */
export async function findGroupReader(db: Records, id: string): Promise<MemberActor> {
  const row = await db
    .select({ groups: groupOfDestination })
    .from(destinations)
    .where(eq(destinations.id, id))
    .get();
  return groupReader(JSON.parse(row?.groups ?? "[]"));
}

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
      groups: sql<string>`iif(${channel} = ${GROUP_CHANNEL}, ${groupOfDestination}, ${groupsOfMember})`.as(
        "group_handles",
      ),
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
  if (row.channel === GROUP_CHANNEL) return { ...row, member: groupReader(JSON.parse(groups)) };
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
