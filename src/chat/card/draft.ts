import type { AskOf } from "../../contract/ask.ts";
import type { GivenAnswer } from "../../rules/ask/state.ts";

/** How far a person has got with an ask. Nothing in it reaches the agent until they decide. */
export interface Draft {
  /** Rises whenever the message must show something else, which makes the buttons before it stale. */
  turn: number;
  /** The question being asked. One past the last is the review. */
  step: number;
  answers: (GivenAnswer | null)[];
  /** The options of this step that are toggled on. */
  ticked: string[];
  comment?: string;
  /** This turn is to be sent as a new message, and not as an edit. */
  anew?: boolean;
  /** The update that made it, which must not be applied twice. */
  madeBy?: string;
}

export const BLANK: Draft = { turn: 0, step: 0, answers: [], ticked: [] };

export function atStep(draft: Draft, step: number): Draft {
  return { ...draft, turn: draft.turn + 1, step, ticked: draft.answers[step]?.selected ?? [], anew: false };
}

/** Moves on to the first question that has no answer, or else to the review. */
export function withAnswer(draft: Draft, { questions }: AskOf<"question">, answer: GivenAnswer): Draft {
  const answers = questions.map((_, index) =>
    index === draft.step ? answer : (draft.answers[index] ?? null),
  );
  const unanswered = answers.indexOf(null);
  return atStep({ ...draft, answers }, unanswered < 0 ? questions.length : unanswered);
}

export function toggled(draft: Draft, optionId: string): Draft {
  const others = draft.ticked.filter((id) => id !== optionId);
  return { ...draft, ticked: others.length < draft.ticked.length ? others : [...others, optionId] };
}
