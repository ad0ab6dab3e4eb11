import { dropLink, dropLinksOf, findLink, mintLink, pageOfLinks } from "../auth/sign-in-links.ts";
import type { SignInLink, SignInLinkInput, SignInLinkQuery } from "../contract/access.ts";
import { Problem } from "../contract/errors.ts";
import type { Page } from "../contract/values.ts";
import { recordsOf } from "../records/database.ts";
import { isAdmin, requireAdmin, requireMember } from "../rules/access.ts";
import { signInUrl } from "../rules/links.ts";
import { administer, type Context } from "./context.ts";
import { managedMember } from "./members.ts";
import { INVITATION_LIFETIME } from "./sign-in.ts";

export async function newSignInLink(
  context: Context,
  memberId: string,
  { revokeOthers = false, lifetime = INVITATION_LIFETIME }: SignInLinkInput & { lifetime?: number } = {},
): Promise<{ signInUrl: string }> {
  await managedMember(context, memberId);
  const db = recordsOf(context.env);
  const link = mintLink(db, memberId, lifetime);
  await administer(
    context,
    { type: "member.link_made", subject: memberId, data: { linkId: link.id, revokeOthers } },
    [...(revokeOthers ? [dropLinksOf(db, memberId)] : []), ...link.writes],
  );
  return { signInUrl: signInUrl(context.origin, link.code) };
}

/** The links that are neither used nor expired. Members see their own, and admins everyone's. */
export function listSignInLinks({ env, actor }: Context, query: SignInLinkQuery): Promise<Page<SignInLink>> {
  const { id } = requireMember(actor, "admin");
  const memberId = query.memberId ?? (isAdmin(actor) ? null : id);
  if (memberId !== id) requireAdmin(actor, "admin");
  return pageOfLinks(recordsOf(env), memberId, query);
}

export async function revokeSignInLink(context: Context, id: string): Promise<SignInLink> {
  requireMember(context.actor, "admin");
  const db = recordsOf(context.env);
  const link = await findLink(db, id);
  if (!link)
    throw new Problem(
      "not_found",
      "No such link is open. It may have been used or revoked, or have expired.",
    );
  await managedMember(context, link.memberId);
  await administer(context, { type: "member.link_revoked", subject: link.memberId, data: { linkId: id } }, [
    dropLink(db, id),
  ]);
  return link;
}
