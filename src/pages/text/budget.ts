import { byteLength } from "../../contract/values.ts";

/** Room for the largest call, once. With the page's own markup, that stays under 1 MB. */
const TEXT_BYTES = 640_000;
/** The part that may go on Markdown, diffs and other layout, which cost far more to make than plain text. */
const LAYOUT_BYTES = 160_000;
/** Comparing two texts takes about their lines times their differences. */
const COMPARISONS = 400_000;
/** However full the page is, a text shows this much, so that no label is blank. */
const LEAST_BYTES = 80;
const PIECE_CHARS = 8192;

/** Made once: `toLocaleString` makes one at each call, and a page may cut a thousand texts. */
const COUNT = new Intl.NumberFormat("en-US");

/**
 * What one response may still spend on text that agents and people wrote. Layout gives way first, to plain
 * text that has every character. Only then is a text cut, and it says so.
 */
export class Budget {
  bytes = TEXT_BYTES;
  comparisons = COMPARISONS;
  /** How many texts have been cut. */
  cuts = 0;
  private layout = LAYOUT_BYTES;

  /** Takes the bytes if they are there. */
  take(bytes: number): boolean {
    if (bytes > this.bytes) return false;
    this.bytes -= bytes;
    return true;
  }

  takeForLayout(bytes: number): boolean {
    if (bytes > this.layout || !this.take(bytes)) return false;
    this.layout -= bytes;
    return true;
  }

  /** The HTML that `draw` makes, or null if there is no room for it. `chars` is the work, in characters. */
  layOut(chars: number, draw: () => string | null): string | null {
    if (chars > Math.min(this.layout, this.bytes)) return null;
    const html = draw();
    if (html === null || this.takeForLayout(Math.max(byteLength(html), chars))) return html;
    // The time has been spent, so no other text gets to try.
    this.layout = 0;
    return null;
  }

  /** As much of a text as there is room for, drawn a piece at a time. */
  fit(text: string, draw: (piece: string) => string): string {
    const room = Math.max(this.bytes, LEAST_BYTES);
    let [html, used, at] = ["", 0, 0];
    for (let size = Math.min(PIECE_CHARS, room); size >= 2 && at < text.length; ) {
      const splitsPair = (text.codePointAt(at + size - 1) ?? 0) > 0xffff;
      const piece = text.slice(at, at + size - Number(splitsPair));
      const drawn = draw(piece);
      const bytes = byteLength(drawn);
      if (used + bytes > room) size = piece.length >> 2;
      else [html, used, at] = [html + drawn, used + bytes, at + piece.length];
    }
    this.bytes -= used;
    if (at === text.length) return html;
    this.cuts++;
    return `${html}<mark>… ${COUNT.format(text.length - at)} more characters</mark>`;
  }
}
