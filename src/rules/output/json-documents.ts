/** A document can hold a whole reply. A longer one is not read. */
export const DOCUMENT_CHARS = 8 * 1024 * 1024;

const OPENS = /^\s*[{[]/;
/** What JSON has outside its strings and brackets. */
const FILLER = /[\s,:\d.eE+-]+|true|false|null/y;
const QUOTE_OR_ESCAPE = /\\.|"/g;

/** Picks JSON documents out of mixed output: one on a line, several on a line, or one indented over many. */
export class JsonDocuments {
  readonly #onDocument: (json: string) => void;
  /** The earlier lines of a document that is still open. */
  #held = "";
  #depth = 0;

  constructor(onDocument: (json: string) => void) {
    this.#onDocument = onDocument;
  }

  get isOpen(): boolean {
    return this.#depth > 0;
  }

  /** False if the line is not JSON, which also gives up a document that it interrupts. */
  read(line: string): boolean {
    // An indented document has no brace at the margin, so the one before it was cut short.
    if (line.startsWith("{") || this.#held.length > DOCUMENT_CHARS) this.#reset();
    if (!this.isOpen && !OPENS.test(line)) return false;
    let start = 0;
    for (let at = 0; at < line.length; ) {
      const char = line.charAt(at);
      if (char === "{" || char === "[") {
        if (this.#depth++ === 0) start = at;
        at++;
      } else if (char === "}" || char === "]") {
        at++;
        if (this.#depth > 1) this.#depth--;
        else if (this.isOpen) this.#close(line.slice(start, at));
      } else {
        at = char === '"' ? endOfString(line, at) : endOfFiller(line, at);
        if (at === 0) return this.#reset();
      }
    }
    if (this.isOpen) this.#held += line.slice(start);
    return true;
  }

  #close(last: string): void {
    const json = this.#held + last;
    this.#reset();
    this.#onDocument(json);
  }

  #reset(): false {
    this.#held = "";
    this.#depth = 0;
    return false;
  }
}

/** 0 if it does not end on this line. */
function endOfString(line: string, opening: number): number {
  QUOTE_OR_ESCAPE.lastIndex = opening + 1;
  let found = QUOTE_OR_ESCAPE.exec(line);
  while (found && found[0] !== '"') found = QUOTE_OR_ESCAPE.exec(line);
  return QUOTE_OR_ESCAPE.lastIndex;
}

/** 0 if this is no JSON. */
function endOfFiller(line: string, at: number): number {
  FILLER.lastIndex = at;
  FILLER.test(line);
  return FILLER.lastIndex;
}
