// Text in which every character counts.
import { compactJson } from "../../contract/compact-json.ts";
import type { Json } from "../../contract/values.ts";

/** Whatever draws nothing, passes for a space or turns the text around. Plain spaces, tabs and newlines pass. */
const INVISIBLE = /(?![ -~\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const INVISIBLE_RUN = new RegExp(`(${INVISIBLE.source})\\1{0,999}`, "gu");

const hex = (unit = 0) => unit.toString(16).toUpperCase().padStart(4, "0");

export const hasInvisible = (text: string): boolean => text.search(INVISIBLE) >= 0;

export { compactJson };

/** Whether any key or string in it does. JSON has already escaped the controls and the halves of pairs. */
export function holdsInvisible(value: Json): boolean {
  const json = compactJson(value);
  return hasInvisible(json) || /\\[bfru]/.test(json.replaceAll("\\\\", ""));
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
const LAID_OUT_CHARS = 65_536;

/** JSON text that parses to the same value, with invisible characters as escapes. */
export function spelledOut(json: string): string {
  const escapes: Record<string, string> = {};
  return json.replace(INVISIBLE, (char) => {
    escapes[char] ??= char.replace(/[\s\S]/g, (unit) => `\\u${hex(unit.charCodeAt(0))}`);
    return escapes[char];
  });
}

/** Large JSON stays on one line, and so does JSON that is nested so deeply that it would be mostly spaces. */
export function readableJson(value: unknown): string {
  const compact = compactJson(value);
  const indented = compact.length > LAID_OUT_CHARS ? compact : JSON.stringify(value, null, 2);
  return spelledOut(indented.length > 3 * LAID_OUT_CHARS ? compact : indented);
}
