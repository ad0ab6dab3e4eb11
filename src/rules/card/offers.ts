import type { Ask } from "../../contract/ask.ts";
import type { Offer, Remember } from "../../contract/standing-approval.ts";

/** The ways to approve a call and stop being asked about its like. */
export interface Remembering {
  title: string;
  offers: Offer[];
  durationLabel: string;
  /** The first is the default, and the only one where there is no room to choose. */
  durations: { value: Remember["for"]; label: string }[];
}

/** Only doors in English make standing approvals, so these words stay out of the table that React bundles. */
export function rememberingOf(ask: Ask): Remembering | null {
  if (ask.kind !== "approval" || !ask.offers?.length || !ask.actions?.includes("approve")) return null;
  return {
    title: "Or approve, and stop asking about:",
    offers: ask.offers,
    durationLabel: "For how long",
    durations: [
      { value: "session", label: "For this run" },
      { value: 3600, label: "In every run, for an hour" },
      { value: 86_400, label: "In every run, for a day" },
      { value: 30 * 86_400, label: "In every run, for 30 days" },
      { value: "always", label: "In every run, until revoked" },
    ],
  };
}
