import type { Ask } from "../../contract/ask.ts";
import { clip } from "./headline.ts";
import { type Verdict, verdictOf } from "./outcome.ts";
import { fill, WORDS, type Words } from "./words.ts";

/** A decision that has been given, and takes effect at `until`. */
export interface DelayedDecision {
  verdict: Verdict;
  until: string;
}

/** The way to reverse a decision: `undo` before it takes effect, and `revoke` before an approval is claimed. */
export interface Reversal {
  name: "undo" | "revoke";
  label: string;
}

export function delayedOf(ask: Ask, words: Words): DelayedDecision | null {
  if (!ask.undoable) return null;
  const { by, status, until } = ask.undoable;
  return { verdict: verdictOf({ ...ask, status, outcome: { by } }, words), until };
}

export function reversalOf({ actions }: Ask, words: Words): Reversal | null {
  const name = (["undo", "revoke"] as const).find((one) => actions?.includes(one));
  return name ? { name, label: words[name] } : null;
}

/** Until an edited approval takes effect, the ask has only the agent's arguments, which were not approved. */
export const editedCallLabel = (ask: Ask, words = WORDS): string | undefined =>
  ask.kind === "approval" && ask.undoable?.edited
    ? fill(words["undo.edited"], { name: clip(ask.tool.name) })
    : undefined;
