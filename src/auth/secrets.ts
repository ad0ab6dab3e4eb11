import { createHash, timingSafeEqual } from "node:crypto";
import type { Credential } from "../contract/access.ts";
import { randomChars } from "../rules/ids.ts";

const prefixes = {
  key: "hpa_",
  token: "hpm_",
  browser: "hpb_",
  embed: "hpe_",
  guest: "hpg_",
  link: "hpl_",
} as const;

/** 200 random bits behind a prefix that says what they are, to people and to secret scanners. */
export function newSecret(kind: keyof typeof prefixes): string {
  return prefixes[kind] + randomChars(40);
}

export function kindOfSecret(
  secret: string,
  among: readonly Credential["kind"][],
): Credential["kind"] | undefined {
  return among.find((kind) => secret.startsWith(prefixes[kind]));
}

/** The secrets are random, so a fast hash is enough. */
export function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

export function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(hashOf(given)), Buffer.from(hashOf(expected)));
}

/** The distinct sign-in codes in pasted text, whatever a mail or a chat has put around them or wrapped. */
export function linkCodesIn(text: string): string[] {
  const unwrapped = text.replace(/[\s\\\p{Default_Ignorable_Code_Point}]/gu, "");
  return [...new Set(unwrapped.match(/hpl_[a-z2-7]{40}/g))];
}
