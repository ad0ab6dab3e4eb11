// A guest's token is sealed and not stored, so a product can make one for each page that it serves.
import type { Named } from "../contract/values.ts";
import type { Env } from "../env.ts";
import { seal, unseal } from "./sealing.ts";

export const GUEST_TOKEN_PREFIX = "hpt_";
const PURPOSE = "guest token";

export interface GuestGrant extends Named {
  /** The guest key that made it. The token works only while that key does. */
  keyId: string;
  expiresAt: number;
}

export async function sealGuestToken(env: Env, { keyId, expiresAt, id, name }: GuestGrant): Promise<string> {
  const sealed = await seal(env, PURPOSE, JSON.stringify([keyId, expiresAt, id, name]));
  return GUEST_TOKEN_PREFIX + Buffer.from(sealed, "base64").toString("base64url");
}

/** Null if this server did not make it. */
export async function openGuestToken(env: Env, token: string): Promise<GuestGrant | null> {
  const opened = await unseal(env, PURPOSE, token.slice(GUEST_TOKEN_PREFIX.length)).catch(() => null);
  if (opened === null) return null;
  const [keyId, expiresAt, id, name] = JSON.parse(opened) as [string, number, string, string];
  return { keyId, expiresAt, id, name };
}
