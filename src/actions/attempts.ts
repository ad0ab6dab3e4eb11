import { Problem, type ProblemBody } from "../contract/errors.ts";
import type { Attempt } from "../rules/idempotency.ts";
import { fingerprint, randomChars } from "../rules/ids.ts";
import { canonicalRequest } from "../rules/json.ts";

/** A call with no key gets one, so that the server's own retry of it is safe too. */
export function attemptOf(key: string | undefined, body: unknown): Attempt {
  return { key: key ?? randomChars(24), body: fingerprint(canonicalRequest(body)) };
}

/** A refusal as a value, for an object that must look for a replay before it refuses. */
export function deferred(error: unknown): ProblemBody {
  if (error instanceof Problem) return error.body;
  throw error;
}
