import type { Json } from "../contract/values.ts";

/**
 * A private copy of a tool's arguments. Whatever JSON would change (a Date, a Map, NaN, a BigInt) is refused,
 * because the person would approve one thing and the caller mean another.
 */
export function snapshot(value: unknown): Json {
  const text = JSON.stringify(value ?? {}, function (this: Record<string, unknown>, key: string) {
    const original = this[key];
    if (original === undefined ? !Array.isArray(this) : isJsonNode(original)) return original;
    const where = key === "" ? "The arguments are" : `The argument "${key}" is`;
    throw new TypeError(
      `${where} not plain JSON, so nobody could be shown what would run. Pass a string instead.`,
    );
  });
  return JSON.parse(text);
}

function isJsonNode(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  return Array.isArray(value) || Object.prototype.toString.call(value) === "[object Object]";
}
