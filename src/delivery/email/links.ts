import { keyedFingerprint } from "../../auth/sealing.ts";
import { sameSecret } from "../../auth/secrets.ts";
import type { Env } from "../../env.ts";

export type LinkPurpose = "confirm" | "unsubscribe";

/** Derived from the destination's id, so it is stored nowhere and ends when the address is changed. */
export function codeFor(env: Env, purpose: LinkPurpose, destinationId: string): string {
  return `hpn_${destinationId}_${keyedFingerprint(env, `email:${purpose}:${destinationId}`).slice(0, 40)}`;
}

/** The id of the destination that a genuine code was made for. */
export function destinationIn(env: Env, purpose: LinkPurpose, code: string): string | null {
  const id = /^hpn_(\w{1,64})_[0-9a-f]{40}$/.exec(code)?.[1];
  return id && sameSecret(code, codeFor(env, purpose, id)) ? id : null;
}
