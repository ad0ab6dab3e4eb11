import { type Grant, linkHolder, mintCredential, mintLink, spendLink } from "../auth/credentials.ts";
import { sameSecret } from "../auth/secrets.ts";
import type { Member, SetupInput } from "../contract/access.ts";
import { Problem } from "../contract/errors.ts";
import { recordsOf } from "../records/database.ts";
import { findMember, findOwner } from "../records/members.ts";
import { members } from "../records/schema/access.ts";
import type { MemberActor } from "../rules/access.ts";
import { newId } from "../rules/ids.ts";
import { signInUrl } from "../rules/links.ts";
import { DAY } from "../rules/time.ts";
import { administer, type Visit } from "./context.ts";

export const INVITATION_LIFETIME = 7 * DAY;

export interface SignedIn {
  member: Member;
  token: string;
}

export type MemberGrant = Omit<Grant, "ownerId">;

function actingAs(visit: Visit, { id, name, role }: Member): Visit & { actor: MemberActor } {
  return { ...visit, actor: { type: "member", id, name, role, scope: "admin", agentIds: [] } };
}

/** Gives a credential to a member who has just proved who they are. `method` is how, for the audit log. */
export async function admit(
  visit: Visit,
  member: Member,
  grant: MemberGrant,
  method: string,
): Promise<SignedIn> {
  const { secret, credential, writes } = mintCredential(recordsOf(visit.env), {
    ...grant,
    ownerId: member.id,
  });
  const data = { method, credentialId: credential.id, kind: credential.kind, scope: credential.scope };
  await administer(actingAs(visit, member), { type: "member.signed_in", subject: member.id, data }, writes);
  return { member, token: secret };
}

function requireSetupToken({ env }: Visit, token: string): void {
  if (env.HOLDPOINT_SETUP_TOKEN && sameSecret(token, env.HOLDPOINT_SETUP_TOKEN)) return;
  throw new Problem(
    "unauthenticated",
    "That is not the setup token. It is the server's HOLDPOINT_SETUP_TOKEN.",
  );
}

/** Creates the owner, or lets the existing one back in. */
export async function setUp(
  visit: Visit,
  { token, name }: SetupInput,
  grant: MemberGrant = { kind: "token", scope: "admin", label: "Setup" },
): Promise<SignedIn & { signInUrl: string }> {
  requireSetupToken(visit, token);
  const db = recordsOf(visit.env);
  const id = newId("mem");
  // A unique index allows one owner, so two first calls at once agree on who it is.
  await db.insert(members).values({ id, name, role: "owner", createdAt: Date.now() }).onConflictDoNothing();
  const owner = await findOwner(db);
  if (!owner) throw new Problem("unavailable", "The owner could not be created. Try again.");
  const link = mintLink(db, owner.id, INVITATION_LIFETIME);
  await administer(
    actingAs(visit, owner),
    { type: owner.id === id ? "workspace.created" : "owner.recovered", subject: owner.id },
    link.writes,
  );
  return { ...(await admit(visit, owner, grant, "setup")), signInUrl: signInUrl(visit.origin, link.code) };
}

/** Whose link it is, if it still works. Looking spends nothing. */
export async function peekAtLink({ env }: Visit, code: string): Promise<Member | null> {
  const db = recordsOf(env);
  const memberId = await linkHolder(db, code);
  return memberId ? findMember(db, memberId) : null;
}

export async function signIn(visit: Visit, code: string, grant: MemberGrant): Promise<SignedIn> {
  const db = recordsOf(visit.env);
  const memberId = await spendLink(db, code);
  const member = memberId && (await findMember(db, memberId));
  if (!member)
    throw new Problem(
      "unauthenticated",
      "This sign-in link has been used, or has expired. Ask an admin for a new one.",
    );
  return admit(visit, member, grant, "link");
}
