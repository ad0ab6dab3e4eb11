// What a card shows, whoever draws it. This folder imports no library, so any client can bundle it.

import type { Ask } from "../../contract/ask.ts";
import { type Action, actionsOf, unremarked } from "./actions.ts";
import { isBlocking } from "./blocker.ts";
import { headlineOf, isGuestsView, kindOf, nameOf, sessionLabel } from "./headline.ts";
import { type Remembering, rememberingOf } from "./offers.ts";
import {
  type CardOutcome,
  outcomeOf,
  type Said,
  saidIn,
  type Tone,
  type Verdict,
  verdictOf,
} from "./outcome.ts";
import { hasVoted, type Routing, routingOf } from "./routing.ts";
import { type Section, type Step, sectionsOf, stepsOf } from "./sections.ts";
import { relativeTime } from "./time.ts";
import { type DelayedDecision, delayedOf, type Reversal, reversalOf } from "./undo.ts";
import { fill, WORDS, type Words } from "./words.ts";

/** Why an ask cannot be answered now, or what became of an answer that went to review. */
export interface CardNotice {
  tone: Tone;
  text: string;
  said: Said[];
}

export interface Card {
  /** "Question from builder". */
  title: string;
  kind: string;
  headline: string;
  session: string;
  age: string;
  /** Null once it has closed. */
  expires: string | null;
  /** No run starts on its task until it is settled. */
  blocks: boolean;
  verdict: Verdict;
  sections: Section[];
  /** Its questions, which follow the sections. */
  steps: Step[];
  /** Null unless it is open and has a route. */
  routing: Routing | null;
  notices: CardNotice[];
  /** Only what the server says that this reader may do, the main button first. */
  actions: Action[];
  /** Null unless this reader may approve, and the call has offers. */
  remembering: Remembering | null;
  /** Someone's decision that they can still undo. */
  delayed: DelayedDecision | null;
  reversal: Reversal | null;
  outcome: CardOutcome | null;
}

export interface CardOptions {
  now: number;
  /** The reader's id, so that their own held answer is called theirs. */
  readerId?: string;
  /** The server would refuse this reader's comment or edit, as it does while an agent is under review. */
  withoutRemarks?: boolean;
  words?: Words;
}

function noticesOf(ask: Ask, actions: Action[], words: Words, readerId?: string): CardNotice[] {
  const { heldAnswer, held } = ask;
  const notices: CardNotice[] = [];
  const tell = (name: keyof Words) => notices.push({ tone: "info", text: words[name], said: [] });
  if (heldAnswer) {
    const { by, state, skipped } = heldAnswer;
    const whose =
      by.id === readerId ? words["held.own"] : fill(words["held.other"], { who: nameOf(by, words) });
    const text = fill(words[`held.${state}`], { whose }) + (skipped ? ` ${words["held.skipped"]}` : "");
    notices.push({ tone: state === "held" ? "info" : "warn", text, said: saidIn(ask, heldAnswer, words) });
  }
  const delayed = delayedOf(ask, words);
  if (delayed)
    notices.push({
      tone: "info",
      text: fill(words["undo.other"], { did: delayed.verdict.sentence }),
      said: [],
    });
  else if (held === "ask") tell("notice.heldAsk");
  else if (held === "answer" && !heldAnswer) tell("notice.heldAnswer");
  else if (hasVoted(ask, readerId)) notices.push({ tone: "good", text: words["route.counted"], said: [] });
  else if (ask.redacted && ask.outcome) tell("notice.redacted");
  else if (!held && !ask.outcome && ask.actions && actions.every(({ opener }) => opener))
    tell("notice.readOnly");
  return notices;
}

export function blocksTask(ask: Ask): boolean {
  return ask.status === "pending" && isBlocking(ask) && ask.task !== null;
}

/** What the React components draw. They name no run and make no standing approval, so they bundle neither. */
export type BasicCard = Omit<Card, "remembering" | "session">;

export function basicCardOf(
  ask: Ask,
  { now, readerId, withoutRemarks, words: given = WORDS }: CardOptions,
): BasicCard {
  // Nobody is "a guest" to themselves.
  const words = isGuestsView(ask) ? { ...given, guest: "{name}" } : given;
  const open = ask.status === "pending";
  const kind = kindOf(ask, words);
  const actions = actionsOf(ask, words).flatMap((action) => (withoutRemarks ? unremarked(action) : action));
  const when = open && ask.expiresAt && relativeTime(Date.parse(ask.expiresAt), now, true, words);
  return {
    title: fill(words.title, { kind, agent: ask.agent.name }),
    kind,
    headline: headlineOf(ask, words),
    age: relativeTime(Date.parse(ask.createdAt), now, false, words),
    expires: when ? fill(words.expires, { when }) : null,
    blocks: blocksTask(ask),
    verdict: verdictOf(ask, words),
    sections: ask.redacted ? [] : sectionsOf(ask, words),
    steps: ask.redacted ? [] : stepsOf(ask, words),
    routing: routingOf(ask, now, words),
    notices: noticesOf(ask, actions, words, readerId),
    actions,
    delayed: delayedOf(ask, words),
    reversal: reversalOf(ask, words),
    outcome: outcomeOf(ask, words),
  };
}

export function cardOf(ask: Ask, options: CardOptions): Card {
  const { words = WORDS } = options;
  return {
    ...basicCardOf(ask, options),
    session: sessionLabel(ask.session, words),
    remembering: rememberingOf(ask),
  };
}

export const actionNamed = ({ actions }: BasicCard, name: Action["name"]): Action | undefined =>
  actions.find((action) => action.name === name);
