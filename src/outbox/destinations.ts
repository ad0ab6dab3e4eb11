/** D1, and through it the pages and the couriers. */
export const RECORDS = "records";

const GATHERING_MS = 150;
const PACE_MS = 500;

/** Lists must follow within a second. Within that, a busy object's changes share as few writes as they can. */
export function recordsDueAt(now: number, lastSentAt: number): number {
  return Math.max(now + GATHERING_MS, Math.min(lastSentAt, now) + PACE_MS);
}

export const addressOf = (kind: string, id: string): string => `${kind}:${id}`;

export function parseAddress(destination: string): { kind: string; id: string } {
  const colon = destination.indexOf(":");
  return colon < 0
    ? { kind: destination, id: "" }
    : { kind: destination.slice(0, colon), id: destination.slice(colon + 1) };
}
