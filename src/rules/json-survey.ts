/** A double holds any number of this many digits exactly enough to print it back. */
const SAFE_DIGITS = 15;

/** One cheap pass over what lies outside strings. */
export function survey(text: string, maxDepth: number): { tooDeep: boolean; hasLongNumber: boolean } {
  let depth = 0;
  let digits = 0;
  let hasLongNumber = false;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"') at = closingQuote(text, at);
    else if (char === "{" || char === "[") depth++;
    else if (char === "}" || char === "]") depth = Math.max(0, depth - 1);
    else if (digits > 0 && (char === "e" || char === "E")) hasLongNumber = true;
    if (depth > maxDepth) return { tooDeep: true, hasLongNumber };
    if (char >= "0" && char <= "9") hasLongNumber ||= ++digits > SAFE_DIGITS;
    else if (char !== ".") digits = 0;
  }
  return { tooDeep: false, hasLongNumber };
}

/** Just past the object or list that opens at `start`. */
export function endOfValue(text: string, start: number): number {
  for (let at = start, depth = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"') at = closingQuote(text, at);
    else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
  }
  return text.length;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
