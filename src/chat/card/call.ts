import type { Card } from "../../rules/card/card.ts";
import { maskCredentials } from "../../rules/credentials/mask.ts";
import type { Limits } from "../service.ts";
import { sectionsText } from "./body.ts";
import { clipped, lengthOf, paginate, pre, type Span, textOf } from "./text.ts";

const EXCERPT_CHARS = 800;

export interface ShownCall {
  pages: Span[][];
  /** Set if the pages are not the whole call: why, in words for the reader. */
  excerpted?: string;
}

/** Nobody may approve from an excerpt, nor from a call of which part is masked. */
export function showCall(card: Card, { pageChars, approvalPages }: Limits): ShownCall {
  const call = sectionsText(card.sections.filter(({ type }) => type === "heading" || type === "call"));
  const text = textOf(call);
  const masked = maskCredentials(text);
  if (masked === text && lengthOf(call) <= approvalPages * pageChars) {
    const pages = paginate(sectionsText(card.sections), pageChars);
    if (pages.length <= approvalPages) return { pages };
  }
  const why = masked === text ? "is too long to show here" : "seems to hold a credential";
  return {
    pages: [clipped([pre(masked)], EXCERPT_CHARS)],
    excerpted: `This is only an excerpt: the call ${why}. To approve it, read it whole on the web.`,
  };
}
