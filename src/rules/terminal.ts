import { Problem } from "../contract/errors.ts";
import type { TerminalStatus } from "../contract/terminal.ts";
import type { Caller } from "./access.ts";
import { type Denial, effects, forbidden } from "./authority.ts";

export const WATCH_ONLY = "This terminal was started with --watch-only, so it takes no input.";

export function requireTypable({ attached, watchOnly }: Omit<TerminalStatus, "watchers">): void {
  if (!attached) {
    throw new Problem(
      "no_terminal",
      "No terminal is attached to this session, so nothing was typed. `holdpoint terminal` attaches one.",
    );
  }
  if (watchOnly) throw new Problem("forbidden", WATCH_ONLY);
}

/** The usual refusal, in words that suit a terminal. */
export function typingRefused(reason: Exclude<Denial, "hidden">, caller: Caller): Problem {
  const details: Partial<Record<Denial, string>> = {
    not_a_person: "Only a person may type in a terminal. Use a member token (hpm_), not an agent key.",
    under_review: "An admin reviews what this agent is told, so only an admin may type in its terminal.",
  };
  const detail = details[reason];
  return detail ? new Problem("forbidden", detail, { reason }) : forbidden(reason, caller, effects.type);
}
