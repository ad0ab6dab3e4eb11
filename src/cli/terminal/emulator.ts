import type { Terminal } from "@xterm/headless";
import { limits } from "../../contract/limits.ts";
import type { Screen } from "../../contract/terminal.ts";
import type { Libraries, Serializer } from "./libraries.ts";

export interface Size {
  cols: number;
  rows: number;
}

/** Rows above this much go without their colours, which keeps a frame within its limit. */
const STYLED_CHARS = limits.terminalFrameChars / 4;
/** The emulator loops as often as these codes say, and a stray count of billions would hang it. */
const COUNTED_CODES = ["b", "I", "L", "M", "S", "T", "Z"];
const MOST_REPEATS = 10_000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches terminal codes
const LAST_COLOUR = /(\x1b\[[\d;:]*m)+$/;

const withinLimits = ({ cols, rows }: Size): Size => ({
  cols: Math.min(cols, limits.terminalColumns),
  rows: Math.min(rows, limits.terminalRows),
});

/** Keeps what the terminal looks like, however much is printed. */
export class Emulator {
  readonly #terminal: Terminal;
  readonly #serializer: Serializer;
  #cursorVisible = true;
  #screen: Screen | null = null;
  /** Rows above the screen change only as it scrolls, and are most of the cost of echoing a key. */
  #history: string[] = [];

  constructor({ Terminal, Serializer }: Libraries, size: Size) {
    const scrollback = limits.terminalHistoryRows;
    const terminal = new Terminal({
      ...withinLimits(size),
      scrollback,
      allowProposedApi: true,
      logLevel: "off",
    });
    this.#terminal = terminal;
    // The addon gives single rows only of the normal buffer, so it is shown the active one as that.
    const buffer = {
      get normal() {
        return terminal.buffer.active;
      },
    };
    this.#serializer = new Serializer();
    this.#serializer.activate(Object.create(terminal, { buffer: { value: buffer } }));
    for (const onEvent of [terminal.onScroll, terminal.onResize]) {
      onEvent(() => {
        this.#history = [];
      });
    }
    const { parser } = terminal;
    for (const final of COUNTED_CODES)
      parser.registerCsiHandler({ final }, ([count]) => Number(count) > MOST_REPEATS);
    // Its API does not say whether the cursor is hidden.
    for (const final of ["h", "l"]) {
      parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
        if (modes.includes(25)) this.#cursorVisible = final === "h";
        return false;
      });
    }
  }

  /** What a terminal would reply to the command's queries, such as where the cursor is. */
  onReply(listener: (text: string) => void): void {
    this.#terminal.onData(listener);
  }

  write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => {
      this.#terminal.write(bytes, () => {
        this.#screen = null;
        resolve();
      });
    });
  }

  resize(size: Size): void {
    const { cols, rows } = withinLimits(size);
    this.#terminal.resize(cols, rows);
    this.#screen = null;
  }

  /** The same object until something changes. */
  get screen(): Screen {
    this.#screen ??= this.#capture();
    return this.#screen;
  }

  #capture(): Screen {
    const { cols, modes, buffer } = this.#terminal;
    const { active } = buffer;
    const cursor = { x: active.cursorX, y: active.baseY + active.cursorY, visible: this.#cursorVisible };
    const rows: string[] = [];
    for (let y = active.length - 1, chars = 0; y >= 0; y--) {
      const styled = chars < STYLED_CHARS ? this.#styledRow(y, y < active.baseY) : "";
      chars += styled.length;
      const row =
        chars < STYLED_CHARS ? styled : (active.getLine(y)?.translateToString(true) ?? "").slice(0, cols);
      if (row !== "" || rows.length > 0 || y <= cursor.y) rows.push(row);
    }
    const { applicationCursorKeysMode: applicationCursorKeys, bracketedPasteMode: bracketedPaste } = modes;
    return { cols, rows: rows.reverse(), cursor, applicationCursorKeys, bracketedPaste };
  }

  #styledRow(y: number, isHistory: boolean): string {
    if (isHistory) {
      this.#history[y] ??= this.#styledRow(y, false);
      return this.#history[y];
    }
    const options = { range: { start: y, end: y }, excludeAltBuffer: true, excludeModes: true };
    // It ends with the colour of the next character to be printed, which is no part of the row.
    return this.#serializer.serialize(options).replace(LAST_COLOUR, "");
  }
}
