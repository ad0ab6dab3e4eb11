import type { InlineKeyboardButton, MessageEntity } from "@grammyjs/types";
import type { Ask } from "../../contract/ask.ts";
import { headlineOf } from "../../rules/ask/headline.ts";
import { verdictOf } from "../../rules/card/outcome.ts";
import { fingerprint } from "../../rules/ids.ts";
import { answersOf, shown } from "./body.ts";
import { BLANK, type Draft } from "./draft.ts";
import { type Move, PAGE_CHARS, screenOf } from "./screen.ts";
import {
  bold,
  clipped,
  code,
  excerpt,
  formatted,
  italic,
  lines,
  paragraphs,
  plain,
  type Span,
} from "./text.ts";

const MESSAGE_CHARS = 4096;

export interface Message {
  text: string;
  entities: MessageEntity[];
  link_preview_options: { is_disabled: true };
  reply_markup?: { inline_keyboard: InlineKeyboardButton[][] };
}

/** An ask's id, short enough to type and to fit a button's 64 bytes. */
export const shortId = (askId: string): string => fingerprint(askId, 8);

export function callbackData(askId: string, { turn }: Draft, move: Move): string {
  return [shortId(askId), turn, move.verb, ...("index" in move ? [move.index] : [])].join(":");
}

export function messageOf(spans: Span[], buttons: InlineKeyboardButton[][] = []): Message {
  return {
    ...formatted(clipped(spans, MESSAGE_CHARS)),
    // Otherwise Telegram would fetch any address that an agent wrote.
    link_preview_options: { is_disabled: true },
    ...(buttons.length > 0 && { reply_markup: { inline_keyboard: buttons } }),
  };
}

const brief = (text: string, max: number) => excerpt(shown(text).replace(/\s+/g, " "), max);

/** A bold line, and under it which of the agent's runs this is. */
function headingOf({ session, task }: Ask, title: string, agentName?: string): Span[] {
  const where = [agentName, session.title, task && `Task ${task}`].flatMap((text) =>
    text ? brief(text, 60) : [],
  );
  return lines([bold(title)], [italic(where.join(" · "))]);
}

/** One sentence on how it ended. */
export const outcomeOf = (ask: Ask): string => `${verdictOf(ask).sentence}.`;

export const NOT_YOURS = "This ask is gone, or is no longer yours to answer.";
export const WAITING_FOR_REVIEW = "An answer is waiting for an admin's review.";

/** The messages that show an open ask. Only the last has buttons. */
export function openMessages(ask: Ask, draft: Draft): Message[] {
  const { pages, rows, takesText, hint } = screenOf(ask, draft);
  const held = ask.held === "answer";
  const footer = lines(
    draft.comment ? [bold("Your comment: "), plain(brief(draft.comment, 120))] : [],
    [italic(held ? WAITING_FOR_REVIEW : hint)],
    // One tap copies code, whereas it would send a bare command.
    takesText ? [italic("Or send "), code(`/answer ${shortId(ask.id)}`), italic(" and your text.")] : [],
    [plain(ask.expiresAt ? `Expires ${ask.expiresAt.slice(0, 16).replace("T", " ")} UTC` : "")],
    [plain(ask.url)],
  );
  const buttons = rows
    .filter((row) => row.length > 0)
    .map((row) =>
      row.map((button) => ({
        text: button.label.toWellFormed(),
        callback_data: callbackData(ask.id, draft, button),
      })),
    );
  return pages.map((page, index) => {
    const part = pages.length > 1 ? ` (${index + 1}/${pages.length})` : "";
    const heading = headingOf(ask, brief(headlineOf(ask.agent.name, ask), 110) + part);
    return index < pages.length - 1
      ? messageOf(paragraphs(heading, page))
      : messageOf(paragraphs(heading, page, footer), buttons);
  });
}

/** For an ask whose own text Telegram would not take. */
export function linkMessage(ask: Ask): Message {
  return messageOf([plain(`An agent is waiting for you. Answer on the web.\n${ask.url}`)]);
}

/** Stands in for an ask's words. */
export const placeholder = (text: string): Message => messageOf([italic(text)]);

function recordOf(ask: Ask): Span[] {
  // Of an edited call, the record is what was approved.
  const approved =
    ask.kind === "approval" && ask.outcome?.edited
      ? { ...ask, tool: { ...ask.tool, arguments: ask.outcome.arguments ?? null } }
      : ask;
  if (ask.kind !== "question") return screenOf(approved, BLANK).pages.at(-1) ?? [];
  const given = ask.questions.map(({ id }) => {
    const { skipped, ...answer } = ask.outcome?.answers?.[id] ?? {};
    return skipped ? { skipped } : answer;
  });
  return answersOf(ask.questions, given, PAGE_CHARS - 200);
}

/** The outcome comes first, so that nobody who scrolls past takes it for an open ask. */
export function settledMessage(ask: Ask): Message {
  const { text, comment, message } = ask.outcome ?? {};
  const said = [text, comment, message].filter(Boolean).join("\n");
  const heading = headingOf(ask, brief(outcomeOf(ask), 140), ask.agent.name);
  const words = said ? [bold(text ? "Answer: " : "Comment: "), plain(excerpt(shown(said), 300))] : [];
  return messageOf(paragraphs(heading, recordOf(ask), words, [plain(ask.url)]));
}
