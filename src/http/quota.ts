import { Problem } from "../contract/errors.ts";

/** Cloudflare gives these errors no code, so its wording is all there is to go by. */
const DAILY_CAPS: [RegExp, string][] = [
  [/D1's free tier daily row read limit/i, "D1 rows read"],
  [/D1's free tier daily row write limit/i, "D1 rows written"],
  [/allowed rows read in Durable Objects free tier/i, "Durable Object rows read"],
  [/allowed rows written in Durable Objects free tier/i, "Durable Object rows written"],
  [/allowed volume of requests in Durable Objects free tier/i, "Durable Object requests"],
  [/allowed duration in Durable Objects free tier/i, "Durable Object duration"],
];

/** The refusal that names the cap of Cloudflare's free plan, if this error says that one is spent. */
export function quotaProblem(error: string): Problem | undefined {
  const cap = DAILY_CAPS.find(([wording]) => wording.test(error))?.[1];
  if (!cap) return undefined;
  return new Problem(
    "quota_exceeded",
    `Cloudflare's free plan caps ${cap} each day, and that cap is spent. It resets at 00:00 UTC; the Workers Paid plan lifts it.`,
  );
}
