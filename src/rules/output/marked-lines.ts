// How a marker and its question are written in lines of text.

export const PHRASE = /question for the operator/i;
/** What may stand before a marker: indentation, quotes, bullets, numbers, headings, emphasis and emoji. */
const WORDS_START = /\p{L}/u;
const MARKER = /^question for the operator[*_`]{0,3} ?[:：]/i;

/** Null if the line is no marker, and empty if its question is still to come. */
export function markedText(line: string): string | null {
  const start = line.search(WORDS_START);
  const marker = start < 0 ? null : MARKER.exec(line.slice(start, start + 40));
  if (marker === null) return null;
  const lead = line.slice(0, start);
  // A quotation mark or a comment's slashes mean that this is source code, or talk about markers.
  if (/["'“/]/.test(lead)) return null;
  const text = line.slice(start + marker[0].length).trim();
  const opened = /[*_`]{1,3}$/.exec(lead.slice(-3))?.[0];
  if (opened === undefined || /[*_`]/.test(marker[0])) return text;
  const closing = [...opened].reverse().join("");
  if (text.startsWith(closing)) return text.slice(closing.length).trim();
  return text.endsWith(closing) ? text.slice(0, -closing.length).trim() : text;
}

const SENTENCE_THEN_MARKER =
  /(?<!e\.g|i\.e)[.!?。！？](?:[)"”*_]{1,3}(?=\s))?\s{0,8}(?=[*_]{0,3}question for the operator[*_]{0,3} ?[:：])/gi;
const CLOSED_QUOTE = /"[^"]{0,512}"|`[^`]{0,512}`|“[^”]{0,512}”|(?<!\w)'[^']{0,512}'/g;
const OPEN_QUOTE_OR_COMMENT = /["`“]|(?<!\w)'|(?:^|\s)\/[/*]/;

/** The line, cut before each marker that follows a finished sentence. One in a quotation or a comment is left. */
export function splitAtMarkers(line: string): string[] {
  if (!PHRASE.test(line)) return [line];
  const parts: string[] = [];
  let from = 0;
  for (const { index, 0: gap } of line.matchAll(SENTENCE_THEN_MARKER)) {
    const lead = line.slice(from, index + gap.length);
    if (OPEN_QUOTE_OR_COMMENT.test(lead.replaceAll('\\"', "").replace(CLOSED_QUOTE, ""))) break;
    parts.push(lead);
    from += lead.length;
  }
  return [...parts, line.slice(from)];
}

const PLACEHOLDER = /^<your question>/i;
const NOTHING =
  /^[\s*_([]{0,8}(?:none|n\/a|nothing|(?:I have )?no (?:\w{1,12} )?questions?)(?: (?:needed|required|further|else|to ask|so far|for now|right now|at (?:this|the) \w{1,8}|at present|this time)){0,2}(?:[*_)\]]{0,4}$|[*_)\]]{0,4}(?:[.,;!]| ?[—–(]| - ))/i;

/** Not the instruction's own example, and not a model's way to say that it has no question. */
export function isQuestion(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text) && !PLACEHOLDER.test(text) && (/[?？]/.test(text) || !NOTHING.test(text));
}

/** No program wraps its output narrower than this. */
const NARROWEST_COLUMNS = 60;
const MOST_WRAPPED_LINES = 100;
const ENDS_ASKING = /[?？][)"'”*_`]{0,4}$/;
const LIST_ITEM = /^(?:[-*+•#]+|\d{1,3}[.)]) /;

/**
 * A question that may go on over the next lines. Other output can follow a question just as closely, so
 * lines are joined only once they are seen to finish its sentence.
 */
export class WrappedQuestion {
  readonly #lines: string[];
  #joined = 1;
  #last: string;

  /** `first` is the question's first line, and `shown` that line as it was printed. */
  constructor(first: string, shown: string) {
    this.#lines = [first.trimEnd()];
    this.#last = shown.trimEnd();
  }

  get text(): string {
    const text = this.#lines.slice(0, this.#joined).join(" ");
    return markedText(text) ?? text;
  }

  /** False if the line cannot belong to it. */
  extend(line: string): boolean {
    const next = line.replace(/^[\s>│]+/, "").trimEnd();
    const isOver = ENDS_ASKING.test(this.#last.slice(-5)) || this.#lines.length >= MOST_WRAPPED_LINES;
    if (isOver || next === "" || next.length > 1000 || LIST_ITEM.test(next)) return false;
    const wasFull = this.#last.length + `${next} `.indexOf(" ") >= NARROWEST_COLUMNS;
    const midSentence = /^\p{Ll}/u.test(next);
    if (!wasFull && !midSentence) return false;
    this.#lines.push(next);
    this.#last = line.trimEnd();
    if (/[?？](?!\w)/.test(next) || (wasFull && midSentence && /[.!][)*_]{0,3}$/.test(next)))
      this.#joined = this.#lines.length;
    return true;
  }
}
