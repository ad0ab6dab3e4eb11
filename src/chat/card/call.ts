import type { Card } from "../../rules/card/card.ts";
import { maskCredentials, maskedHead } from "../../rules/credentials/mask.ts";
import { safeText } from "../../rules/visible.ts";
import type { Limits } from "../service.ts";
import { sectionsText } from "./body.ts";
import { clipped, paginate, pre, type Span, textOf } from "./text.ts";

const EXCERPT_CHARS = 800;
const TOO_LONG = "is too long to show here";

export interface ShownCall {
  pages: Span[][];
  /** Set if the pages are not the whole call: why, in words for the reader. */
  excerpted?: string;
}

function excerptOf(text: string, why: string): ShownCall {
  return {
    pages: [clipped([pre(maskedHead(text, 2 * EXCERPT_CHARS))], EXCERPT_CHARS)],
    excerpted: `This is only an excerpt: the call ${why}. To approve it, read it whole on the web.`,
  };
}

/** Nobody may approve from an excerpt, nor from a call of which part is masked. */
export function showCall(card: Card, { pageChars, approvalPages }: Limits): ShownCall {
  const room = approvalPages * pageChars;
  const sections = card.sections.filter(({ type }) => type === "heading" || type === "call");
  const json = JSON.stringify(sections.find((section) => section.type === "call")?.arguments ?? null);
  // JSON at most doubles a text, so this call cannot fit, and is not worth laying out.
  if (json.length > 2 * room) {
    const heading = textOf(sectionsText(sections.filter(({ type }) => type === "heading")));
    return excerptOf(`${heading}\n\n${safeText(json.slice(0, 2 * room))}`, TOO_LONG);
  }
  const text = textOf(sectionsText(sections));
  if (text.length > room) return excerptOf(text, TOO_LONG);
  if (maskCredentials(text) !== text) return excerptOf(text, "seems to hold a credential");
  const pages = paginate(sectionsText(card.sections), pageChars);
  return pages.length <= approvalPages ? { pages } : excerptOf(text, TOO_LONG);
}
