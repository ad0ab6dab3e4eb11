// The modals in which a person answers, and how what they submit becomes a decision.

import type { InputBlock, KnownBlock, ModalView } from "@slack/types";
import { questionOf, sectionsText, shown } from "../../chat/card/body.ts";
import { showCall } from "../../chat/card/call.ts";
import { labelsOf } from "../../chat/card/screen.ts";
import { lines, plain } from "../../chat/card/text.ts";
import type { Ask } from "../../contract/ask.ts";
import type { AnswerInput, Decision } from "../../contract/decision.ts";
import { invalid, invalidFields, type Problem } from "../../contract/errors.ts";
import { readAnswer, written } from "../../rules/ask/resolution.ts";
import { actionNamed, type Card } from "../../rules/card/card.ts";
import type { Step } from "../../rules/card/sections.ts";
import { WORDS } from "../../rules/card/words.ts";
import { label, textBlocks } from "./blocks.ts";
import { LIMITS } from "./messages.ts";

const MOST_BLOCKS = 100;
/** Radio buttons and checkboxes hold this many options. A menu holds a hundred. */
const MOST_LISTED = 10;

export const MODALS = ["answer", "reason", "remember"] as const;
export type Modal = (typeof MODALS)[number];

/** What was submitted, by input: its text, or the places of its chosen options. */
export type Values = Record<string, { text?: string | undefined; chosen: number[] }>;

const COMMENT = "comment";

function textInput(id: string, title: string, optional: boolean): InputBlock {
  const element = { type: "plain_text_input" as const, action_id: id, multiline: true };
  return { type: "input", block_id: id, label: label(title), optional, element };
}

function choiceInput(
  id: string,
  title: string,
  labels: string[],
  { multi = false, optional = false, preset = false } = {},
): InputBlock {
  const options = labels.map((text, index) => ({ text: label(text), value: String(index) }));
  const [listed, menu] = multi
    ? (["checkboxes", "multi_static_select"] as const)
    : (["radio_buttons", "static_select"] as const);
  const type = options.length <= MOST_LISTED ? listed : menu;
  const element = { type, action_id: id, options, ...(preset && { initial_option: options[0] }) };
  return { type: "input", block_id: id, label: label(title), optional, element };
}

function questionBlocks(step: Step, index: number): KnownBlock[] {
  const { labels, numbered } = labelsOf(step, LIMITS);
  const multi = step.type === "multi";
  const hasOptions = step.type !== "text";
  const orSkip = step.skippable ? " (leave blank to skip)" : "";
  const choose = (multi ? WORDS["step.chooseAny"] : "Choose one") + orSkip;
  const write = hasOptions ? "Your own answer, or a remark" : WORDS["step.text"] + orSkip;
  return [
    ...textBlocks(questionOf(step, numbered)),
    ...(hasOptions
      ? [
          choiceInput(`choice:${index}`, choose, labels, {
            multi,
            optional: step.takesText || step.skippable,
          }),
        ]
      : []),
    ...(step.takesText ? [textInput(`text:${index}`, write, hasOptions || step.skippable)] : []),
  ];
}

function answerBlocks(card: Card): KnownBlock[] {
  const inputs =
    card.steps.length > 0
      ? card.steps.flatMap(questionBlocks)
      : [textInput("text", WORDS["step.text"], false)];
  return [...textBlocks(sectionsText(card.sections)), ...inputs];
}

/** Reject is first, so each keeps its place whether or not Approve is offered. */
const VERDICTS = ["reject", "approve"] as const;

function reasonBlocks(card: Card): KnownBlock[] {
  const { pages, excerpted } = showCall(card, LIMITS);
  const offered = actionNamed(card, "approve") && !excerpted ? VERDICTS : VERDICTS.slice(0, 1);
  const labels = offered.map((verdict) => WORDS[verdict]);
  return [
    ...pages.flatMap(textBlocks),
    choiceInput("verdict", "Your decision", labels, { preset: labels.length === 1 }),
  ];
}

