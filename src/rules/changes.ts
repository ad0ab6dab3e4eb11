import type { Json } from "../contract/values.ts";

export type Changes = Record<string, { from: Json; to: Json }>;

/** A list of names or ids is a set, whose order means nothing. */
export const isSet = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

export function isSame(a: unknown, b: unknown): boolean {
  const [first, second] = [a, b].map((value) =>
    JSON.stringify(isSet(value) ? [...new Set(value)].sort() : (value ?? null)),
  );
  return first === second;
}

/** Each field that `change` gives another value, with the old and the new, as the audit log keeps them. */
export function changesTo<Stored extends object>(before: Stored, change: Partial<Stored>): Changes {
  const changes = Object.entries(change).flatMap(([name, to]) => {
    const from = before[name as keyof Stored] ?? null;
    return to === undefined || isSame(from, to) ? [] : [[name, { from, to }]];
  });
  return Object.fromEntries(changes);
}
