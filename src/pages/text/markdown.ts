import MarkdownIt from "markdown-it";
import { escapeText, inCodeBlock, patchBlock, revealed } from "./code.ts";

/** A short row is padded to its table's width, so a small text could otherwise make millions of cells. */
const MOST_CELLS = 20_000;

function createParser() {
  // A reference repeats its address at each use, which would let the output grow as the input's square.
  const parser = new MarkdownIt({ html: false, linkify: true, breaks: true, maxNesting: 40 }).disable(
    "reference",
  );
  // Without this, a file such as setup.py becomes a link to a site in Paraguay.
  parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

  const { rules } = parser.renderer;
  rules.link_open = (tokens, index) => {
    const href = parser.utils.escapeHtml(String(tokens[index]?.attrGet("href") ?? ""));
    if (!href) return "<a>";
    return `<a href="${href}" target="_blank" rel="noopener noreferrer nofollow">`;
  };
  // Fetching an image would tell its host who read the card, and when.
  rules.image = (tokens, index) => `[image: ${escapeText(tokens[index]?.content ?? "")}]`;
  rules.code_inline = (tokens, index) => `<code>${revealed(tokens[index]?.content ?? "")}</code>`;
  rules.fence = (tokens, index) => {
    const { content = "", info = "" } = tokens[index] ?? {};
    return /^\s*(diff|patch)\b/.test(info)
      ? patchBlock(content)
      : inCodeBlock(revealed(content.replace(/\n$/, "")));
  };
  rules.code_block = rules.fence;
  rules.paragraph_open = (tokens, index) => (tokens[index]?.hidden ? "" : '<p dir="auto">');
  // An agent's heading must not join the page's outline, where it could pass for Holdpoint's own.
  rules.heading_open = () => '<p class="heading" dir="auto">';
  rules.heading_close = () => "</p>";
  // A wide table scrolls in this box, which takes the focus so that a keyboard can scroll it too.
  rules.table_open = () => '<div class="table" role="group" aria-label="Table" tabindex="0"><table>';
  rules.table_close = () => "</table></div>";
  // The page's policy refuses the inline style by which cells are usually aligned.
  for (const tag of ["th", "td"]) {
    rules[`${tag}_open`] = (tokens, index) => {
      const side = /right|center/.exec(String(tokens[index]?.attrGet("style")))?.[0];
      return side ? `<${tag} class="${side}">` : `<${tag}>`;
    };
  }
  return parser;
}

let parser: ReturnType<typeof createParser> | undefined;

function parserFor(text: string) {
  const lines = text.split(/\r\n?|\n/);
  const widest = lines.reduce((most, line) => Math.max(most, line.split("|").length), 0);
  parser ??= createParser();
  if (widest * lines.length > MOST_CELLS) parser.disable("table");
  else parser.enable("table");
  return parser;
}

/** HTML in which nothing runs, loads or leads anywhere but to another site. */
export const renderMarkdown = (text: string): string => parserFor(text).render(text);

/** In characters of plain text. A mark takes the parser about ten times as long as a letter, and an address thirty. */
export const costOfMarkdown = (text: string): number =>
  text.length + 10 * (text.length - text.replace(/[*_`[>\n]|- |:\/\//g, "").length);

/** More than a headline has room for, even if most of it is markup. */
const OPENING_CHARS = 1000;

/** The words with which a text opens, without their markup. Code keeps its backticks. */
export function plainOpening(text: string): string {
  const opening = text.slice(0, OPENING_CHARS);
  const words = parserFor(opening)
    .parse(opening, {})
    .flatMap((block) => [
      ...(block.children ?? [block]).map(({ type, content }) => {
        if (type === "code_inline") return `\`${content}\``;
        return type.endsWith("break") ? " " : content;
      }),
      " ",
    ]);
  return words.join("").replace(/\s+/g, " ").trim() || opening;
}
