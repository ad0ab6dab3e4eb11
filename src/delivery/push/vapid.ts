import { seal, unseal } from "../../auth/sealing.ts";
import type { Env } from "../../env.ts";
import { recordsOf } from "../../records/database.ts";
import { settings } from "../../records/schema/access.ts";
import { readValue } from "../../records/settings.ts";

const PLACE = { area: "push", key: "vapid" };
const PURPOSE = "vapid";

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

/** Made on first need. If two requests race to make them, both get the pair that was stored first. */
async function storedKeys(env: Env): Promise<StoredKeys> {
  const db = recordsOf(env);
  const known = await readValue<StoredKeys>(db, PLACE.area, PLACE.key);
  if (known) return known;
  const value = JSON.stringify(await generate(env));
  await db
    .insert(settings)
    .values({ ...PLACE, value })
    .onConflictDoNothing();
  return storedKeys(env);
}

export async function vapidPublicKey(env: Env): Promise<string> {
  return (await storedKeys(env)).publicKey;
}

export async function vapidKeys(env: Env, origin: string) {
  const { publicKey, sealedPrivateKey } = await storedKeys(env);
  // Apple refuses a subject on localhost.
  const isPublic = origin.startsWith("https:") && !/^(localhost|[\d.]+|\[.*)$/.test(new URL(origin).hostname);
  const subject = isPublic ? origin : "mailto:holdpoint@example.com";
  return { subject, publicKey, privateKey: await unseal(env, PURPOSE, sealedPrivateKey) };
}
