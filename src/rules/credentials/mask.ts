import type { Finding } from "./rule.ts";
import { credentialsIn } from "./scan.ts";

export const MASK = "***";

/** How far past a cut a credential that spans it may reach. */
const LOOKBACK_CHARS = 16_384;

export function maskCredentials(text: string): string {
  return maskFindings(text, [...credentialsIn(text)]);
}

/** The start of a long text, searched before it is cut. */
export function maskedHead(text: string, maxChars: number): string {
  return maskCredentials(text.slice(0, maxChars + LOOKBACK_CHARS))
    .slice(0, maxChars)
    .toWellFormed();
}

/** The end of a long text. It is searched before it is cut, or a cut credential would not be recognised. */
export function maskedTail(text: string, maxChars: number): string {
  const searched = tail(text, maxChars + LOOKBACK_CHARS);
  const cut = searched.length - tail(searched, maxChars).length;
  return tail(maskFindings(searched, [...credentialsIn(searched)], cut), maxChars);
}

/** The text from `from` on, with each finding replaced. */
export function maskFindings(text: string, findings: Finding[], from = 0): string {
  let masked = "";
  let at = from;
  for (const { start, end } of findings.toSorted((a, b) => a.start - b.start)) {
    if (end <= at) continue;
    if (start >= at || masked === "") masked += text.slice(at, Math.max(at, start)) + MASK;
    at = end;
  }
  return masked + text.slice(at);
}

/** Never starts in the middle of a surrogate pair. */
function tail(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return text.slice(text.length - maxChars).replace(/^[\uDC00-\uDFFF]/, "");
}
