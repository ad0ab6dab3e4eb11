import { signJwt } from "../auth/signing-key.ts";
import type { Proof } from "../contract/proof.ts";
import { proofClaims } from "../rules/ask/proof.ts";
import type { Context } from "./context.ts";
import { readAsk } from "./read-asks.ts";

export { publicKeys } from "../auth/signing-key.ts";

/** A signed statement of what was approved and by whom, for a service that does not trust the agent. */
export async function readProof(context: Context, id: string): Promise<Proof> {
  return { jws: await signJwt(context.env, proofClaims(await readAsk(context, id), context.origin)) };
}
