import { readAsk } from "../../../../src/actions/read-asks.ts";
import { readSession } from "../../../../src/actions/sessions.ts";
import { clock } from "../faults.ts";
import { must, NOTHING_LOST, RETENTION } from "../guarantees.ts";
import { KEPT } from "../model.ts";
import { isOn } from "../setting.ts";
import { changeWorkspace } from "./settings.ts";

/** The sweep runs once in each round of the ending, and a round may pass before the records know of a change. */
const OVERDUE = KEPT + 3 * 61_000;

export const retentionOperations = {
  retain: (run) => changeWorkspace(run, run.model.retention, true, { retentionDays: KEPT / 86_400_000 }),
};

const isGone = (reading) =>
  reading.then(
    () => false,
    (error) => error.code === "not_found",
  );

/** Whatever a client was told of is in the records, unless retention was due to erase it, and has from every store. */
export async function checkRetention(run, { owner, asks, sessions, tasks, audit }) {
  const { model } = run;
  const listed = new Set([...asks, ...sessions, ...tasks].map(({ id }) => id));
  const last = (type, id) => audit.findLast((event) => event.type === type && event.subject === id);
  for (const entry of [...model.asks, ...model.refunds].filter(({ id }) => !listed.has(id))) {
    const { id } = entry;
    const erased = model.mayBeErased(entry) && last("ask.settled", id) && last("ask.erased", id);
    must(erased, NOTHING_LOST, id, "is not in the records");
    // An expiry is logged when it is noticed, which may be long after the deadline.
    const { at, data } = last("ask.settled", id);
    const settledAt =
      entry.latest?.outcome?.at ?? (data.status === "expired" ? last("ask.created", id).at : at);
    const undone = entry.decisions?.some(({ delayedAt }) => delayedAt);
    must(
      undone || Date.parse(erased.at) - Date.parse(settledAt) >= KEPT,
      NOTHING_LOST,
      id,
      "was erased early",
    );
    must(await isGone(readAsk(owner, id)), RETENTION, id, "has left the records, but not its session");
    run.count("ask erased");
  }
  const sessionIds = new Set([...model.sessions, ...asks.map(({ session }) => session)].map(({ id }) => id));
  for (const id of [...sessionIds].filter((id) => !listed.has(id))) {
    const erased = model.retention.could(isOn) && last("session.ended", id)?.task === null;
    must(erased && (await isGone(readSession(owner, id))), NOTHING_LOST, id, "is not in the records");
    run.count("session erased");
  }
  for (const { task } of sessions)
    must(!task || listed.has(task), NOTHING_LOST, task, "is not in the records");
  if (!model.retention.surely(isOn)) return;
  for (const { id, task, outcome, endedAt } of [...asks, ...sessions])
    must(task || !(Date.parse(outcome?.at ?? endedAt) < clock.now - OVERDUE), RETENTION, id, "is still kept");
}
