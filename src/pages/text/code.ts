import { diffLines } from "diff/lib/diff/line.js";
import { markInvisible } from "../../rules/card/exact.ts";

/** For an element's content. Quotes stay as they are, or a large call's JSON would double. */
export const escapeText = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** The text as HTML, with each invisible character replaced by a mark that names it. */
export const revealed = (text: string): string =>
  markInvisible(escapeText(text), (name) => `<mark>${name}</mark>`);

// The inner element keeps a leading line break, which the parser drops right after <pre>.
export const inCodeBlock = (html: string, kind = ""): string =>
  `<pre class="code ${kind}"><span>${html}</span></pre>`;

function diffLine(sign: string, text: string): string {
  const tag = sign === "+" ? "ins" : sign === "-" ? "del" : "span";
  return `<${tag}>${revealed(text)}\n</${tag}>`;
}

const linesOf = (text: string) => text.replace(/\n$/, "").split("\n");

/** A patch as it was written, with its added and removed lines coloured. */
export function patchBlock(patch: string): string {
  const lines = linesOf(patch).map((line) =>
    diffLine(/^(\+\+\+|---) /.test(line) ? "" : line.charAt(0), line),
  );
  return `<pre class="code diff">${lines.join("")}</pre>`;
}

const MOST_DIFFERENCES = 400;

/** Every line of both texts, as a diff. Null if they are too unlike for the comparisons that are left. */
export function diffBlock(before: string, after: string, budget: { comparisons: number }): string | null {
  const length = linesOf(before).length + linesOf(after).length;
  const maxEditLength = Math.min(MOST_DIFFERENCES, Math.floor(budget.comparisons / length));
  if (maxEditLength < 1) return null;
  // With a line break on both, a last line that did not change is not shown as one that did.
  const end = before.endsWith("\n") || after.endsWith("\n") || !before || !after ? "" : "\n";
  const changes = diffLines(before + end, after + end, { maxEditLength });
  const differences = changes?.reduce((sum, one) => sum + (one.added || one.removed ? one.count : 0), 0);
  budget.comparisons -= length * (differences ?? maxEditLength);
  if (!changes) return null;
  const lines = changes.flatMap(({ added, removed, value }) => {
    const sign = added ? "+" : removed ? "-" : " ";
    const shown = linesOf(value).map((line) => diffLine(sign, `${sign} ${line}`));
    const unended = before && after && sign !== " " && !value.endsWith("\n");
    return unended ? [...shown, diffLine("", "\\ No line break at the end")] : shown;
  });
  return `<pre class="code diff">${lines.join("")}</pre>`;
}
