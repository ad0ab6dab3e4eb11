import type { Ask } from "../../contract/ask.ts";
import type { Offer, Remember } from "../../contract/standing-approval.ts";
import type { Words } from "./words.ts";

/** The ways to approve a call and stop being asked about its like. */
export interface Remembering {
  title: string;
  offers: Offer[];
  /** The first is the default, and the only one where there is no room to choose. */
  durations: { value: Remember["for"]; label: string }[];
}

export function rememberingOf(ask: Ask, words: Words): Remembering | null {
  if (ask.kind !== "approval" || !ask.offers?.length || !ask.actions?.includes("approve")) return null;
  return {
    title: words.remember,
    offers: ask.offers,
    durations: [
      { value: "session", label: words["remember.session"] },
      { value: 3600, label: words["remember.hour"] },
      { value: 86_400, label: words["remember.day"] },
      { value: 30 * 86_400, label: words["remember.month"] },
      { value: "always", label: words["remember.always"] },
    ],
  };
}
