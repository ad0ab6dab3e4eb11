import type { Button } from "@slack/types";
import { questionOf, sectionsText } from "../../chat/card/body.ts";
import { showCall } from "../../chat/card/call.ts";
import { brief, framed, settledText, WAITING_FOR_REVIEW } from "../../chat/card/frame.ts";
import { labelsOf, NO_SECRETS } from "../../chat/card/screen.ts";
import { bold, italic, lines, paginate, paragraphs, type Span } from "../../chat/card/text.ts";
import type { Limits } from "../../chat/service.ts";
import type { Ask } from "../../contract/ask.ts";
import { actionNamed, type Card, cardOf } from "../../rules/card/card.ts";
import { LABEL_CHARS, label, type Message, messageOf } from "./blocks.ts";

/** Slack refuses a message whose blocks come to much over 12,000 characters. */
export const LIMITS: Limits = { pageChars: 8000, approvalPages: 1, labelChars: LABEL_CHARS };

const MOST_CHOICE_BUTTONS = 10;
const HEADLINE_CHARS = 200;

interface Layout {
  pages: Span[][];
  buttons: Omit<Button, "type">[];
  hint?: string | undefined;
}

const pagesOf = (card: Card, rest: Span[] = []) =>
  paginate(paragraphs(sectionsText(card.sections), rest), LIMITS.pageChars);

const onTheWeb = ({ url }: Ask) => ({ action_id: "link", text: label("Open on the web"), url });

/** The buttons that decide at once, of those that the reader may press. */
function deciding(
  card: Card,
  ...names: ("approve" | "reject" | "acknowledge" | "skip")[]
): Layout["buttons"] {
  return names.flatMap((name) => {
    const action = actionNamed(card, name);
    return action ? { action_id: name, text: label(action.label), style: action.tone } : [];
  });
}

function approvalLayout(ask: Ask, card: Card): Layout {
  const { pages, excerpted } = showCall(card, LIMITS);
  const choices = excerpted ? deciding(card, "reject") : deciding(card, "approve", "reject");
  const buttons = [
    ...(excerpted ? [onTheWeb(ask)] : []),
    ...choices,
    ...(choices.length > 0 ? [{ action_id: "reason", text: label("Give a reason…") }] : []),
    ...(card.remembering && !excerpted ? [{ action_id: "remember", text: label("Stop asking…") }] : []),
  ];
  return { pages, buttons, hint: excerpted };
}

/** A lone choice among a few options takes one press. Anything else takes the modal. */
function answerLayout(card: Card): Layout {
  const [only] = card.steps.length === 1 ? card.steps : [];
  const named = only && labelsOf(only, LIMITS);
  const quick = only?.type === "single" && only.options.length <= MOST_CHOICE_BUTTONS;
  const choices = quick ? (named?.labels ?? []) : [];
  const questions = only
    ? questionOf(only, !quick || Boolean(named?.numbered))
    : lines(
        ...card.steps.map(({ question }, index) => [
          bold(`${index + 1}. ${brief(question, HEADLINE_CHARS)}`),
        ]),
      );
  const buttons = [
    ...choices.map((text, index) => ({ action_id: `pick:${index}`, text: label(text) })),
    { action_id: "answer", text: label("Answer…"), ...(!quick && { style: "primary" as const }) },
    ...deciding(card, "skip"),
  ];
  return { pages: pagesOf(card, questions), buttons: actionNamed(card, "answer") ? buttons : [] };
}

function layoutOf(ask: Ask, card: Card): Layout {
  if (ask.kind === "approval") return approvalLayout(ask, card);
  if (ask.kind === "secret") return { pages: pagesOf(card), buttons: [onTheWeb(ask)], hint: NO_SECRETS };
  if (ask.kind === "note") return { pages: pagesOf(card), buttons: deciding(card, "acknowledge") };
  return answerLayout(card);
}

/** A button names its ask, so a press needs no stored state, and anyone in a channel can make it. */
export function openMessages(ask: Ask): Message[] {
  const card = cardOf(ask, { now: Date.now() });
  const { pages, buttons, hint = "" } = layoutOf(ask, card);
  const why = ask.held === "answer" ? WAITING_FOR_REVIEW : card.notices[0]?.text;
  const named = buttons.map((button): Button => ({ type: "button", value: ask.id, ...button }));
  return framed(ask, pages, [italic(why ?? hint)]).map((spans, index) =>
    messageOf(spans, index === pages.length - 1 ? named : []),
  );
}

export const settledMessage = (ask: Ask): Message => messageOf(settledText(ask, LIMITS));
