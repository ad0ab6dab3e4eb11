import { eq } from "drizzle-orm";
import { mintLink } from "../auth/credentials.ts";
import type { Member, MemberChange, MemberInput } from "../contract/access.ts";
import { Problem } from "../contract/errors.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import { dismissCouriers } from "../delivery/courier/stub.ts";
import { recordsOf } from "../records/database.ts";
import { findMember, pageOfMembers, viewMember } from "../records/members.ts";
import { credentials, members, responders, signInLinks } from "../records/schema/access.ts";
import { destinations } from "../records/schema/destinations.ts";
import { passkeys } from "../records/schema/passkeys.ts";
import { notFound, requireAdmin, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { newId } from "../rules/ids.ts";
import { signInUrl } from "../rules/links.ts";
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

export function listMembers(context: Context, query: PageQuery): Promise<Page<Member>> {
  requireWholeWorkspace(requireMember(context.actor, "read"));
  return pageOfMembers(recordsOf(context.env), query);
}

export async function inviteMember(
  context: Context,
  input: MemberInput,
): Promise<{ member: Member; signInUrl: string }> {
  requireAdmin(context.actor, "admin");
  const db = recordsOf(context.env);
  const row = { ...input, id: newId("mem"), createdAt: Date.now() };
  const link = mintLink(db, row.id, INVITATION_LIFETIME);
  await administer(context, { type: "member.invited", subject: row.id, data: input }, [
    db.insert(members).values(row),
    ...link.writes,
  ]);
  return { member: viewMember(row), signInUrl: signInUrl(context.origin, link.code) };
}

export async function newSignInLink(
  context: Context,
  id: string,
  lifetime = INVITATION_LIFETIME,
): Promise<{ signInUrl: string }> {
  await managedMember(context, id);
  const link = mintLink(recordsOf(context.env), id, lifetime);
  await administer(context, { type: "member.link_made", subject: id }, link.writes);
  return { signInUrl: signInUrl(context.origin, link.code) };
}

export async function changeMember(context: Context, id: string, change: MemberChange): Promise<Member> {
  const member = await managedMember(context, id);
  const { name = member.name, role = member.role } = change;
  if (role !== member.role) {
    requireAdmin(context.actor, "admin");
    if (member.role === "owner") throw new Problem("forbidden", "The owner's role cannot change.");
  }
  const write = recordsOf(context.env)
    .update(members)
    .set({ name, ...(role !== member.role && { role }) })
    .where(eq(members.id, id));
  await administer(context, { type: "member.changed", subject: id, data: { name, role } }, [write]);
  return { ...member, name, role };
}

/** Their agents keep working, for the admins and the other responders. */
export async function removeMember(context: Context, id: string): Promise<Member> {
  requireAdmin(context.actor, "admin");
  const member = await existing(context, id);
  if (member.role === "owner") throw new Problem("forbidden", "The owner cannot be removed.");
  const db = recordsOf(context.env);
  const now = Date.now();
  await administer(context, { type: "member.removed", subject: id, data: { name: member.name } }, [
    db.update(members).set({ removedAt: now }).where(eq(members.id, id)),
    db.delete(credentials).where(eq(credentials.ownerId, id)),
    db.delete(passkeys).where(eq(passkeys.memberId, id)),
    db.delete(signInLinks).where(eq(signInLinks.memberId, id)),
    db.delete(responders).where(eq(responders.memberId, id)),
    db.update(destinations).set({ disabledAt: now }).where(eq(destinations.memberId, id)),
  ]);
  await dismissCouriers(
    context.env,
    await db.select({ id: destinations.id }).from(destinations).where(eq(destinations.memberId, id)),
  );
  return member;
}
