import type { z } from "zod";
import { plainWords } from "./plain-words.ts";
import type { FieldError, ProblemBody } from "./problem-body.ts";

export type { FieldError, ProblemBody };

export const errorTable = {
  malformed_json: { status: 400, title: "The body is not valid JSON" },
  unauthenticated: { status: 401, title: "Not signed in" },
  forbidden: { status: 403, title: "Not allowed" },
  denied_by_policy: { status: 403, title: "The tool policy denies this call" },
  not_found: { status: 404, title: "Not found" },
  already_settled: { status: 409, title: "Already settled" },
  key_reused: { status: 409, title: "Idempotency key reused" },
  task_blocked: { status: 409, title: "The task is blocked" },
  task_closed: { status: 409, title: "The task is closed" },
  session_exists: { status: 409, title: "The session has already started" },
  session_ended: { status: 409, title: "The session has ended" },
  already_resumed: { status: 409, title: "Already resumed" },
  digest_mismatch: { status: 409, title: "The digest does not match" },
  already_consumed: { status: 409, title: "Already consumed" },
  not_approved: { status: 409, title: "The call is not approved" },
  not_claimed: { status: 409, title: "No run has claimed the call" },
  approval_revoked: { status: 409, title: "The approval was revoked" },
  already_released: { status: 409, title: "Already released" },
  answer_held: { status: 409, title: "An answer is held for review" },
  policy_changed: { status: 409, title: "The policy has changed" },
  no_terminal: { status: 409, title: "No terminal is attached" },
  too_large: { status: 413, title: "The body is too large" },
  invalid: { status: 422, title: "Invalid input" },
  credential_in_text: { status: 422, title: "The text holds a credential" },
  upgrade_required: { status: 426, title: "This route takes only a WebSocket" },
  rate_limited: { status: 429, title: "Too many new asks", retryAfter: 10 },
  too_many_pending: { status: 429, title: "Too many pending asks", retryAfter: 30 },
  too_many_watchers: { status: 429, title: "Too many watchers", retryAfter: 5 },
  unavailable: { status: 503, title: "Temporarily unavailable", retryAfter: 1 },
  quota_exceeded: { status: 503, title: "A daily cap is spent", retryAfter: 300 },
} as const satisfies Record<string, { status: number; title: string; retryAfter?: number }>;

export type ErrorCode = keyof typeof errorTable;

/** A refusal. Any layer may throw one, and each door renders it in its own way. */
export class Problem extends Error {
  readonly body: ProblemBody;

  constructor(
    code: ErrorCode,
    detail: string,
    extra: Pick<ProblemBody, "reason" | "errors" | "ask" | "asks"> = {},
  ) {
    super(detail);
    this.name = "Problem";
    const { status, title } = errorTable[code];
    this.body = { status, code, title, detail, ...extra };
  }

  get code(): ErrorCode {
    return this.body.code;
  }

  get retryAfter(): number | undefined {
    const row = errorTable[this.code];
    return "retryAfter" in row ? row.retryAfter : undefined;
  }

  static from({ code, detail, status: _status, title: _title, ...extra }: ProblemBody): Problem {
    return new Problem(code, detail, extra);
  }
}

const ERRORS_SHOWN = 20;

export function invalidFields(errors: FieldError[]): Problem {
  const shown = errors.slice(0, ERRORS_SHOWN);
  const detail = shown.map(({ path, message }) => (path ? `${path}: ${message}` : message));
  return new Problem("invalid", detail.join(" "), { errors: shown });
}

export function invalid(path: string, message: string): Problem {
  return invalidFields([{ path, message }]);
}

export function fieldErrors(error: z.ZodError): FieldError[] {
  return error.issues.slice(0, ERRORS_SHOWN).flatMap((issue) => {
    const path = issue.path.map(String);
    if (issue.code === "unrecognized_keys") {
      return issue.keys.slice(0, ERRORS_SHOWN).map((key) => ({
        path: [...path, key.slice(0, 64)].join("."),
        message: "Unknown field. Remove it, or check its spelling.",
      }));
    }
    const { message } = issue;
    return [{ path: path.join("."), message: /[.?]$/.test(message) ? message : `${message}.` }];
  });
}

/** The value as the schema reads it, or a 422 that names each field at fault. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { error: plainWords });
  if (!result.success) throw invalidFields(fieldErrors(result.error));
  return result.data;
}
