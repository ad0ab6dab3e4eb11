/** A run of text in one style. Styles travel beside the text, so nothing in it is ever markup. */
export interface Span {
  text: string;
  style?: "bold" | "italic" | "code" | "pre" | "folded" | "link";
}

export const plain = (text: string): Span => ({ text });
export const bold = (text: string): Span => ({ text, style: "bold" });
export const italic = (text: string): Span => ({ text, style: "italic" });
export const code = (text: string): Span => ({ text, style: "code" });
export const pre = (text: string): Span => ({ text, style: "pre" });
/** Only for an address of this server. */
export const link = (text: string): Span => ({ text, style: "link" });
export const folded = (text: string): Span => ({ text, style: "folded" });

/** In UTF-16 units, which is the strictest way that any service counts. */
const lengthOf = (spans: Span[]): number => spans.reduce((sum, { text }) => sum + text.length, 0);

/** The parts that have anything in them, with a separator between each two. */
export function joined(separator: string, parts: Span[][]): Span[] {
  return parts
    .filter((part) => lengthOf(part) > 0)
    .flatMap((part, index) => (index > 0 ? [plain(separator), ...part] : part));
}

export const paragraphs = (...parts: Span[][]): Span[] => joined("\n\n", parts);
export const lines = (...parts: Span[][]): Span[] => joined("\n", parts);

/** The start of a text, never ending in half of a surrogate pair. */
const head = (text: string, max: number): string => text.slice(0, max).replace(/[\uD800-\uDBFF]$/, "");

export function excerpt(text: string, max: number): string {
  return text.length > max ? `${head(text, max - 1)}…` : text;
}

const LOOKBACK = 200;

/** Where to cut: before a line break or a space if one is near, since a chat trims a message's end. */
function cutOf(text: string, room: number): number {
  const fitting = head(text, room);
  const near = (gap: string) => {
    const at = fitting.lastIndexOf(gap);
    return at > 0 && at >= room - LOOKBACK ? fitting.slice(0, at).trimEnd().length : 0;
  };
  return near("\n") || near(" ") || fitting.length;
}

/** Splits the spans into pages of at most `size`, losing nothing. */
export function paginate(spans: Span[], size: number): Span[][] {
  const pages: Span[][] = [];
  let page: Span[] = [];
  for (const span of spans) {
    let { text } = span;
    for (let room = size - lengthOf(page); text.length > room; room = size) {
      const cut = cutOf(text, room);
      pages.push([...page, { ...span, text: text.slice(0, cut) }]);
      page = [];
      text = text.slice(cut);
    }
    page.push({ ...span, text });
  }
  return [...pages, page];
}

export function clipped(spans: Span[], max: number): Span[] {
  return lengthOf(spans) > max ? [...(paginate(spans, max - 1)[0] ?? []), plain("…")] : spans;
}

export const textOf = (spans: Span[]): string => spans.map(({ text }) => text.toWellFormed()).join("");
