import { SECOND } from "./time.ts";

export interface RetryPolicy {
  longestDelay: number;
  giveUpAfter: number;
}

const FIRST_DELAY = 3 * SECOND;

/**
 * When to try again, or null to give up. Each delay is about as long as the failure has lasted, so a
 * blip costs seconds and an outage costs few requests. `jitter` is between 0 and 1.
 */
export function nextTryAt(
  { longestDelay, giveUpAfter }: RetryPolicy,
  failure: { since: number; retryAfter?: number | undefined },
  now: number,
  jitter: number,
): number | null {
  const left = failure.since + giveUpAfter - now;
  if (left <= 0) return null;
  const usual = Math.min(Math.max(now - failure.since, FIRST_DELAY), longestDelay) * (1 - jitter / 5);
  return now + Math.round(Math.min(Math.max(usual, failure.retryAfter ?? 0), left));
}

/** A `Retry-After` header, in either of its forms, as milliseconds from now. */
export function retryAfterOf(header: string | null, now: number): number | undefined {
  if (!header) return undefined;
  // `Date.parse` would take a stray number for a date.
  const wait = header.endsWith("GMT") ? Date.parse(header) - now : Number(header) * SECOND;
  return wait > 0 ? wait : undefined;
}

/** So many sends at once, and then one every `interval` milliseconds. */
export interface Pace {
  burst: number;
  interval: number;
}

/** When the next send may go, given when the last one was allowed to. Time not used builds up to a burst. */
export function afterSend({ burst, interval }: Pace, readyAt: number, now: number): number {
  return Math.max(readyAt, now - (burst - 1) * interval) + interval;
}
