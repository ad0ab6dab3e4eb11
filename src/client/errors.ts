import type { ErrorCode, ProblemBody } from "../contract/errors.ts";

/** The server's codes, the SDK's own, and any that a newer server may add. */
export type HoldpointErrorCode =
  | ErrorCode
  | "not_configured"
  | "unreachable"
  | "bad_webhook"
  | "bad_proof"
  | (string & Record<never, never>);

export class HoldpointError extends Error {
  override readonly name = "HoldpointError";
  readonly code: HoldpointErrorCode;
  /** The server's refusal, whole. Null if it sent none. */
  readonly problem: ProblemBody | null;

  constructor(
    code: HoldpointErrorCode,
    message: string,
    more: { problem?: ProblemBody; cause?: unknown } = {},
  ) {
    super(message, "cause" in more ? { cause: more.cause } : undefined);
    this.code = code;
    this.problem = more.problem ?? null;
  }

  get status(): number | null {
    return this.problem?.status ?? null;
  }
}

export function hasCode(error: unknown, ...codes: HoldpointErrorCode[]): error is HoldpointError {
  return error instanceof HoldpointError && codes.includes(error.code);
}

/** For `.catch()`: these refusals become null, and any other error goes on. */
export function nullOn(...codes: HoldpointErrorCode[]): (error: unknown) => null {
  return (error) => {
    if (hasCode(error, ...codes)) return null;
    throw error;
  };
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
