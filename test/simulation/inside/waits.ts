import { within } from "../../../src/storage/timing.ts";
import { clock, world } from "./faults.ts";
import { CHEAP_WAITS, must, STRANDED } from "./guarantees.ts";

const AN_HOUR = 3_600_000;

/** A session that only waits for a person has set no alarm to wake it. */
function checkAsleep({ asks, sessions }) {
  for (const { id, waitingOn, leaseSeconds } of sessions) {
    const timed = asks.some(({ session, outcome, expiresAt }) => session.id === id && !outcome && expiresAt);
    if (waitingOn.length > 0 && leaseSeconds === null && !timed)
      must(world.objects.get(id).alarmAt > clock.now + AN_HOUR, CHEAP_WAITS, id, "wakes while it waits");
  }
}

/** Each poll lasts its whole time, and parks once unless its session dies under it. */
function checkPolls({ waits }) {
  for (const [id, own] of Map.groupBy(waits, ({ entry }) => entry.latest.session.id)) {
    const { lives, parks } = world.objects.get(id);
    const polls = own.reduce((sum, wait) => sum + wait.polls, 0);
    must(!own.some(({ cutShort }) => cutShort), CHEAP_WAITS, id, "ended a poll early, with nothing to say");
    must(lives > 1 || parks <= polls, CHEAP_WAITS, id, `was woken ${parks} times by ${polls} polls`);
  }
}

/** This withdraws the asks that are still waited for, so it comes last. */
export async function checkWaits(run, records) {
  checkAsleep(records);
  checkPolls(run);
  const pending = new Set(records.asks.flatMap(({ id, outcome }) => (outcome ? [] : id)));
  for (const { entry } of run.waits) {
    if (!pending.delete(entry.id)) continue;
    run.model.cause(`withdrawn ${entry.id}`);
    await run.call(null, entry.agent, "POST", `/asks/${entry.id}/cancel`);
  }
  for (const { entry, reply } of run.waits) {
    const ask = await within(30_000, reply, null);
    const excused = ask?.status === 401 ? entry.agent.revoking : run.model.mayBeErased(entry);
    must(ask && (ask.outcome || excused), STRANDED, entry.id, "never woke its wait");
    if (ask.outcome) run.model.see(ask);
  }
}
