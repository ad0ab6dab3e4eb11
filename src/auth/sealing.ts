import { createHmac } from "node:crypto";
import { Problem } from "../contract/errors.ts";
import type { Env } from "../env.ts";

const NONCE_BYTES = 12;
const encode = (text: string) => new TextEncoder().encode(text);

function masterKey(env: Env): string {
  if (env.HOLDPOINT_SECRET_KEY) return env.HOLDPOINT_SECRET_KEY;
  throw new Problem(
    "unavailable",
    "The server has no HOLDPOINT_SECRET_KEY, so it can keep no secret. Have an admin set it.",
  );
}

/** Each purpose has its own key, so a value sealed for one cannot be passed off as another's. */
async function keyFor(env: Env, purpose: string): Promise<CryptoKey> {
  const master = await crypto.subtle.importKey("raw", encode(masterKey(env)), "HKDF", false, ["deriveKey"]);
  const derivation = { name: "HKDF", hash: "SHA-256", salt: encode("holdpoint"), info: encode(purpose) };
  return crypto.subtle.deriveKey(derivation, master, { name: "AES-GCM", length: 256 }, false, [
    "encrypt",
    "decrypt",
  ]);
}

export async function seal(env: Env, purpose: string, value: string): Promise<string> {
  const iv = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const sealed = await crypto.subtle.encrypt(
    { name: "AES-GCM", iv },
    await keyFor(env, purpose),
    encode(value),
  );
  return Buffer.concat([iv, new Uint8Array(sealed)]).toString("base64");
}

export async function unseal(env: Env, purpose: string, sealed: string): Promise<string> {
  const bytes = Buffer.from(sealed, "base64");
  const key = await keyFor(env, purpose);
  try {
    const iv = bytes.subarray(0, NONCE_BYTES);
    return Buffer.from(
      await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, bytes.subarray(NONCE_BYTES)),
    ).toString();
  } catch {
    throw new Problem(
      "unavailable",
      "This was encrypted under another HOLDPOINT_SECRET_KEY. Have an admin put that key back.",
    );
  }
}

/** For comparing a secret later. A plain hash of a short password could be guessed from the disk. */
export function keyedFingerprint(env: Env, text: string): string {
  return createHmac("sha256", masterKey(env)).update(text).digest("hex");
}
