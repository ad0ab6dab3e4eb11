import type { MessageEntity } from "@grammyjs/types";
import { type Span, textOf } from "../../chat/card/text.ts";

export function formatted(spans: Span[]): { text: string; entities: MessageEntity[] } {
  const entities: MessageEntity[] = [];
  let offset = 0;
  for (const { text, style } of spans) {
    const type = style === "folded" ? "expandable_blockquote" : style;
    // Telegram finds a link by itself.
    if (type && type !== "link" && text.trim()) entities.push({ type, offset, length: text.length });
    offset += text.length;
  }
  return { text: textOf(spans), entities };
}
