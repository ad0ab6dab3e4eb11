import { Terminal } from "@xterm/xterm";
import type { Screen } from "../../src/contract/terminal.ts";
import { inertRow } from "../../src/rules/screen.ts";
import { keepStylesWithinPolicy } from "./styles.ts";

const FONT_PX = { least: 6.5, most: 14 };
/** Of a monospace character, to its font's size. */
const CHARACTER_WIDTH = 0.61;
const PADDING_PX = 12;

const mode = (number: number, on: boolean): string => `\x1b[?${number}${on ? "h" : "l"}`;

/** Draws screens. The emulator is given no code that it would answer, so all that it sends was typed. */
export class View {
  readonly terminal: Terminal;
  private readonly scroller: HTMLElement;
  private drawn: string[] = [];
  private large = false;
  private following = true;

  constructor(scroller: HTMLElement, holder: HTMLElement) {
    keepStylesWithinPolicy();
    this.scroller = scroller;
    const fontFamily = getComputedStyle(scroller).getPropertyValue("--mono");
    this.terminal = new Terminal({ rows: 1, scrollback: 0, fontFamily, cursorInactiveStyle: "block" });
    this.terminal.open(holder);
    // The wheel scrolls the page's own box. The emulator would turn it into arrow keys.
    scroller.addEventListener("wheel", (event) => event.stopPropagation(), { capture: true, passive: true });
    scroller.addEventListener("scroll", () => {
      this.following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 24;
    });
    // Tab is the command's, so this is the keyboard's way out.
    this.terminal.attachCustomKeyEventHandler(({ key, shiftKey }) => !(key === "Tab" && shiftKey));
    new ResizeObserver(() => this.fit()).observe(scroller);
    new ResizeObserver(() => this.following && this.follow()).observe(holder);
  }

  draw({ cols, rows, cursor, applicationCursorKeys, bracketedPaste }: Screen, done: () => void): void {
    const { terminal } = this;
    if (cols !== terminal.cols || rows.length !== terminal.rows) {
      terminal.resize(cols, Math.max(rows.length, 1));
      this.drawn = [];
      this.fit();
    }
    const changed = rows.map((row, y) =>
      row === this.drawn[y] ? "" : `\x1b[${y + 1}H\x1b[m\x1b[2K${inertRow(row)}`,
    );
    this.drawn = rows;
    // The alternate buffer does not reflow on a resize, and without wrapping a row stays on its line.
    const setUp = mode(47, true) + mode(7, false);
    const modes = mode(25, cursor.visible) + mode(1, applicationCursorKeys) + mode(2004, bracketedPaste);
    terminal.write(`${setUp}${changed.join("")}\x1b[${cursor.y + 1};${cursor.x + 1}H${modes}`, done);
  }

  follow(): void {
    this.following = true;
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  /** Gives whether the text is now large. */
  toggleSize(): boolean {
    this.large = !this.large;
    this.fit();
    return this.large;
  }

  /** The terminal's size is its owner's, so it is the text that is made to fit. */
  private fit(): void {
    const fitting = (this.scroller.clientWidth - PADDING_PX) / this.terminal.cols / CHARACTER_WIDTH;
    const size = Math.min(Math.max(Math.floor(fitting * 4) / 4, FONT_PX.least), FONT_PX.most);
    this.terminal.options.fontSize = this.large ? Math.max(size * 1.25, FONT_PX.most) : size;
  }
}
