import { and, eq, gt, isNull } from "drizzle-orm";
import type { Listener } from "../rules/audience.ts";
import type { Records } from "./database.ts";
import { agentIdsOfMember } from "./members.ts";
import { members } from "./schema/access.ts";
import { destinations } from "./schema/destinations.ts";

/** Every working destination of a present member. */
export function audienceQuery(db: Records) {
  const { id, agentId, types } = destinations;
  return db
    .select({ id, agentId, types, role: members.role, entitledTo: agentIdsOfMember.as("entitled_to") })
    .from(destinations)
    .crossJoin(members)
    .where(
      and(isNull(destinations.disabledAt), eq(members.id, destinations.memberId), isNull(members.removedAt)),
    );
}

export function listenerOf(row: Awaited<ReturnType<typeof audienceQuery>>[number]): Listener {
  return { ...row, entitledTo: JSON.parse(row.entitledTo) };
}

/** Disabled destinations want no news, but their couriers may still hold copies to erase. */
export async function restingListeners(db: Records): Promise<Listener[]> {
  const rows = await db
    .select({ id: destinations.id })
    .from(destinations)
    .where(gt(destinations.disabledAt, 0));
  return rows.map(({ id }) => ({ id, role: "member", entitledTo: [], agentId: null, types: [] }));
}
