import { createLocalJWKSet, createRemoteJWKSet, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import stringify from "safe-stable-stringify";
import type { ProofClaims } from "../contract/proof.ts";
import { HoldpointError } from "./errors.ts";
import { sha256Hex } from "./hex.ts";
import { fromEnvironment } from "./options.ts";

export interface ApprovalToVerify {
  /** The proof, as the agent passed it on. */
  jws: string;
  /** The call that the service is about to run. */
  tool: string;
  arguments: unknown;
  /** Holdpoint's address, from the service's own settings and never from the agent. Default: HOLDPOINT_URL. */
  url?: string;
  /** The contents of /.well-known/jwks.json, for a service that cannot reach Holdpoint. */
  jwks?: { keys: object[] };
  /** The id of the one agent whose approvals the service takes. */
  agent?: string;
  /** How many people must have approved. Default: 1. */
  quorum?: number;
}

const keySets = new Map<string, JWTVerifyGetKey>();

const refusal = (message: string) => new HoldpointError("bad_proof", message);

function keysFor({ jwks, url = fromEnvironment("HOLDPOINT_URL") }: ApprovalToVerify): JWTVerifyGetKey {
  if (jwks) return createLocalJWKSet(jwks);
  if (!url) throw new HoldpointError("not_configured", "Give Holdpoint's `url`, or set HOLDPOINT_URL.");
  const keys = keySets.get(url) ?? createRemoteJWKSet(new URL("/.well-known/jwks.json", url));
  keySets.set(url, keys);
  return keys;
}

async function hashOf(value: unknown): Promise<string> {
  return sha256Hex(stringify(value));
}

function explain(error: unknown): HoldpointError {
  if (error instanceof errors.JWTExpired) return refusal("The approval is more than an hour old.");
  const unreachable =
    !(error instanceof errors.JOSEError) ||
    error instanceof errors.JWKSTimeout ||
    error.code === errors.JOSEError.code;
  return unreachable
    ? new HoldpointError(
        "unreachable",
        "Holdpoint's keys could not be fetched, so the proof was not checked.",
      )
    : refusal("This is not a proof that Holdpoint signed.");
}

/**
 * The proof's claims, if people approved exactly this call within the last hour. Otherwise it throws
 * `bad_proof`. A proof can be shown twice, so run each `sub` only once.
 */
export async function verifyApproval(approval: ApprovalToVerify): Promise<ProofClaims> {
  const { jws, tool, agent, quorum = 1 } = approval;
  const options = { algorithms: ["ES256"], requiredClaims: ["sub", "exp"] };
  const { payload: claims } = await jwtVerify<ProofClaims>(jws, keysFor(approval), options).catch(
    (error: unknown) => {
      throw explain(error);
    },
  );
  if (claims.tool !== tool) throw refusal("The approval is for another tool.");
  if (claims.argumentsSha256 !== (await hashOf(approval.arguments)))
    throw refusal("The approval is for other arguments.");
  if (agent !== undefined && claims.agent !== agent) throw refusal("The approval is for another agent.");
  if (claims.approvers.length < quorum)
    throw refusal(`It needs ${quorum} approvers, and has ${claims.approvers.length}.`);
  return claims;
}
