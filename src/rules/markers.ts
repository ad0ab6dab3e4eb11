import { limits } from "../contract/limits.ts";
import { MAY_BE_PIECE, speechIn } from "./output/events.ts";
import { DOCUMENT_CHARS, JsonDocuments } from "./output/json-documents.ts";
import { isQuestion, markedText, PHRASE, splitAtMarkers, WrappedQuestion } from "./output/marked-lines.ts";

export const MARKER_INSTRUCTION = "Question for the operator: <your question>";

/** Of a longer line only the start is read, unless it is JSON. */
const TEXT_LINE_CHARS = 128 * 1024;
const MOST_QUESTIONS = 1000;
/** JSON inside a JSON string, as when one agent relays another's events. */
const MOST_NESTING = 2;

const FENCE = /^[ \t>]{0,32}(?:[-*+] |\d{1,3}[.)] )?(`{3,64}|~{3,64})/;
/** Lines with none of this open no marker, fence or JSON document. */
const NOTABLE = /operator|[{[`~]|[^\P{Cc}\t\r\n]/iu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the terminal's own sequences
const ESCAPES = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|[ -/]{0,4}[0-~])/g;

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPES, "");
}

/** Two spellings of one question have the same key. */
export function questionKey(question: string): string {
  return question.replace(/\s+/g, " ").trim().toLowerCase();
}

/** Finds the questions in an agent's output, however the stream is cut. */
export class MarkerScanner {
  readonly #found = new Map<string, string>();
  readonly #nesting: number;
  readonly #documents = new JsonDocuments((json) => this.#readDocument(json));
  #line = "";
  /** Decided as the line grows past what is kept of plain text. */
  #mayBeJson = false;
  #afterReturn = false;
  /** An open code fence, and the questions inside it: they count only if it never closes. */
  #fence: { mark: string; questions: string[] } | null = null;
  #awaitingText = false;
  #question: WrappedQuestion | null = null;
  /** The reply that JSON events are bringing in pieces. */
  #streamed: MarkerScanner | null = null;
  #lastKey = "";

  constructor(nesting = 0) {
    this.#nesting = nesting;
  }

  write(chunk: string): void {
    const first = chunk.indexOf("\n") + 1;
    const last = chunk.lastIndexOf("\n") + 1;
    this.#writeLines(chunk.slice(0, first));
    // Most output is plain logs, which are passed over without being cut into lines.
    const isIdle = !this.#awaitingText && this.#question === null && !this.#documents.isOpen;
    this.#writeLines(chunk.slice(isIdle && !NOTABLE.test(chunk.slice(first, last)) ? last : first));
  }

  /** The questions in order, each once. */
  end(): string[] {
    this.#endLine();
    this.#endQuestion();
    this.#endStreamed();
    const unclosed = this.#fence?.questions ?? [];
    this.#fence = null;
    for (const question of unclosed) this.#add(question);
    return [...this.#found.values()];
  }

  #writeLines(text: string): void {
    text.split(/([\r\n])/).forEach((part, index) => {
      if (index % 2 === 0) {
        this.#extendLine(part);
        return;
      }
      // CRLF ends one line, not two.
      if (this.#line !== "" || !this.#afterReturn) this.#endLine();
      this.#afterReturn = part === "\r";
    });
  }

  #extendLine(part: string): void {
    const room = TEXT_LINE_CHARS - this.#line.length;
    if (room >= 0 && part.length > room) {
      const start = (this.#line + part).slice(0, 256);
      this.#mayBeJson = /^\s*[{["]/.test(withoutEscapes(start));
    }
    const most = this.#mayBeJson ? DOCUMENT_CHARS : TEXT_LINE_CHARS + 1;
    this.#line += part.slice(0, most - this.#line.length);
  }

  #endLine(): void {
    const line = withoutEscapes(this.#line).replace(/[^\P{Cc}\t]/gu, "");
    this.#line = "";
    if (this.#nesting < MOST_NESTING && this.#documents.read(line)) this.#endQuestion();
    else if (!/\S/.test(line)) this.#endQuestion();
    else if (!this.#isFence(line)) for (const part of splitAtMarkers(line)) this.#readText(part, line);
  }

  #readText(text: string, line: string): void {
    const marked = markedText(text);
    if (marked === null && this.#question?.extend(text)) return;
    this.#endQuestion();
    if (marked) this.#question = new WrappedQuestion(text, line);
    else if (marked === null && this.#awaitingText) {
      this.#question = new WrappedQuestion(
        text.trim().replace(/^(?:> ?|[-*+] |\d{1,3}[.)] ){1,4}/, ""),
        line,
      );
    }
    this.#awaitingText = marked === "";
  }

  #readDocument(json: string): void {
    this.#endQuestion();
    if (this.#streamed === null && !PHRASE.test(json) && !MAY_BE_PIECE.test(json)) return;
    for (const speech of eventsIn(json).map(speechIn)) {
      if (speech.kind === "piece") {
        this.#streamed ??= new MarkerScanner(this.#nesting + 1);
        this.#streamed.write(speech.text);
      } else if (speech.kind === "step") {
        this.#endStreamed();
        for (const text of speech.texts.filter((said) => PHRASE.test(said)))
          for (const question of findMarkers(text, this.#nesting + 1)) this.#add(question);
      }
    }
  }

  #endQuestion(): void {
    if (this.#question) this.#add(this.#question.text);
    this.#question = null;
  }

  #endStreamed(): void {
    for (const question of this.#streamed?.end() ?? []) this.#add(question);
    this.#streamed = null;
  }

  #isFence(line: string): boolean {
    const [opening, mark] = FENCE.exec(line) ?? [];
    if (opening === undefined || mark === undefined) return false;
    const rest = line.slice(opening.length).trim();
    if (rest.includes("`")) return false;
    this.#endQuestion();
    if (this.#fence === null) this.#fence = { mark, questions: [] };
    else if (rest === "" && mark.startsWith(this.#fence.mark)) this.#fence = null;
    this.#awaitingText = false;
    return true;
  }

  #add(text: string): void {
    if (!isQuestion(text)) return;
    const tooLong = text.length > limits.questionChars;
    // Copied, since a slice would keep the whole of a long line in memory.
    const question = structuredClone(
      (tooLong ? `${text.slice(0, limits.questionChars - 1)}…` : text).toWellFormed(),
    );
    const key = questionKey(question);
    if (this.#fence) {
      if (this.#fence.questions.length < MOST_QUESTIONS) this.#fence.questions.push(question);
    } else if (this.#found.size < MOST_QUESTIONS && !this.#found.has(key)) {
      // A reply that is redrawn or sent again as it grows shows its question unfinished first.
      if (/[\p{L},]$/u.test(this.#lastKey) && key.startsWith(this.#lastKey))
        this.#found.delete(this.#lastKey);
      this.#found.set(key, question);
      this.#lastKey = key;
    }
  }
}

/** A document is one event, or a list of them. */
function eventsIn(json: string): unknown[] {
  try {
    return [JSON.parse(json)].flat();
  } catch {
    return [];
  }
}

export function findMarkers(output: string, nesting = 0): string[] {
  const scanner = new MarkerScanner(nesting);
  scanner.write(output);
  return scanner.end();
}
