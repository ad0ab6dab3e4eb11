import type { Finding } from "./rule.ts";

const MARKER = /-----(BEGIN|END) ?[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_MATERIAL = /[A-Za-z0-9+/]{32}/;
const BODY_CHAR = /[A-Za-z0-9+/=\\\r\n]/;
/** Encrypted and PGP keys put a few headers before their material. */
const HEADER_CHARS = 256;

/** PEM private keys, whole or with one end cut off. A marker with no key beside it is only prose. */
export function* privateKeysIn(text: string): Generator<Finding> {
  const markers = [...text.matchAll(MARKER)];
  for (const [at, marker] of markers.entries()) {
    const [previous, next] = [markers[at - 1], markers[at + 1]];
    const kind = "a private key";
    if (marker[1] === "BEGIN") {
      const start = endOf(marker);
      const limit = next?.index ?? text.length;
      const lead = text.slice(start, Math.min(limit, start + HEADER_CHARS)).search(KEY_MATERIAL);
      if (lead < 0) continue;
      yield { kind, start, end: next?.[1] === "END" ? limit : bodyEnd(text, start + lead, limit) };
    } else if (previous?.[1] !== "BEGIN") {
      const limit = previous ? endOf(previous) : 0;
      let start = marker.index;
      while (start > limit && BODY_CHAR.test(text.charAt(start - 1))) start--;
      if (KEY_MATERIAL.test(text.slice(start, marker.index))) yield { kind, start, end: marker.index };
    }
  }
}

const endOf = (marker: RegExpExecArray) => marker.index + marker[0].length;

/** Material may be indented or have had its line breaks turned into spaces. */
function bodyEnd(text: string, from: number, limit: number): number {
  const piece = /\s{0,64}[A-Za-z0-9+/=\\]{16,}/y;
  let end = from;
  for (piece.lastIndex = from; end < limit && piece.test(text); ) end = piece.lastIndex;
  return Math.min(end, limit);
}
