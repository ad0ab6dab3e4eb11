import type { Ask, AskOf } from "../../contract/ask.ts";
import type { AnswerInput, Decision } from "../../contract/decision.ts";
import { readAnswer } from "../../rules/ask/resolution.ts";
import type { GivenAnswer } from "../../rules/ask/state.ts";
import { atStep, type Draft, toggled, withAnswer } from "./draft.ts";
import type { Move } from "./screen.ts";

/** What a press or a reply comes to. */
export type Effect = { draft: Draft } | { decision: Decision } | { fault: string };

function answering(
  { questions }: AskOf<"question">,
  answers: (GivenAnswer | null)[],
  comment?: string,
): Effect {
  const entries = questions.map(({ id }, index) => [id, answers[index] ?? {}]);
  return { decision: { action: "answer", answers: Object.fromEntries(entries), comment } };
}

/** A lone question is sent at once. Several wait for the review. */
function answered(ask: AskOf<"question">, draft: Draft, input: AnswerInput): Effect {
  const question = ask.questions[draft.step];
  if (!question) return { fault: "Press Submit to send your answers." };
  const answer = readAnswer(question, input, ask.allowSkip);
  // The rule's own words name option ids, which a chat never shows.
  if ("fault" in answer)
    return { fault: question.options.length > 0 ? "Choose with the buttons first." : answer.fault };
  return ask.questions.length === 1 ? answering(ask, [answer]) : { draft: withAnswer(draft, ask, answer) };
}

function movedInQuestion(ask: AskOf<"question">, draft: Draft, move: Move): Effect {
  const optionId = ("index" in move && ask.questions[draft.step]?.options[move.index]?.id) || "";
  switch (move.verb) {
    case "pick":
      return answered(ask, draft, { selected: [optionId] });
    case "tick":
      return { draft: toggled(draft, optionId) };
    case "done":
      return answered(ask, draft, { selected: draft.ticked });
    case "skip":
      return answered(ask, draft, { skipped: true });
    case "goto":
      return { draft: atStep(draft, move.index) };
    default:
      return answering(ask, draft.answers, draft.comment);
  }
}

export function pressed(ask: Ask, draft: Draft, move: Move): Effect {
  const { verb } = move;
  if (verb === "approve" || verb === "reject" || verb === "acknowledge")
    return { decision: { action: verb, comment: draft.comment } };
  const offer =
    move.verb === "remember" && ask.kind === "approval" ? ask.offers?.[move.index]?.id : undefined;
  if (offer)
    return { decision: { action: "approve", comment: draft.comment, remember: { offer, for: "session" } } };
  return ask.kind === "question"
    ? movedInQuestion(ask, draft, move)
    : { fault: "That button does nothing here." };
}

/**
 * Beside ticked options, the text is a remark on them. The next step comes as a new message: an edit above the
 * reply would go unseen, and a second reply to this question would be taken for an answer to the next.
 */
export function replied(ask: Ask, draft: Draft, text: string): Effect {
  if (ask.kind !== "question") return { decision: { action: "answer", text } };
  const selected = ask.questions[draft.step]?.type === "multi" ? draft.ticked : [];
  const effect = answered(ask, draft, { selected, text });
  return "draft" in effect ? { draft: { ...effect.draft, anew: true } } : effect;
}
