import type { Ask } from "../../contract/ask.ts";
import { actionNamed, type Card, cardOf } from "../../rules/card/card.ts";
import type { Step } from "../../rules/card/sections.ts";
import { WORDS } from "../../rules/card/words.ts";
import type { Limits } from "../service.ts";
import { answersOf, questionOf, sectionsText, shown } from "./body.ts";
import { showCall } from "./call.ts";
import type { Draft } from "./draft.ts";
import { excerpt, paginate, paragraphs, plain, type Span } from "./text.ts";

const OFFER_CHARS = 120;

export const NO_SECRETS = "Never send a secret in a chat. Provide it on the web.";

export type Move =
  | { verb: "pick" | "tick" | "goto" | "remember"; index: number }
  | { verb: "done" | "skip" | "submit" | "approve" | "reject" | "acknowledge" };

export type Button = Move & { label: string };

/** What an open ask shows now. Its buttons are the only moves that are taken. */
export interface Screen {
  pages: Span[][];
  rows: Button[][];
  /** What a reply would be. Null if it would be nothing. */
  reply: "answer" | "comment" | null;
  /** A reply alone would be a whole answer. */
  takesText?: boolean;
  hint: string;
}

const pagesOf = ({ pageChars }: Limits, ...parts: Span[][]) => paginate(paragraphs(...parts), pageChars);

/** Labels that a button would cut or confuse are numbered, and listed whole in the text. */
export function labelsOf({ options }: Step, { labelChars }: Limits): { labels: string[]; numbered: boolean } {
  const labels = options.map(({ label }) => shown(label).replace(/\s+/g, " ").trim());
  const distinct = new Set([...labels, "Done", WORDS.skip, WORDS["step.back"]]).size === labels.length + 3;
  if (distinct && labels.every((label) => label.length <= labelChars)) return { labels, numbered: false };
  return {
    labels: labels.map((label, index) => excerpt(`${index + 1}. ${label}`, labelChars)),
    numbered: true,
  };
}

function hintFor({ type, allowOther }: Step): string {
  if (type === "text") return "Reply to this message with your answer.";
  const choose = type === "multi" ? "Tick all that apply, then press Done" : "Choose one";
  return allowOther ? `${choose}, or reply with your own answer.` : `${choose}.`;
}

function questionScreen(card: Card, question: Step, { step, ticked }: Draft, limits: Limits): Screen {
  const { labels, numbered } = labelsOf(question, limits);
  const multi = question.type === "multi";
  const options = question.options.map(({ id }, index): Button[] => [
    { verb: multi ? "tick" : "pick", index, label: `${ticked.includes(id) ? "✓ " : ""}${labels[index]}` },
  ]);
  const controls: Button[] = [];
  if (step > 0) controls.push({ verb: "goto", index: step - 1, label: WORDS["step.back"] });
  if (question.skippable)
    controls.push({ verb: "skip", label: WORDS[question.endsTurn ? "followUp.done" : "skip"] });
  if (multi) controls.push({ verb: "done", label: "Done" });
  return {
    pages: pagesOf(limits, step === 0 ? sectionsText(card.sections) : [], questionOf(question, numbered)),
    rows: [...options, controls],
    reply: "answer",
    takesText: question.takesText,
    hint: hintFor(question),
  };
}

function reviewScreen({ steps: questions }: Card, { answers }: Draft, limits: Limits): Screen {
  const edits = questions.map((_, index): Button => ({ verb: "goto", index, label: `Edit ${index + 1}` }));
  return {
    pages: pagesOf(
      limits,
      [plain("Review your answers.")],
      answersOf(questions, answers, 3 * limits.pageChars),
    ),
    rows: [
      ...Map.groupBy(edits, (_, index) => Math.floor(index / 4)).values(),
      [{ verb: "submit", label: "Submit" }],
    ],
    reply: "comment",
    hint: "Nothing is sent until you press Submit. Reply to add a comment.",
  };
}

function buttonsOf({ actions }: Card): Button[] {
  return actions.flatMap(({ name, label }) =>
    name === "approve" || name === "reject" || name === "acknowledge" ? { verb: name, label } : [],
  );
}

/** A button would cut an offer's words, so the text has them whole. One too long for that stays on the web. */
function offersOf({ remembering }: Card): { buttons: Button[]; text: string } {
  const offers = (remembering?.offers ?? [])
    .map(({ label }, index) => ({ label: shown(label), index }))
    .filter(({ label }) => label.length <= OFFER_CHARS);
  const lines = offers.map(({ label }, at) => `\n${at + 1}. ${label}`);
  return {
    buttons: offers.map(({ index }, at) => ({ verb: "remember", index, label: `Approve + ${at + 1}` })),
    text: offers.length > 0 ? `\n\nOr approve, and for this run stop asking about:${lines.join("")}` : "",
  };
}

function approvalScreen(card: Card, limits: Limits): Screen {
  const buttons = buttonsOf(card);
  const { pages, excerpted } = showCall(card, limits);
  if (!excerpted) {
    const whole = pages.length > 1 ? `The call spans these ${pages.length} messages. Read them all. ` : "";
    const edit = actionNamed(card, "edit") ? " To edit the call, use the link." : "";
    const offers = offersOf(card);
    return {
      pages,
      rows: [buttons, offers.buttons],
      reply: "comment",
      hint: `${whole}To add a comment or a reason, reply before you press.${edit}${offers.text}`,
    };
  }
  return {
    pages,
    rows: [buttons.filter(({ verb }) => verb !== "approve")],
    reply: "comment",
    hint: excerpted,
  };
}

/** What an ask shows, and takes, from someone who may decide it. */
function fullScreen(ask: Ask, card: Card, draft: Draft, limits: Limits): Screen {
  const question = card.steps[draft.step];
  if (question) return questionScreen(card, question, draft, limits);
  if (card.steps.length > 0) return reviewScreen(card, draft, limits);
  if (ask.kind === "approval") return approvalScreen(card, limits);
  const pages = pagesOf(limits, sectionsText(card.sections));
  if (actionNamed(card, "answer"))
    return {
      pages,
      rows: [],
      reply: "answer",
      takesText: true,
      hint: "Reply to this message with your answer.",
    };
  const hint = ask.kind === "secret" ? NO_SECRETS : "";
  return { pages, rows: [buttonsOf(card)], reply: null, hint };
}

export function screenOf(ask: Ask, draft: Draft, limits: Limits): Screen {
  const card = cardOf(ask, { now: Date.now() });
  const screen = fullScreen(ask, card, draft, limits);
  const decides =
    ask.kind === "secret" ||
    card.actions.some(({ name, opener }) => !opener && name !== "pass" && name !== "refuse");
  return decides ? screen : { pages: screen.pages, rows: [], reply: null, hint: WORDS["notice.readOnly"] };
}
