// How runs are listed, on the board and in the terminal.

import type { Activity, Session } from "../../contract/session.ts";
import type { Listeners } from "../../contract/task.ts";
import { endingOf } from "../card/timeline.ts";

export type Need = Activity | "needs_guest";

/** Its activity, as a member sees it: a run that waits only for guests needs nothing of them. */
export const needOf = ({ activity, onlyGuests }: Session): Need =>
  activity === "needs_you" && onlyGuests ? "needs_guest" : activity;

/** In the order in which they need a member. */
const NEEDS: Record<Need, string> = {
  needs_you: "Needs you",
  turn_over: "Turn over",
  silent: "Silent",
  needs_guest: "Waiting for a guest",
  working: "Working",
  ended: "Ended",
};

/** "Working", "Lost contact" or "Stopped by Ada". */
export const stateOf = (session: Session): string =>
  session.endReason ? endingOf(session) : (NEEDS[needOf(session)] ?? session.activity);

/** An ask that names no session makes one for itself, which is no run that anybody started. */
export const isForOneAsk = ({ name }: { name: string }): boolean => /^ask-[a-z2-7]{20}$/.test(name);

/** Two windows of one agent in one folder can share everything else. */
export const shortIdOf = ({ id }: { id: string }): string => id.slice(-6);

/** Where it works, as far as its title does not say. */
export function placeOf({ title, stage, branch, workplace = {} }: Session): string[] {
  const parts = [
    workplace.repository ?? workplace.folder,
    branch ?? workplace.branch,
    stage,
    workplace.machine,
  ];
  const said = title?.split(" · ") ?? [];
  return parts.flatMap((part) => (part && !said.includes(part) ? part : []));
}

const rankOf = (session: Session): number => Object.keys(NEEDS).indexOf(needOf(session));

/** Then the newest first. Being heard from moves no row, so that a list holds still under a finger. */
export function byNeed(a: Session, b: Session): number {
  const since = ({ endedAt, createdAt }: Session) => endedAt ?? createdAt;
  return rankOf(a) - rankOf(b) || since(b).localeCompare(since(a)) || a.id.localeCompare(b.id);
}

/** Whether a run that is due will start by itself, and what to do if not. */
export function describeListeners(agentName: string, { revoked, worker, webhook }: Listeners): string {
  if (revoked) return `${agentName} has been revoked, and cannot run.`;
  if (worker) return webhook ? "A worker and a webhook are listening." : "A worker is listening.";
  if (webhook) return "A webhook is listening.";
  return `No free worker and no webhook is listening, so it waits. Run \`holdpoint worker\` with the key of ${agentName}.`;
}
