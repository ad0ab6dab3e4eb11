import type { Page, PageQuery } from "../contract/values.ts";
import { dismissCouriers } from "../delivery/courier/stub.ts";
import type { AuditEntry } from "../records/audit.ts";
import { recordsOf } from "../records/database.ts";
import {
  type Destination,
  deleteDestination,
  findDestination,
  pageOfDestinations,
} from "../records/destinations.ts";
import {
  isAdmin,
  type MemberActor,
  notFound,
  requireMember,
  requireWholeWorkspace,
} from "../rules/access.ts";
import { iso } from "../rules/time.ts";
import { administer, type Context } from "./context.ts";

/** A destination's address can be a secret in itself, so even reading one takes the `admin` scope. */
export function requireKeeper({ actor }: Context): MemberActor {
  requireWholeWorkspace(actor);
  return requireMember(actor, "admin");
}

/** Members manage their own destinations, and admins manage everyone's. */
export async function managedDestination(
  context: Context,
  channel: string,
  id: string,
  what: string,
): Promise<Destination> {
  const member = requireKeeper(context);
  const destination = await findDestination(recordsOf(context.env), id);
  if (destination?.channel !== channel || !(isAdmin(member) || destination.memberId === member.id))
    throw notFound(what);
  return destination;
}

export function listOwnDestinations<Item>(
  context: Context,
  channel: string,
  query: PageQuery,
  view: (destination: Destination) => Item,
): Promise<Page<Item>> {
  return pageOfDestinations(
    recordsOf(context.env),
    { channel, memberId: requireKeeper(context).id },
    query,
    view,
  );
}

export async function removeDestination(
  context: Context,
  destination: Destination,
  type: AuditEntry["type"],
): Promise<void> {
  const { id, agentId } = destination;
  await administer(context, { type, subject: id, agentId }, [deleteDestination(recordsOf(context.env), id)]);
  await dismissCouriers(context.env, [destination]);
}

/** What every kind of destination shows. */
export function viewDestination({ id, memberId, createdAt, failingSince, lastError }: Destination) {
  return { id, memberId, failingSince: iso(failingSince), lastError, createdAt: iso(createdAt) };
}
