import { clock } from "../faults.ts";
import { must, PAGE_TRUTH } from "../guarantees.ts";
import { isBlocker, POLL } from "../model.ts";
import { among, follow, onSession, slot } from "./choosing.ts";

const SILENT_AFTER = 15 * 60_000;

/** A run is never shown as heard from later than it was, nor as working after long silence. */
function checkHeard(run, { id, activity, lastHeardAt, waitingOn, endReason }) {
  const heardAt = run.model.lastHeard(id);
  must(Date.parse(lastHeardAt) <= heardAt, PAGE_TRUTH, id, { lastHeardAt, heardAt: new Date(heardAt) });
  const working = clock.now - heardAt < SILENT_AFTER && waitingOn.length === 0 && !endReason;
  must(activity !== "working" || working, PAGE_TRUTH, id, "is shown as working");
  run.count(`shown ${activity}`);
}

export const activityOperations = {
  async reportActivity(run, { a, b }) {
    const place = slot(run, a);
    const body = {
      session: place.name,
      activity: among(["working", "working", "needs_you", "turn_over"], b),
    };
    follow(run, place, await run.call("reportActivity", place.agent, "POST", "/sessions/activity", body));
  },

  /** A person looks at one run, or at the list of its agent's. */
  look: onSession(async (run, { id, agent }, { b }) => {
    const path = b % 2 ? `/sessions/${id}` : `/sessions?agentId=${agent.id}&limit=10`;
    const { status, body } = await run.call("look", run.ben, "GET", path);
    if (status === 200) for (const session of body.items ?? [body]) checkHeard(run, session);
  }),
};

/** Once all is quiet, every open card has someone who wants its answer, and every run is what it is shown as. */
export function checkActivity(run, { asks, sessions, tasks }) {
  const open = asks.filter(({ outcome }) => !outcome);
  const isRevoked = ({ agent }) => run.everyAgent.some(({ id, revoked }) => revoked && id === agent.id);
  for (const ask of open) {
    const running = sessions.some(({ id, endReason }) => id === ask.session.id && !endReason);
    const holdsTask =
      isBlocker(ask) &&
      !ask.bindToSession &&
      tasks.some(({ id, blockedBy }) => id === ask.task && blockedBy.includes(ask.id));
    const inTime = !ask.expiresAt || Date.parse(ask.expiresAt) > clock.now;
    must(
      (running || holdsTask) && inTime && !isRevoked(ask),
      PAGE_TRUTH,
      ask.id,
      "is open, and nobody wants its answer",
    );
  }
  const notes = open.filter(({ kind }) => kind === "note");
  must(new Set(notes.map(({ agent }) => agent.id)).size === notes.length, PAGE_TRUTH, "", {
    openNotes: notes,
  });
  for (const session of sessions) {
    const { id, endReason, leaseSeconds, waitingOn } = session;
    checkHeard(run, session);
    must(
      waitingOn.every((askId) => open.some((ask) => ask.id === askId)),
      PAGE_TRUTH,
      id,
      "waits on a closed ask",
    );
    const lapsed = leaseSeconds !== null && run.model.lastHeard(id) < run.quietSince + POLL;
    must(endReason || !(lapsed || isRevoked(session)), PAGE_TRUTH, id, "runs on without its agent");
  }
}
