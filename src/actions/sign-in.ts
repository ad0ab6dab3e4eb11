import { type Grant, mintCredential } from "../auth/credentials.ts";
import { linkCodesIn, sameSecret } from "../auth/secrets.ts";
import { linkHolder, mintLink, spendLink } from "../auth/sign-in-links.ts";
import type { Member, SetupInput } from "../contract/access.ts";
import { invalid, Problem } from "../contract/errors.ts";
import { atomically, recordsOf } from "../records/database.ts";
import { findMember, findOwner } from "../records/members.ts";
import { members } from "../records/schema/access.ts";
import type { MemberActor } from "../rules/access.ts";
import { newId } from "../rules/ids.ts";
import { signInUrl } from "../rules/links.ts";
import { DAY } from "../rules/time.ts";
import { administer, type Visit } from "./context.ts";

export const INVITATION_LIFETIME = 7 * DAY;

export const SPENT_LINK =
  "That sign-in link has been used, or has expired or been revoked. Each one works once. Ask an admin for a new one.";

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

export async function hasOwner({ env }: Visit): Promise<boolean> {
  return (await findOwner(recordsOf(env))) !== null;
}

/** Creates the owner, or lets the existing one back in. */
export async function admitOwner(
  visit: Visit,
  { token, name }: SetupInput,
  grant: MemberGrant,
): Promise<SignedIn> {
  requireSetupToken(visit, token);
  const db = recordsOf(visit.env);
  const id = newId("mem");
  // A unique index allows one owner, so two first calls at once agree on who it is.
  if (name)
    await db.insert(members).values({ id, name, role: "owner", createdAt: Date.now() }).onConflictDoNothing();
  const owner = await findOwner(db);
  if (!owner) throw invalid("name", "There is no owner yet. Give a name for them.");
  const type = owner.id === id ? "workspace.created" : "owner.recovered";
  await administer(actingAs(visit, owner), { type, subject: owner.id }, []);
  return admit(visit, owner, grant, "setup");
}

/** The same for a program, which gets a token, and a link for a browser. */
export async function setUp(
  visit: Visit,
  input: SetupInput,
): Promise<SignedIn & { signInUrl: string; warnings: string[] }> {
  const { member, token } = await admitOwner(visit, input, { kind: "token", scope: "admin", label: "Setup" });
  const db = recordsOf(visit.env);
  const link = mintLink(db, member.id, INVITATION_LIFETIME);
  await atomically(db, link.writes);
  // `holdpoint sign-in-link` sends the machine's user name each time, which must not rename the owner.
  const warnings =
    input.name && input.name !== member.name
      ? [`name: The owner exists, and keeps their name. PATCH /v1/members/${member.id} changes it.`]
      : [];
  return { member, token, signInUrl: signInUrl(visit.origin, link.code), warnings };
}

/** Whose link it is, if it still works. Looking spends nothing. */
export async function peekAtLink({ env }: Visit, pasted: string): Promise<Member | null> {
  const db = recordsOf(env);
  const [code] = linkCodesIn(pasted);
  const memberId = code && (await linkHolder(db, code));
  return memberId ? findMember(db, memberId) : null;
}

/** Takes a code, or a link, as it was pasted. */
export async function signIn(visit: Visit, pasted: string, grant: MemberGrant): Promise<SignedIn> {
  const refusal = (detail: string) => new Problem("unauthenticated", detail);
  const [code, another] = linkCodesIn(pasted);
  if (!code) throw refusal("That is not a whole sign-in link. Copy all of it, to its last character.");
  if (another) throw refusal("That holds more than one sign-in link. Give only one.");
  const db = recordsOf(visit.env);
  const memberId = await spendLink(db, code);
  const member = memberId && (await findMember(db, memberId));
  if (!member) throw refusal(SPENT_LINK);
  return admit(visit, member, grant, "link");
}
