import { sha256Hex } from "../../hex.ts";

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The same text for the same value, even after a database has reordered its keys. */
export const canonical = (value: unknown): string => JSON.stringify(value, sortKeys);

/** An idempotency key that a replay of the same step arrives at again. */
export async function keyOf(parts: unknown): Promise<string> {
  return sha256Hex(canonical(parts));
}
