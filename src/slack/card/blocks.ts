// Text goes to Slack as rich text or plain text, which are never parsed: nothing in it can be a mention or a link.

import type {
  Button,
  KnownBlock,
  PlainTextElement,
  RichTextBlock,
  RichTextBlockElement,
  RichTextLink,
  RichTextText,
} from "@slack/types";
import { excerpt, paginate, type Span } from "../../chat/card/text.ts";

const BLOCK_CHARS = 3000;
const NOTIFICATION_CHARS = 200;
export const LABEL_CHARS = 75;

export interface Message {
  /** Shown in notifications. */
  text: string;
  blocks: KnownBlock[];
  // Otherwise Slack would fetch any address that an agent wrote.
  unfurl_links: false;
  unfurl_media: false;
  mrkdwn: false;
  parse: "none";
}

/** For the few fields that Slack does parse. */
export const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function label(text: string): PlainTextElement {
  return { type: "plain_text", text: excerpt(text, LABEL_CHARS).toWellFormed(), emoji: false };
}

function inline(span: Span): RichTextText | RichTextLink {
  const { style } = span;
  const text = span.text.toWellFormed();
  if (style === "link") return { type: "link", url: text };
  const styled = style === "bold" || style === "italic" || style === "code";
  return { type: "text", text, ...(styled && { style: { [style]: true } }) };
}

const standsAlone = (span?: Span) => span?.style === "pre" || span?.style === "folded";

function richText(page: Span[]): RichTextBlock {
  const elements: RichTextBlockElement[] = [];
  for (const [index, span] of page.entries()) {
    const last = elements.at(-1);
    // A code block or a quote has its own margins.
    const isMargin = !span.text.trim() && (standsAlone(page[index - 1]) || standsAlone(page[index + 1]));
    if (standsAlone(span))
      elements.push({
        type: span.style === "pre" ? "rich_text_preformatted" : "rich_text_quote",
        elements: [inline(span)],
      });
    else if (isMargin) continue;
    else if (last?.type === "rich_text_section") last.elements.push(inline(span));
    else elements.push({ type: "rich_text_section", elements: [inline(span)] });
  }
  return { type: "rich_text", elements };
}

/** The whole text, in as many blocks as it takes. */
export function textBlocks(spans: Span[]): KnownBlock[] {
  return paginate(spans, BLOCK_CHARS)
    .map((page) => richText(page.filter(({ text }) => text)))
    .filter(({ elements }) => elements.length > 0);
}

export function messageOf(spans: Span[], buttons: Button[] = []): Message {
  return {
    text: escaped(excerpt(spans[0]?.text ?? "", NOTIFICATION_CHARS).toWellFormed()),
    blocks: [
      ...textBlocks(spans),
      ...(buttons.length > 0 ? [{ type: "actions" as const, elements: buttons }] : []),
    ],
    unfurl_links: false,
    unfurl_media: false,
    mrkdwn: false,
    parse: "none",
  };
}
