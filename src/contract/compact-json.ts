// Apart from `values.ts`, so that a browser's bundle can have it without the schema library.

/** The JSON of objects that have been printed, or that were parsed from it. None is changed afterwards. */
export const printed = new WeakMap<object, string>();

/** A call's JSON is needed many times on its way to a card, and that of a large one is slow to make. */
export function compactJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const json = printed.get(value) ?? JSON.stringify(value);
  printed.set(value, json);
  return json;
}

const listed = new WeakMap<object, readonly string[]>();

/** `Object.keys`, remembered for a call that has many: listing tens of thousands is slow. */
export function keysOf(call: object): readonly string[] {
  const keys = listed.get(call) ?? Object.keys(call);
  if (keys.length > 100) listed.set(call, keys);
  return keys;
}
