/** `maybe`: the value is there, but cannot be judged. */
export type Match = "yes" | "no" | "maybe";

export const matchIf = (holds: boolean): Match => (holds ? "yes" : "no");

export function allOf<Item>(items: Iterable<Item>, test: (item: Item) => Match): Match {
  let result: Match = "yes";
  for (const item of items) {
    const match = test(item);
    if (match === "no") return match;
    if (match === "maybe") result = match;
  }
  return result;
}

export function anyOf<Item>(items: Iterable<Item>, test: (item: Item) => Match): Match {
  let result: Match = "no";
  for (const item of items) {
    const match = test(item);
    if (match === "yes") return match;
    if (match === "maybe") result = match;
  }
  return result;
}

/** A pattern split at its stars. */
export type Wildcard = readonly string[];

export const wildcard = (pattern: string): Wildcard =>
  pattern.includes("*") ? pattern.split("*") : [pattern];

/** The earliest place for each part is the best, so none is retried. */
export function fits(pattern: Wildcard, text: string): boolean {
  const first = pattern[0] ?? "";
  if (pattern.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (let index = 1; index < pattern.length - 1; index++) {
    const part = pattern[index] ?? "";
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  const last = pattern[pattern.length - 1] ?? "";
  return text.length - last.length >= from && text.endsWith(last);
}

/** About what one comparison of two words costs, in characters scanned. */
export const STEP = 24;
const MAX_WORK = 6_000_000;

/**
 * Counts the work of one judgement, since a large call times a large policy is too much of it.
 * Once it is spent, conditions are in doubt. It counts steps and not time, so a verdict is repeatable.
 */
export class Budget {
  #left = MAX_WORK;

  get spent(): boolean {
    return this.#left < 0;
  }

  spend(work: number): boolean {
    this.#left -= work;
    return this.#left >= 0;
  }

  fits(pattern: Wildcard, text: string): Match {
    const scanned = pattern.length > 2 ? text.length + pattern.length * STEP : 0;
    return this.spend(STEP + scanned) ? matchIf(fits(pattern, text)) : "maybe";
  }
}
