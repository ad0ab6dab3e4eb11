import { eq, inArray } from "drizzle-orm";
import { dropLinksOf, mintLink } from "../auth/sign-in-links.ts";
import type { Member, MemberChange, MemberInput, MemberQuery, MemberRemoval } from "../contract/access.ts";
import { invalid, Problem } from "../contract/errors.ts";
import type { Named, Page } from "../contract/values.ts";
import { dismissCouriers } from "../delivery/courier/stub.ts";
import { operatedBy } from "../records/agents.ts";
import { appendEvents, auditEvent } from "../records/audit.ts";
import { listOf, recordsOf, type Write } from "../records/database.ts";
import { findMember, pageOfMembers, viewMember } from "../records/members.ts";
import { agents, credentials, members, responders } from "../records/schema/access.ts";
import { destinations } from "../records/schema/destinations.ts";
import { groupMembers } from "../records/schema/groups.ts";
import { passkeys } from "../records/schema/passkeys.ts";
import { actOf, notFound, requireAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { changesTo } from "../rules/changes.ts";
import { newId } from "../rules/ids.ts";
import { signInUrl } from "../rules/links.ts";
import { iso } from "../rules/time.ts";
import { commitRevocation, noSuchMember } from "./agents.ts";
import { administer, type Context } from "./context.ts";
import { INVITATION_LIFETIME } from "./sign-in.ts";

async function existing({ env }: Context, id: string): Promise<Member> {
  const member = await findMember(recordsOf(env), id);
  if (!member) throw notFound("member");
  return member;
}

/** Members manage themselves, and admins manage everyone but the owner. */
export async function managedMember(context: Context, id: string): Promise<Member> {
  if (requireMember(context.actor, "admin").id === id) return existing(context, id);
  requireAdmin(context.actor, "admin");
  const member = await existing(context, id);
  if (member.role === "owner") throw new Problem("forbidden", "Only the owner may do this to the owner.");
  return member;
}

export function listMembers(context: Context, query: MemberQuery): Promise<Page<Member>> {
  requireWholeWorkspace(requireMember(context.actor, "read"));
  return pageOfMembers(recordsOf(context.env), query);
}

export async function inviteMember(
  context: Context,
  input: MemberInput,
): Promise<{ member: Member; signInUrl: string }> {
  requireAdmin(context.actor, "admin");
  const db = recordsOf(context.env);
  const row = { ...input, id: newId("mem"), createdAt: Date.now(), removedAt: null, undoSeconds: null };
  const link = mintLink(db, row.id, INVITATION_LIFETIME);
  await administer(context, { type: "member.invited", subject: row.id, data: input }, [
    db.insert(members).values(row),
    ...link.writes,
  ]);
  return { member: viewMember(row), signInUrl: signInUrl(context.origin, link.code) };
}

export async function changeMember(
  context: Context,
  id: string,
  { undoSeconds, ...change }: MemberChange,
): Promise<Member> {
  const member = await managedMember(context, id);
  const { name = member.name, role = member.role } = change;
  if (role !== member.role) {
    requireAdmin(context.actor, "admin");
    if (member.role === "owner") throw new Problem("forbidden", "The owner's role cannot change.");
  }
  if (undoSeconds !== undefined) {
    // A preference gives nobody any access, so it is not in the audit log.
    await recordsOf(context.env).update(members).set({ undoSeconds }).where(eq(members.id, id));
    member.undoSeconds = undoSeconds;
    if (Object.keys(change).length === 0) return member;
  }
  const changes = changesTo(member, change);
  const changed = { ...(changes.name && { name }), ...(changes.role && { role }) };
  await administer(
    context,
    { type: "member.changed", subject: id, data: { name, role, changes } },
    Object.keys(changed).length > 0
      ? [recordsOf(context.env).update(members).set(changed).where(eq(members.id, id))]
      : [],
  );
  return { ...member, name, role };
}

async function transferAgents(
  context: Context,
  operated: Named[],
  from: string,
  to?: string,
): Promise<Write[]> {
  const db = recordsOf(context.env);
  if (!to) throw invalid("to", "Name the member who takes the agents over.");
  if (to === from || !(await findMember(db, to))) throw noSuchMember("to");
  const ids = operated.map(({ id }) => id);
  const data = { operatorId: to, changes: changesTo({ operatorId: from }, { operatorId: to }) };
  const events = ids.map((id) =>
    auditEvent(actOf(context), { type: "agent.changed", subject: id, agentId: id, data }),
  );
  return [
    db
      .update(agents)
      .set({ operatorId: to })
      .where(inArray(agents.id, listOf(ids))),
    ...appendEvents(db, events),
  ];
}

/** Unless they are revoked, their agents keep working, for the admins and the other responders. */
export async function removeMember(context: Context, id: string, removal: MemberRemoval): Promise<Member> {
  requireAdmin(context.actor, "admin");
  const member = await existing(context, id);
  if (member.role === "owner") throw new Problem("forbidden", "The owner cannot be removed.");
  const db = recordsOf(context.env);
  if (removal.to && removal.agents !== "transfer")
    throw invalid("to", "This goes only with agents=transfer.");
  const operated = await operatedBy(db, id);
  const transfers =
    removal.agents === "transfer" ? await transferAgents(context, operated, id, removal.to) : [];
  // First, so that after a failure the member is still there, and the same request finishes the work.
  if (removal.agents === "revoke") for (const agent of operated) await commitRevocation(context, agent);
  const now = Date.now();
  const data = { name: member.name, agents: removal.agents, agentIds: operated.map((agent) => agent.id) };
  await administer(context, { type: "member.removed", subject: id, data }, [
    ...transfers,
    db.update(members).set({ removedAt: now }).where(eq(members.id, id)),
    db.delete(credentials).where(eq(credentials.ownerId, id)),
    db.delete(passkeys).where(eq(passkeys.memberId, id)),
    dropLinksOf(db, id),
    db.delete(responders).where(eq(responders.memberId, id)),
    db.delete(groupMembers).where(eq(groupMembers.memberId, id)),
    db.update(destinations).set({ disabledAt: now }).where(eq(destinations.memberId, id)),
  ]);
  await dismissCouriers(
    context.env,
    await db.select({ id: destinations.id }).from(destinations).where(eq(destinations.memberId, id)),
  );
  return { ...member, removedAt: iso(now) };
}
