// Text in which every character counts.
import type { Json } from "../../contract/values.ts";

/** Whatever draws nothing, passes for a space or turns the text around. Plain spaces, tabs and newlines pass. */
const INVISIBLE = /(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const INVISIBLE_RUN = new RegExp(`(${INVISIBLE.source})\\1{0,999}`, "gu");

const hex = (unit = 0) => unit.toString(16).toUpperCase().padStart(4, "0");

export const hasInvisible = (text: string): boolean => text.search(INVISIBLE) >= 0;

export function holdsInvisible(value: Json): boolean {
  if (typeof value === "string") return hasInvisible(value);
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([name, inner]) => hasInvisible(name) || holdsInvisible(inner));
}

/** Replaces each run of an invisible character by the `mark` for its name, such as "U+200B×3". */
export function markInvisible(text: string, mark: (name: string) => string): string {
  return text.replace(INVISIBLE_RUN, (run, char: string) => {
    const times = run.length / char.length;
    return mark(`U+${hex(char.codePointAt(0))}${times > 1 ? `×${times}` : ""}`);
  });
}

/** The text cut at its `backticks`. Every second part is code. */
export const splitAtCode = (text: string): string[] => text.split(/(?<!`)`([^`\n]+)`(?!`)/);

/** Past this, indenting or comparing could cost many times what the text does. */
export const LAID_OUT_CHARS = 65_536;

/** JSON that parses back to the same value, with invisible characters as escapes. */
export function readableJson(value: unknown): string {
  const compact = JSON.stringify(value);
  const text = compact.length > LAID_OUT_CHARS ? compact : JSON.stringify(value, null, 2);
  return text.replace(INVISIBLE, (char) =>
    char.replace(/[\s\S]/g, (unit) => `\\u${hex(unit.charCodeAt(0))}`),
  );
}
