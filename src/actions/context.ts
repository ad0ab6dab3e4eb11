import { GUEST_TOKEN_PREFIX } from "../auth/guest-tokens.ts";
import {
  forgetKnownAgents,
  type Identity,
  identify,
  identifyGuest,
  identifyGuestKey,
  lookUp,
  lookUpGuest,
  recall,
} from "../auth/identity.ts";
import { kindOfSecret } from "../auth/secrets.ts";
import type { Credential } from "../contract/access.ts";
import { Problem } from "../contract/errors.ts";
import type { Door } from "../contract/values.ts";
import { ringInbox } from "../delivery/inbox.ts";
import { type Env, publicOrigin } from "../env.ts";
import { type AuditEntry, appendEvents, auditEvent } from "../records/audit.ts";
import { atomically, recordsOf, type Write } from "../records/database.ts";
import { actOf, type Caller, notForGuests } from "../rules/access.ts";

/** A request before anyone is identified. */
export interface Visit {
  env: Env;
  via: Door;
  origin: string;
}

/** What every action is given. */
export interface Context extends Visit, Identity, Pick<Caller, "parked" | "silent"> {}

export function visitOf(env: Env, via: Door, requestUrl: string): Visit {
  return { env, via, origin: publicOrigin(env, requestUrl) };
}

export function bearerSecret(authorization: string | undefined): string {
  const secret = /^Bearer +(\S+)$/i.exec(authorization?.trim() ?? "")?.[1];
  if (!secret) {
    throw new Problem(
      "unauthenticated",
      "Send `Authorization: Bearer` with an agent key (hpa_) or a member token (hpm_).",
    );
  }
  return secret;
}

/** The kinds of secret that a route can take. "guest token" is what a guest key mints. */
export type Bearer = Exclude<Credential["kind"], "guest"> | "guest token";

const expiredGuestLink = () =>
  new Problem("unauthenticated", "This link has expired, or was revoked. Get a new one.");

/** The context for an `Authorization` header, as the API and MCP take it. */
export async function bearerContext(
  visit: Visit,
  authorization: string | undefined,
  kinds: readonly Bearer[] = ["key", "token"],
): Promise<Context> {
  const secret = bearerSecret(authorization);
  if (secret.startsWith(GUEST_TOKEN_PREFIX)) {
    const guest = await identifyGuest(visit.env, secret);
    if (!guest) throw expiredGuestLink();
    if (!kinds.includes("guest token")) throw notForGuests();
    return { ...visit, ...guest };
  }
  const identity = await identify(
    visit.env,
    secret,
    kinds.filter((kind) => kind !== "guest token"),
  );
  if (!identity && (await identifyGuestKey(visit.env, secret)))
    throw new Problem("forbidden", "A guest key only makes links, with POST /v1/guest-links.");
  if (!identity && kindOfSecret(secret, ["embed"])) {
    throw new Problem(
      "unauthenticated",
      kinds.includes("embed")
        ? "This embed link has expired, or was revoked. Get a new one."
        : "An embed link only reads and answers its own session. This needs a key or a member token.",
    );
  }
  if (!identity)
    throw new Problem("unauthenticated", "This key or token is unknown, or was revoked. Get a new one.");
  return { ...visit, ...identity };
}

export const justRevoked = (): Problem =>
  new Problem("unauthenticated", "This key or token has just been revoked. Get a new one.");

/** The context for an agent's key that opened a socket, which keeps only its hash. */
export async function keyContext(visit: Visit, hash: string): Promise<Context> {
  const identity = await recall(visit.env, "key", hash);
  if (!identity) throw justRevoked();
  return { ...visit, ...identity };
}

/** The same caller, as they stand now. */
export async function refreshed(context: Context): Promise<Context> {
  if (context.guest) {
    const guest = await lookUpGuest(context.env, context.guest);
    if (!guest) throw expiredGuestLink();
    return { ...context, ...guest };
  }
  if (!context.credential) return context;
  const identity = await lookUp(context.env, context.credential.kind, context.credential.hash);
  if (!identity) throw justRevoked();
  return { ...context, ...identity };
}

/** The part of a context that is sent to an object. */
export function callerOf(context: Context): Caller {
  const { actor, via, origin, settings, reviewedAgentIds, parked, silent } = context;
  return { actor, via, origin, settings: { doors: settings.doors }, reviewedAgentIds, parked, silent };
}

/** Commits an act of administration together with its line in the audit log. */
export async function administer(
  context: Visit & Pick<Context, "actor">,
  entry: AuditEntry,
  writes: Write[],
): Promise<void> {
  const db = recordsOf(context.env);
  await atomically(db, [...writes, ...appendEvents(db, [auditEvent(actOf(context), entry)])]);
  forgetKnownAgents();
  await ringInbox(context.env);
}
