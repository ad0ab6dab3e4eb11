import type { Ask } from "../../contract/ask.ts";
import { Problem } from "../../contract/errors.ts";
import type { ProofClaims } from "../../contract/proof.ts";
import { argumentsHash } from "../policy/call-record.ts";
import { HOUR, SECOND } from "../time.ts";

export function proofClaims(ask: Ask, issuer: string): ProofClaims {
  const { outcome } = ask;
  if (ask.revokedAt) throw new Problem("approval_revoked", "This approval was revoked, so it has no proof.");
  if (ask.kind !== "approval" || ask.status !== "approved" || !outcome?.by)
    throw new Problem("not_approved", `Only an approved call has a proof, and this ask is ${ask.status}.`);
  if (outcome.arguments === undefined)
    throw new Problem("not_approved", "The approved arguments were redacted, so they can have no proof.");
  const iat = Math.floor(Date.parse(outcome.at) / SECOND);
  return {
    iss: issuer,
    sub: ask.id,
    agent: ask.agent.id,
    tool: ask.tool.name,
    argumentsSha256: argumentsHash(outcome.arguments),
    approvers: (outcome.approvers ?? [outcome.by]).map(({ type, id }) =>
      type === "guest" ? `guest:${id}` : id,
    ),
    ...(outcome.standing && { standing: outcome.standing }),
    iat,
    exp: iat + HOUR / SECOND,
  };
}
