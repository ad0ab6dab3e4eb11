import { eq } from "drizzle-orm";
import {
  type CreationOptions,
  creationOptions,
  hostOf,
  type RequestOptions,
  requestOptions,
  verifyAssertion,
  verifyCreation,
} from "../auth/webauthn.ts";
import { invalid, Problem } from "../contract/errors.ts";
import type { Assertion, Passkey, PasskeyInput } from "../contract/passkey.ts";
import { recordsOf } from "../records/database.ts";
import { findMember } from "../records/members.ts";
import { findPasskey, passkeysOf, viewPasskey } from "../records/passkeys.ts";
import { passkeys } from "../records/schema/passkeys.ts";
import { notFound, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { newId } from "../rules/ids.ts";
import { administer, type Context, type Visit } from "./context.ts";
import { admit, type MemberGrant, type SignedIn } from "./sign-in.ts";

const MOST_PASSKEYS = 20;

export async function listPasskeys({ env, actor }: Context): Promise<Passkey[]> {
  requireWholeWorkspace(actor);
  return (await passkeysOf(recordsOf(env), requireMember(actor, "read").id)).map(viewPasskey);
}

async function withRoomForOne({ env, actor }: Context) {
  const member = requireMember(actor, "admin");
  const has = await passkeysOf(recordsOf(env), member.id);
  if (has.length < MOST_PASSKEYS) return { member, has };
  throw invalid("", `You have ${MOST_PASSKEYS} passkeys, which is the limit. Remove one first.`);
}

/** What a browser needs to make a passkey for the caller. */
export async function beginPasskey(context: Context): Promise<CreationOptions> {
  const { member, has } = await withRoomForOne(context);
  return creationOptions(context, member, has);
}

export async function addPasskey(context: Context, { label, credential }: PasskeyInput): Promise<Passkey> {
  const { member } = await withRoomForOne(context);
  const db = recordsOf(context.env);
  const key = await verifyCreation(context, member, credential);
  if (!key) {
    throw invalid(
      "credential",
      `The passkey could not be checked. Make it again on ${context.origin}, within five minutes.`,
    );
  }
  if (await findPasskey(db, key.credentialId)) throw invalid("credential", "This passkey was added before.");
  const row = {
    ...key,
    id: newId("pky"),
    memberId: member.id,
    host: hostOf(context),
    label,
    createdAt: Date.now(),
    lastUsedAt: null,
  };
  await administer(context, { type: "passkey.added", subject: row.id, data: { label } }, [
    db.insert(passkeys).values(row),
  ]);
  return viewPasskey(row);
}

export async function removePasskey(context: Context, id: string): Promise<Passkey> {
  requireMember(context.actor, "admin");
  const passkey = (await listPasskeys(context)).find((own) => own.id === id);
  if (!passkey) throw notFound("passkey");
  await administer(context, { type: "passkey.removed", subject: id, data: { label: passkey.label } }, [
    recordsOf(context.env).delete(passkeys).where(eq(passkeys.id, id)),
  ]);
  return passkey;
}

export function beginPasskeySignIn(visit: Visit): Promise<RequestOptions> {
  return requestOptions(visit);
}

export async function signInByPasskey(
  visit: Visit,
  assertion: Assertion,
  grant: MemberGrant,
): Promise<SignedIn> {
  const db = recordsOf(visit.env);
  const passkey = await findPasskey(db, assertion.id);
  const member = passkey && (await findMember(db, passkey.memberId));
  if (!passkey || !member) {
    throw new Problem(
      "unauthenticated",
      "This passkey is not known here: it may have been removed. Ask an admin for a sign-in link.",
    );
  }
  const counter = await verifyAssertion(visit, passkey, assertion);
  if (counter === null) throw new Problem("unauthenticated", "The passkey could not be checked. Try again.");
  await db.update(passkeys).set({ counter, lastUsedAt: Date.now() }).where(eq(passkeys.id, passkey.id));
  return admit(visit, member, grant, "passkey");
}
