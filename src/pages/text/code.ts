import { diffLines } from "diff/lib/diff/line.js";

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** Whatever draws nothing, passes for a space or turns the text around. Plain spaces, tabs and newlines pass. */
const INVISIBLE = /(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const INVISIBLE_RUN = new RegExp(`(${INVISIBLE.source})\\1{0,999}`, "gu");

const hex = (unit = 0) => unit.toString(16).toUpperCase().padStart(4, "0");

export const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (char) => ESCAPES[char] ?? char);

export const hasInvisible = (text: string): boolean => text.search(INVISIBLE) >= 0;

/** The text as HTML, with each invisible character replaced by a mark that names it. */
export function revealed(text: string): string {
  return escapeHtml(text).replace(INVISIBLE_RUN, (run, char: string) => {
    const times = run.length / char.length;
    return `<mark>U+${hex(char.codePointAt(0))}${times > 1 ? `×${times}` : ""}</mark>`;
  });
}

/** Past this, indenting or comparing could cost many times what the text does. */
const LAID_OUT_CHARS = 65_536;

/** JSON that parses back to the same value, with invisible characters as escapes. */
export function readableJson(value: unknown): string {
  const compact = JSON.stringify(value);
  const text = compact.length > LAID_OUT_CHARS ? compact : JSON.stringify(value, null, 2);
  return text.replace(INVISIBLE, (char) =>
    char.replace(/[\s\S]/g, (unit) => `\\u${hex(unit.charCodeAt(0))}`),
  );
}

// The inner element keeps a leading line break, which the parser drops right after <pre>.
export const codeBlock = (text: string, kind = ""): string =>
  `<pre class="code ${kind}"><span>${revealed(text)}</span></pre>`;

function diffLine(sign: string, text: string): string {
  const tag = sign === "+" ? "ins" : sign === "-" ? "del" : "span";
  return `<${tag}>${revealed(text)}\n</${tag}>`;
}

const linesOf = (text: string) => text.replace(/\n$/, "").split("\n");

/** A patch as it was written, with its added and removed lines coloured. */
export function patchBlock(patch: string): string {
  if (patch.length > LAID_OUT_CHARS) return codeBlock(patch);
  const lines = linesOf(patch).map((line) =>
    diffLine(/^(\+\+\+|---) /.test(line) ? "" : line.charAt(0), line),
  );
  return `<pre class="code diff">${lines.join("")}</pre>`;
}

/** Every line of both texts, as a diff. Null if they are too long or too unlike to compare. */
export function diffBlock(before: string, after: string): string | null {
  if (before.length + after.length > LAID_OUT_CHARS) return null;
  // With a line break on both, a last line that did not change is not shown as one that did.
  const end = before.endsWith("\n") || after.endsWith("\n") || !before || !after ? "" : "\n";
  const changes = diffLines(before + end, after + end, { maxEditLength: 400 });
  if (!changes) return null;
  const lines = changes.flatMap(({ added, removed, value }) => {
    const sign = added ? "+" : removed ? "-" : " ";
    const shown = linesOf(value).map((line) => diffLine(sign, `${sign} ${line}`));
    const unended = before && after && sign !== " " && !value.endsWith("\n");
    return unended ? [...shown, diffLine("", "\\ No line break at the end")] : shown;
  });
  return `<pre class="code diff">${lines.join("")}</pre>`;
}
