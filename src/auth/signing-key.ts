import {
  calculateJwkThumbprint,
  exportJWK,
  generateKeyPair,
  importJWK,
  type JWK,
  type JWTPayload,
  SignJWT,
} from "jose";
import type { Env } from "../env.ts";
import { recordsOf } from "../records/database.ts";
import { valueOrFirst } from "../records/settings.ts";
import { seal, unseal } from "./sealing.ts";

const ALGORITHM = "ES256";
const PURPOSE = "proof";

interface StoredKey {
  publicKey: JWK;
  sealedPrivateKey: string;
}

async function generate(env: Env): Promise<StoredKey> {
  const pair = await generateKeyPair(ALGORITHM, { extractable: true });
  const publicKey = await exportJWK(pair.publicKey);
  return {
    publicKey: { ...publicKey, kid: await calculateJwkThumbprint(publicKey), alg: ALGORITHM, use: "sig" },
    sealedPrivateKey: await seal(env, PURPOSE, JSON.stringify(await exportJWK(pair.privateKey))),
  };
}

const storedKey = (env: Env): Promise<StoredKey> =>
  valueOrFirst(recordsOf(env), "proof", "key", () => generate(env));

export async function publicKeys(env: Env): Promise<{ keys: JWK[] }> {
  return { keys: [(await storedKey(env)).publicKey] };
}

export async function signJwt(env: Env, claims: JWTPayload): Promise<string> {
  const { publicKey, sealedPrivateKey } = await storedKey(env);
  const key = await importJWK(JSON.parse(await unseal(env, PURPOSE, sealedPrivateKey)), ALGORITHM);
  return new SignJWT(claims).setProtectedHeader({ alg: ALGORITHM, typ: "JWT", kid: publicKey.kid }).sign(key);
}