/** An option's label would cut an offer's words, so the text has them whole. */
function rememberBlocks(card: Card): KnownBlock[] {
  const { pages, excerpted } = showCall(card, LIMITS);
  if (!card.remembering || excerpted) return [];
  const offers = card.remembering.offers.map((offer, index) => `${index + 1}. ${shown(offer.label)}`);
  const durations = card.remembering.durations.map((duration) => duration.label);
  return [
    ...pages.flatMap(textBlocks),
    ...textBlocks(lines(...offers.map((offer) => [plain(offer)]))),
    choiceInput("offer", "Approve, and stop asking about", offers),
    choiceInput("for", card.remembering.durationLabel, durations, { preset: true }),
  ];
}

const viewOf = (title: string, blocks: KnownBlock[]): ModalView => ({
  type: "modal",
  title: label(title),
  blocks,
});

export const noticeView = (text: string): ModalView => viewOf("Holdpoint", textBlocks([plain(text)]));

/** Null if the ask has no such modal, or does not fit in one. */
export function modalOf(modal: Modal, ask: Ask, card: Card): ModalView | null {
  const answering = modal === "answer";
  if (!(answering ? ask.kind === "question" || ask.kind === "assist" : ask.kind === "approval")) return null;
  const blocks = { answer: answerBlocks, reason: reasonBlocks, remember: rememberBlocks }[modal](card);
  if (blocks.length === 0 || blocks.length >= MOST_BLOCKS) return null;
  const comment = textInput(COMMENT, WORDS[answering ? "answer.comment" : "approve.comment"], true);
  return {
    ...viewOf(card.kind, [...blocks, comment]),
    callback_id: modal,
    private_metadata: ask.id,
    submit: label(modal === "remember" ? WORDS.approve : "Submit"),
  };
}

const inputOf = ({ type }: Step, index: number) => `${type === "text" ? "text" : "choice"}:${index}`;

function answersIn({ steps }: Card, values: Values): Record<string, AnswerInput> {
  const given = steps.map((step, index) => {
    const selected = values[`choice:${index}`]?.chosen.map((at) => step.options[at]?.id ?? "") ?? [];
    const text = written(values[`text:${index}`]?.text);
    const input = step.skippable && selected.length === 0 && !text ? { skipped: true } : { selected, text };
    return { step, input };
  });
  const faults = given.flatMap(({ step, input }) => {
    const answer = readAnswer(step, input, step.skippable);
    if (!("fault" in answer)) return [];
    // The rule's own words name option ids, which a modal never shows.
    const message = step.type === "text" || step.takesText ? answer.fault : "Choose an option.";
    return { path: `answers.${step.id}`, message };
  });
  if (faults.length > 0) throw invalidFields(faults);
  return Object.fromEntries(given.map(({ step, input }) => [step.id, input]));
}

export function decisionIn(modal: Modal, card: Card, values: Values): Decision {
  const comment = values[COMMENT]?.text;
  function chosen<Option>(id: string, options: readonly Option[] = []): Option {
    const option = options[values[id]?.chosen[0] ?? -1];
    if (option === undefined) throw invalid(id, "Choose one.");
    return option;
  }
  if (modal === "reason") return { action: chosen("verdict", VERDICTS), comment };
  if (modal === "remember") {
    const offer = chosen("offer", card.remembering?.offers).id;
    return {
      action: "approve",
      comment,
      remember: { offer, for: chosen("for", card.remembering?.durations).value },
    };
  }
  return card.steps.length > 0
    ? { action: "answer", answers: answersIn(card, values), comment }
    : { action: "answer", text: values.text?.text, comment };
}

/** A refusal, by the input that it belongs under. The modal stays open, with all that was typed. */
export function faultsOf(
  { body, message }: Problem,
  { steps }: Card,
  values: Values,
): Record<string, string> {
  const inputs = new Map(
    steps.flatMap((step, index): [string, string][] => [
      [`answers.${step.id}`, inputOf(step, index)],
      [`answers.${step.id}.text`, `text:${index}`],
    ]),
  );
  const inputAt = (path: string) => inputs.get(path) ?? (Object.hasOwn(values, path) ? path : COMMENT);
  const faults = body.errors ?? [{ path: COMMENT, message }];
  return Object.fromEntries(faults.map((fault) => [inputAt(fault.path), fault.message]));
}
