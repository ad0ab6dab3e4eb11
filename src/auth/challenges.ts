import { lte } from "drizzle-orm";
import type { Env } from "../env.ts";
import { recordsOf } from "../records/database.ts";
import { spentChallenges } from "../records/schema/passkeys.ts";
import { randomChars } from "../rules/ids.ts";
import { MINUTE } from "../rules/time.ts";
import { keyedFingerprint } from "./sealing.ts";
import { sameSecret } from "./secrets.ts";

export const CHALLENGE_LIFETIME = 5 * MINUTE;

function signed(env: Env, purpose: string, nonce: string, expiresAt: number): string {
  return `${nonce}.${expiresAt}.${keyedFingerprint(env, `challenge:${purpose}:${nonce}:${expiresAt}`)}`;
}

/** Signed and not stored, so that a stranger who asks for one writes nothing. */
export function newChallenge(env: Env, purpose: string): string {
  return signed(env, purpose, randomChars(32), Date.now() + CHALLENGE_LIFETIME);
}

/** True once, for a challenge that was made here for this purpose and has not expired. */
export async function spendChallenge(env: Env, purpose: string, challenge: string): Promise<boolean> {
  const [nonce = "", expiry] = challenge.split(".");
  const expiresAt = Number(expiry);
  const now = Date.now();
  if (!(now < expiresAt && sameSecret(challenge, signed(env, purpose, nonce, expiresAt)))) return false;
  const db = recordsOf(env);
  const [, spent] = await db.batch([
    // Kept a while longer, because another server's clock may be behind this one's.
    db.delete(spentChallenges).where(lte(spentChallenges.expiresAt, now - CHALLENGE_LIFETIME)),
    db.insert(spentChallenges).values({ nonce, expiresAt }).onConflictDoNothing().returning(),
  ]);
  return spent.length === 1;
}
