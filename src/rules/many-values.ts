import { invalid } from "../contract/errors.ts";
import { limits } from "../contract/limits.ts";
import { carriesVerbatimJson, shownKey } from "./repair/spellings.ts";

/** Counts the fields and items of one request, and refuses it once there are too many. */
export class ValueBudget {
  #left: number = limits.values;

  take(count: number, path: string): void {
    this.#left -= count;
    if (this.#left < 0)
      throw invalid(path, `Too many fields and items: the limit is ${limits.values} in all. Send fewer.`);
  }

  keysOf(object: object, path: string): string[] {
    const keys = Object.keys(object);
    if (keys.length > limits.fields) {
      const message = `Too many fields: the limit is ${limits.fields}, and this has ${keys.length}.`;
      throw invalid(path, `${message} An ask takes data of your own in metadata.`);
    }
    this.take(keys.length, path);
    return keys;
  }
}

/**
 * A schema looks at every field and item before it reports the first fault, so a body with far more than
 * any request needs is refused unread. JSON that is passed on as it was sent is limited by its size instead.
 */
export function refuseManyValues(value: unknown, path = "", budget = new ValueBudget()): void {
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value)) budget.take(value.length, path);
  else budget.keysOf(value, path);
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner === "object" && !carriesVerbatimJson(key))
      refuseManyValues(inner, path ? `${path}.${shownKey(key)}` : shownKey(key), budget);
  }
}
