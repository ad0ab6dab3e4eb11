import { type PushSubscription, vapidHeaders } from "@block65/webcrypto-web-push";
import { seal, unseal } from "../../auth/sealing.ts";
import type { Env } from "../../env.ts";
import { atomically, recordsOf } from "../../records/database.ts";
import { readValue, valueOrFirst, writeValue } from "../../records/settings.ts";
import { HOUR } from "../../rules/time.ts";

const PLACE = { area: "push", key: "vapid" };
const PURPOSE = "vapid";
const TOKENS_KEY = "tokens";
/** Apple asks that a token be reused for at least an hour. The library makes one that lasts twelve. */
const REUSE_FOR = 6 * HOUR;

/** By push service and subject. In D1, since each device has its own courier, which is soon evicted. */
type Tokens = Record<string, { sealed: string; until: number }>;

interface StoredKeys {
  publicKey: string;
  sealedPrivateKey: string;
}

async function generate(env: Env): Promise<StoredKeys> {
  const curve = { name: "ECDSA", namedCurve: "P-256" };
  const pair = (await crypto.subtle.generateKey(curve, true, ["sign"])) as CryptoKeyPair;
  const point = (await crypto.subtle.exportKey("raw", pair.publicKey)) as ArrayBuffer;
  const { d = "" } = (await crypto.subtle.exportKey("jwk", pair.privateKey)) as JsonWebKey;
  return {
    publicKey: Buffer.from(point).toString("base64url"),
    sealedPrivateKey: await seal(env, PURPOSE, d),
  };
}

const storedKeys = (env: Env): Promise<StoredKeys> =>
  valueOrFirst(recordsOf(env), PLACE.area, PLACE.key, () => generate(env));

export async function vapidPublicKey(env: Env): Promise<string> {
  return (await storedKeys(env)).publicKey;
}

function subjectOf(origin: string): string {
  // Apple refuses a subject on localhost.
  const isPublic = origin.startsWith("https:") && !/^(localhost|[\d.]+|\[.*)$/.test(new URL(origin).hostname);
  return isPublic ? origin : "mailto:holdpoint@example.com";
}

/** The `Authorization` header for a push. All devices on one push service share it. */
export async function vapidAuthorization(
  env: Env,
  origin: string,
  subscription: PushSubscription,
): Promise<string> {
  const db = recordsOf(env);
  const now = Date.now();
  const subject = subjectOf(origin);
  const name = `${new URL(subscription.endpoint).origin} ${subject}`;
  const tokens = (await readValue<Tokens>(db, PLACE.area, TOKENS_KEY)) ?? {};
  const known = tokens[name];
  if (known && now < known.until) return unseal(env, PURPOSE, known.sealed);

  const { publicKey, sealedPrivateKey } = await storedKeys(env);
  const privateKey = await unseal(env, PURPOSE, sealedPrivateKey);
  const { authorization } = (await vapidHeaders(subscription, { subject, publicKey, privateKey })).headers;
  const kept: Tokens = Object.fromEntries(Object.entries(tokens).filter(([, { until }]) => now < until));
  kept[name] = { sealed: await seal(env, PURPOSE, authorization), until: now + REUSE_FOR };
  await atomically(db, [writeValue(db, PLACE.area, TOKENS_KEY, kept)]);
  return authorization;
}
