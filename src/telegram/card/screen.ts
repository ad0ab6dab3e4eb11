import type { Ask, AskOf } from "../../contract/ask.ts";
import type { Question } from "../../contract/ask-request.ts";
import { actionsFor } from "../../rules/ask/resolution.ts";
import { maskCredentials } from "../../rules/credentials/mask.ts";
import { answersOf, assistOf, callOf, contextOf, questionOf, shown } from "./body.ts";
import type { Draft } from "./draft.ts";
import {
  bold,
  clipped,
  code,
  excerpt,
  formatted,
  lengthOf,
  paginate,
  paragraphs,
  plain,
  type Span,
} from "./text.ts";

/** What a message's 4,096 characters leave once its heading and its footer have had their share. */
export const PAGE_CHARS = 3200;
const APPROVAL_PAGES = 5;
const LABEL_CHARS = 48;

export type Move =
  | { verb: "pick" | "tick" | "goto"; index: number }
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

const pagesOf = (...parts: Span[][]) => paginate(paragraphs(...parts), PAGE_CHARS);

/** Labels that a button would cut or confuse are numbered, and listed whole in the text. */
function labelsOf({ options }: Question): { labels: string[]; numbered: boolean } {
  const labels = options.map(({ label }) => shown(label).replace(/\s+/g, " ").trim());
  const distinct = new Set([...labels, "Done", "Skip", "Back"]).size === labels.length + 3;
  if (distinct && labels.every((label) => label.length <= LABEL_CHARS)) return { labels, numbered: false };
  return {
    labels: labels.map((label, index) => excerpt(`${index + 1}. ${label}`, LABEL_CHARS)),
    numbered: true,
  };
}

function hintFor({ type, allowOther }: Question): string {
  if (type === "text") return "Reply to this message with your answer.";
  const choose = type === "multi" ? "Tick all that apply, then press Done" : "Choose one";
  return allowOther ? `${choose}, or reply with your own answer.` : `${choose}.`;
}

function questionScreen(ask: AskOf<"question">, question: Question, { step, ticked }: Draft): Screen {
  const { labels, numbered } = labelsOf(question);
  const multi = question.type === "multi";
  const options = question.options.map(({ id }, index): Button[] => [
    { verb: multi ? "tick" : "pick", index, label: `${ticked.includes(id) ? "✓ " : ""}${labels[index]}` },
  ]);
  const controls: Button[] = [];
  if (step > 0) controls.push({ verb: "goto", index: step - 1, label: "Back" });
  if (actionsFor(ask).includes("skip")) controls.push({ verb: "skip", label: "Skip" });
  if (multi) controls.push({ verb: "done", label: "Done" });
  return {
    pages: pagesOf(step === 0 ? contextOf(ask) : [], questionOf(ask, question, numbered)),
    rows: [...options, controls],
    reply: "answer",
    takesText: question.type === "text" || question.allowOther,
    hint: hintFor(question),
  };
}

function reviewScreen({ questions }: AskOf<"question">, { answers }: Draft): Screen {
  const edits = questions.map((_, index): Button => ({ verb: "goto", index, label: `Edit ${index + 1}` }));
  return {
    pages: pagesOf([plain("Review your answers.")], answersOf(questions, answers, 3 * PAGE_CHARS)),
    rows: [
      ...Map.groupBy(edits, (_, index) => Math.floor(index / 4)).values(),
      [{ verb: "submit", label: "Submit" }],
    ],
    reply: "comment",
    hint: "Nothing is sent until you press Submit. Reply to add a comment.",
  };
}

/** Nobody may approve from an excerpt, nor from a call of which part is masked. */
function approvalScreen(ask: AskOf<"approval">): Screen {
  const reject: Button = { verb: "reject", label: "Reject" };
  const call = callOf(ask);
  const { text } = formatted(call);
  const masked = maskCredentials(text);
  const short = lengthOf(call) <= APPROVAL_PAGES * PAGE_CHARS;
  const pages = short ? pagesOf(contextOf(ask), call) : [];
  if (short && pages.length <= APPROVAL_PAGES && masked === text) {
    const whole = pages.length > 1 ? `The call spans these ${pages.length} messages. Read them all. ` : "";
    const edit = ask.allowEdit ? " To edit the call, use the link." : "";
    const rows: Button[][] = [[{ verb: "approve", label: "Approve" }, reject]];
    return {
      pages,
      rows,
      reply: "comment",
      hint: `${whole}To add a comment or a reason, reply before you press.${edit}`,
    };
  }
  const why = masked === text ? "is too long to show here" : "seems to hold a credential";
  return {
    pages: [clipped([{ text: masked, style: "pre" }], PAGE_CHARS / 4)],
    rows: [[reject]],
    reply: "comment",
    hint: `This is only an excerpt: the call ${why}. To approve it, read it whole on the web.`,
  };
}

export function screenOf(ask: Ask, draft: Draft): Screen {
  switch (ask.kind) {
    case "question": {
      const question = ask.questions[draft.step];
      return question ? questionScreen(ask, question, draft) : reviewScreen(ask, draft);
    }
    case "approval":
      return approvalScreen(ask);
    case "assist":
      return {
        pages: pagesOf(contextOf(ask), assistOf(ask)),
        rows: [],
        reply: "answer",
        takesText: true,
        hint: "Reply to this message with your answer.",
      };
    case "secret": {
      const pages = pagesOf(
        contextOf(ask),
        [bold("Name: "), code(ask.name)],
        [bold("Why: "), plain(shown(ask.needs))],
      );
      return { pages, rows: [], reply: null, hint: "Never send a secret in a chat. Provide it on the web." };
    }
    case "note": {
      const rows: Button[][] = [[{ verb: "acknowledge", label: "Acknowledge" }]];
      return { pages: pagesOf(contextOf(ask), [plain(shown(ask.text))]), rows, reply: null, hint: "" };
    }
  }
}
