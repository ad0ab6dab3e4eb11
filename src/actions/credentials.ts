import {
  dropCredential,
  findCredential,
  type Grant,
  mintCredential,
  pageOfCredentials,
} from "../auth/credentials.ts";
import { forgetKnownAgents } from "../auth/identity.ts";
import type { Credential, Me, TokenInput } from "../contract/access.ts";
import type { Page, PageQuery } from "../contract/values.ts";
import { auditEvent } from "../records/audit.ts";
import { recordsOf } from "../records/database.ts";
import { findMember } from "../records/members.ts";
import { actOf, notFound, requireMember, requireWholeWorkspace } from "../rules/access.ts";
import { workspaceOf } from "../stubs.ts";
import { managedAgent } from "./agents.ts";
import { administer, type Context } from "./context.ts";
import { callingAgent } from "./create-ask.ts";
import { unsubscribeBrowser } from "./push.ts";

/** An agent has keys of its own, and keys that mint links for its guests. */
export type KeyKind = "key" | "guest";

const isAgents = (kind: Credential["kind"]): boolean => kind === "key" || kind === "guest";

export async function whoAmI(context: Context): Promise<Me> {
  const { actor, env } = context;
  if (actor.type === "agent") return { type: "agent", agent: callingAgent(context) };
  const { id, scope } = requireMember(actor, "read");
  const member = await findMember(recordsOf(env), id);
  if (!member) throw notFound("member");
  return { type: "member", member, scope };
}

/** The caller must already have been found entitled to mint it. */
async function issue(context: Context, grant: Grant): Promise<{ credential: Credential; secret: string }> {
  const { secret, credential, writes } = mintCredential(recordsOf(context.env), grant);
  const { id, kind, scope, label } = credential;
  const agentId = isAgents(kind) ? grant.ownerId : null;
  await administer(
    context,
    { type: "credential.issued", subject: id, agentId, data: { ownerId: grant.ownerId, kind, scope, label } },
    writes,
  );
  return { credential, secret };
}

async function revoke(context: Context, ownerId: string, id: string): Promise<Credential> {
  const db = recordsOf(context.env);
  const credential = await findCredential(db, ownerId, id);
  if (!credential) throw notFound("key or token");
  if (credential.kind === "browser") await unsubscribeBrowser(context, id);
  const agentId = isAgents(credential.kind) ? ownerId : null;
  const entry = {
    type: "credential.revoked",
    subject: id,
    agentId,
    data: { ownerId, kind: credential.kind },
  };
  if (agentId === null) {
    await administer(context, entry, [dropCredential(db, ownerId, id)]);
  } else {
    // A key may have sockets open, which the workspace closes even if the server stops halfway.
    await workspaceOf(context.env).revoke({ job: "revoke_key", event: auditEvent(actOf(context), entry) });
    forgetKnownAgents();
  }
  return credential;
}

export async function issueToken(
  context: Context,
  input: TokenInput,
): Promise<{ credential: Credential; token: string }> {
  const { id } = requireMember(context.actor, "admin");
  const { credential, secret } = await issue(context, { ...input, kind: "token", ownerId: id });
  return { credential, token: secret };
}

/** The caller's tokens and signed-in browsers. */
export function listOwnCredentials({ env, actor }: Context, query: PageQuery): Promise<Page<Credential>> {
  requireWholeWorkspace(actor);
  return pageOfCredentials(recordsOf(env), requireMember(actor, "read").id, query);
}

export function revokeOwnCredential(context: Context, id: string): Promise<Credential> {
  return revoke(context, requireMember(context.actor, "admin").id, id);
}

/** Anyone may give up the credential that they are calling with. */
export function signOut(context: Context): Promise<Credential> {
  return revoke(context, context.actor.id, context.credential?.id ?? "");
}

export async function issueKey(
  context: Context,
  agentId: string,
  label?: string,
  kind: KeyKind = "key",
): Promise<{ credential: Credential; key: string }> {
  await managedAgent(context, agentId);
  const { credential, secret } = await issue(context, { kind, ownerId: agentId, label });
  return { credential, key: secret };
}

export async function listKeys(
  context: Context,
  agentId: string,
  query: PageQuery,
  kind: KeyKind = "key",
): Promise<Page<Credential>> {
  await managedAgent(context, agentId);
  return pageOfCredentials(recordsOf(context.env), agentId, query, kind);
}

export async function revokeKey(context: Context, agentId: string, id: string): Promise<Credential> {
  await managedAgent(context, agentId);
  return revoke(context, agentId, id);
}
