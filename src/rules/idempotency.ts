import { Problem } from "../contract/errors.ts";

/** An idempotency key, and a fingerprint of the body that came with it. */
export interface Attempt {
  key: string;
  body: string;
}

export function requireSameBody(first: string, attempt: Attempt): void {
  if (first !== attempt.body) throw keyReused();
}

export function keyReused(): Problem {
  return new Problem(
    "key_reused",
    "This idempotency key was first sent with another body. Send that body again, or use a new key.",
  );
}

export interface Replayable<Value> {
  value: Value;
  replayed: boolean;
}
