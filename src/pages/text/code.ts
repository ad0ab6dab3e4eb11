import { diffLines } from "diff/lib/diff/line.js";
import { LAID_OUT_CHARS, markInvisible } from "../../rules/card/exact.ts";

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

export const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (char) => ESCAPES[char] ?? char);

/** The text as HTML, with each invisible character replaced by a mark that names it. */
export const revealed = (text: string): string =>
  markInvisible(escapeHtml(text), (name) => `<mark>${name}</mark>`);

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
