// The platform's part: ringing the alarms that objects have stored.
import { clock, world } from "./faults.ts";
import { must, NOTHING_LOST } from "./guarantees.ts";

const ROUNDS = 14;
const ROUND = 61_000;
/** Longer than a run may be quiet and still be shown as working. */
const LONG_ROUND = 20 * 60_000;

const isDue = ({ alarmAt, alarmOwed }) => alarmOwed || alarmAt <= clock.now;

/** An alarm that fails is owed again, as on the platform. */
export async function ring(run, object, forced = false) {
  if (!forced && !isDue(object)) return;
  const owed = object.alarmOwed;
  object.alarmOwed = false;
  try {
    if (await run.stubOf(object).ring(forced || owed)) run.count("alarm");
  } catch {
    object.alarmOwed = true;
  }
}

/** Rings an object's alarm if it is due, waits for what it sends, and notes whether it has more to send. */
async function settle(run, object) {
  if (!object.touched && !isDue(object)) return;
  const owed = object.alarmOwed;
  object.alarmOwed = false;
  const { rang, backlog } = await run.stubOf(object).settle(owed);
  if (rang) run.count("alarm");
  object.behind = backlog > 0;
}

/** With the faults over, only time and the stored alarms may finish what is left. */
export async function quiesce(run) {
  const objects = (binding) => [...world.objects.values()].filter((object) => object.binding === binding);
  const settleAll = (binding) => Promise.all(objects(binding).map((object) => settle(run, object)));
  for (let round = 0, calm = 0; calm < 2; round++) {
    // A webhook that has failed for long is tried again as much later.
    const waitsForWebhook = objects("COURIERS").some(({ behind }) => behind);
    clock.now += round === 0 || waitsForWebhook ? LONG_ROUND : ROUND;
    for (const binding of ["WORKSPACE", "SESSIONS", "TASKS", "COURIERS"]) await settleAll(binding);
    // A courier sends a few messages at each alarm, and sets the next for a moment later.
    while (objects("COURIERS").some(({ behind, alarmAt }) => behind && alarmAt <= clock.now + 100)) {
      clock.now += 100;
      await settleAll("COURIERS");
    }
    const busy = [...world.objects.values()].find(({ behind, touched }) => behind || touched);
    must(round < ROUNDS, NOTHING_LOST, busy?.name, "has messages that no alarm sends");
    calm = busy ? 0 : calm + 1;
  }
}
