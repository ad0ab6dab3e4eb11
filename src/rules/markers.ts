import { limits } from "../contract/limits.ts";

export const MARKER_INSTRUCTION = "Question for the operator: <your question>";

/** A JSON Lines event can hold a whole reply. Of a longer line, only the start is read. */
const LINE_CHARS = 8 * 1024 * 1024;
const MOST_QUESTIONS = 1000;
/** JSON inside a JSON string, as when one agent relays another's events. */
const MOST_NESTING = 2;

const PHRASE = /question for the operator/i;
/** What may stand before a marker: indentation, quotes, bullets, numbers, headings, emphasis and emoji. */
const WORDS_START = /\p{L}/u;
const MARKER = /^question for the operator[*_`]{0,3} ?[:：]/i;
const FENCE = /^[ \t>]{0,32}(?:[-*+] |\d{1,3}[.)] )?(`{3,64}|~{3,64})/;
const PLACEHOLDER = /^<your question>/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the terminal's own sequences
const ESCAPES = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,2048}(?:\x07|\x1b\\)|[ -/]{0,4}[0-~])/g;

export function withoutEscapes(text: string): string {
  return text.replace(ESCAPES, "");
}

/** Two spellings of one question have the same key. */
export function questionKey(question: string): string {
  return question.replace(/\s+/g, " ").trim().toLowerCase();
}

/** Null if the line is no marker, and empty if its question is still to come. */
function markedText(line: string): string | null {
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

/** What the agent said in one JSON event. What its tools read or were sent is not its own word. */
function spokenStrings(line: string): string[] | null {
  if (!/^\s*[{[]/.test(line)) return null;
  const strings: string[] = [];
  try {
    const queue: unknown[] = [JSON.parse(line)];
    for (const value of queue) {
      if (typeof value === "string") strings.push(value);
      else if (typeof value === "object" && value !== null && !isToolTraffic(value)) {
        for (const member of Object.values(value)) queue.push(member);
      }
    }
  } catch {
    return null;
  }
  return strings;
}

const TOOL_TRAFFIC = new Set<unknown>(["user", "tool_use", "tool_result", "tool_call", "command_execution"]);
const isToolTraffic = (event: object): boolean => "type" in event && TOOL_TRAFFIC.has(event.type);

/** Finds the questions in an agent's output, however the stream is cut. */
export class MarkerScanner {
  readonly #found = new Map<string, string>();
  readonly #nesting: number;
  #line = "";
  /** An open code fence, and the questions inside it: they count only if it never closes. */
  #fence: { mark: string; questions: string[] } | null = null;
  #awaitingText = false;

  constructor(nesting = 0) {
    this.#nesting = nesting;
  }

  write(chunk: string): void {
    chunk.split(/[\r\n]/).forEach((part, index) => {
      if (index > 0) this.#endLine();
      this.#line += part.slice(0, LINE_CHARS - this.#line.length);
    });
  }

  /** The questions in order, each once. */
  end(): string[] {
    this.#endLine();
    const unclosed = this.#fence?.questions ?? [];
    this.#fence = null;
    for (const question of unclosed) this.#add(question);
    return [...this.#found.values()];
  }

  #endLine(): void {
    const line = withoutEscapes(this.#line).replace(/[^\P{Cc}\t]/gu, "");
    this.#line = "";
    if (!/\S/.test(line) || this.#isFence(line)) return;
    const awaited = this.#awaitingText;
    const marked = markedText(line);
    this.#awaitingText = marked === "";
    if (marked !== null) this.#add(marked);
    else if (awaited) this.#add(line.trim().replace(/^(?:> ?|[-*+] |\d{1,3}[.)] ){1,4}/, ""));
    else if (this.#nesting < MOST_NESTING && PHRASE.test(line)) {
      for (const text of spokenStrings(line) ?? []) {
        if (PHRASE.test(text))
          for (const question of findMarkers(text, this.#nesting + 1)) this.#add(question);
      }
    }
  }

  #isFence(line: string): boolean {
    const [opening, mark] = FENCE.exec(line) ?? [];
    if (opening === undefined || mark === undefined) return false;
    const rest = line.slice(opening.length).trim();
    if (rest.includes("`")) return false;
    if (this.#fence === null) this.#fence = { mark, questions: [] };
    else if (rest === "" && mark.startsWith(this.#fence.mark)) this.#fence = null;
    this.#awaitingText = false;
    return true;
  }

  #add(text: string): void {
    if (!/[\p{L}\p{N}]/u.test(text) || PLACEHOLDER.test(text)) return;
    const tooLong = text.length > limits.questionChars;
    const question = (tooLong ? `${text.slice(0, limits.questionChars - 1)}…` : text).toWellFormed();
    if (this.#fence) {
      if (this.#fence.questions.length < MOST_QUESTIONS) this.#fence.questions.push(question);
    } else if (this.#found.size < MOST_QUESTIONS && !this.#found.has(questionKey(question))) {
      this.#found.set(questionKey(question), question);
    }
  }
}

export function findMarkers(output: string, nesting = 0): string[] {
  const scanner = new MarkerScanner(nesting);
  scanner.write(output);
  return scanner.end();
}
