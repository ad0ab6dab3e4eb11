import { z } from "zod";

export const Proof = z.object({
  jws: z.string().meta({ description: "An ES256 JWT, to be checked against /.well-known/jwks.json." }),
});
export type Proof = z.infer<typeof Proof>;

/** What a proof says. */
export type ProofClaims = {
  iss: string;
  /** The ask's id. */
  sub: string;
  /** The agent's id. */
  agent: string;
  tool: string;
  /** In hex, of the approved arguments in RFC 8785 form. */
  argumentsSha256: string;
  /** Member ids, and `guest:ID` for a guest. */
  approvers: string[];
  /** Set if a standing approval covered the call, so that nobody saw it. */
  standing?: string;
  /** When it was approved, in epoch seconds. */
  iat: number;
  exp: number;
};
