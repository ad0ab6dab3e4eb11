import type { InlineKeyboardButton, MessageEntity } from "@grammyjs/types";
import type { Draft } from "../../chat/card/draft.ts";
import {
  brief,
  buttonData,
  framed,
  settledText,
  shortId,
  WAITING_FOR_REVIEW,
} from "../../chat/card/frame.ts";
import { screenOf } from "../../chat/card/screen.ts";
import { bold, clipped, code, italic, lines, plain, type Span } from "../../chat/card/text.ts";
import type { Limits } from "../../chat/service.ts";
import type { Ask } from "../../contract/ask.ts";
import { formatted } from "./text.ts";

const MESSAGE_CHARS = 4096;

export const LIMITS: Limits = { pageChars: 3200, approvalPages: 5, labelChars: 48 };

export interface Message {
  text: string;
  entities: MessageEntity[];
  link_preview_options: { is_disabled: true };
  reply_markup?: { inline_keyboard: InlineKeyboardButton[][] };
}

export function messageOf(spans: Span[], buttons: InlineKeyboardButton[][] = []): Message {
  return {
    ...formatted(clipped(spans, MESSAGE_CHARS)),
    // Otherwise Telegram would fetch any address that an agent wrote.
    link_preview_options: { is_disabled: true },
    ...(buttons.length > 0 && { reply_markup: { inline_keyboard: buttons } }),
  };
}

export function openMessages(ask: Ask, draft: Draft): Message[] {
  const { pages, rows, takesText, hint } = screenOf(ask, draft, LIMITS);
  const held = ask.held === "answer";
  const hints = lines(
    draft.comment ? [bold("Your comment: "), plain(brief(draft.comment, 120))] : [],
    [italic(held ? WAITING_FOR_REVIEW : hint)],
    // One tap copies code, whereas it would send a bare command.
    takesText ? [italic("Or send "), code(`/answer ${shortId(ask.id)}`), italic(" and your text.")] : [],
  );
  const buttons = rows
    .filter((row) => row.length > 0)
    .map((row) =>
      row.map((button) => ({
        text: button.label.toWellFormed(),
        callback_data: buttonData(ask.id, draft, button),
      })),
    );
  return framed(ask, pages, hints).map((spans, index) =>
    messageOf(spans, index === pages.length - 1 ? buttons : []),
  );
}

export const settledMessage = (ask: Ask): Message => messageOf(settledText(ask, LIMITS));
