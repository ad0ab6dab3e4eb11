import { ring } from "./alarms.ts";
import { clock, evict, world } from "./faults.ts";
import { activityOperations } from "./operations/activity.ts";
import { askOperations } from "./operations/asks.ts";
import { among, recent } from "./operations/choosing.ts";
import { guestOperations } from "./operations/guests.ts";
import { parentOperations } from "./operations/parents.ts";
import { policyOperations } from "./operations/policy.ts";
import { retentionOperations } from "./operations/retention.ts";
import { routeOperations } from "./operations/routes.ts";
import { runOperations } from "./operations/runs.ts";
import { secondThoughts } from "./operations/second-thoughts.ts";
import { settingsOperations } from "./operations/settings.ts";
import { socketOperations } from "./operations/sockets.ts";
import { standingOperations } from "./operations/standing.ts";
import { trespassOperations } from "./operations/trespass.ts";
import { webhookOperations } from "./operations/webhooks.ts";
import { GONE } from "./run.ts";

/** The newest objects, and those that all others send to. */
const ringable = () =>
  [...world.objects.values()].filter(
    ({ binding }, index) =>
      index >= world.objects.size - 8 || binding === "WORKSPACE" || binding === "COURIERS",
  );

const operations = {
  ...askOperations,
  ...runOperations,
  ...trespassOperations,
  ...standingOperations,
  ...secondThoughts,
  ...routeOperations,
  ...guestOperations,
  ...socketOperations,
  ...activityOperations,
  ...parentOperations,
  ...policyOperations,
  ...settingsOperations,
  ...retentionOperations,
  ...webhookOperations,
  /** Time has passed already, in `runStep`, and every alarm is late until something rings it. */
  pass() {},
  ring: (run) => Promise.all(ringable().map((object) => ring(run, object))),
  ringAgain: (run, { a }) =>
    world.objects.size > 0 && ring(run, recent([...world.objects.values()], a), true),
  evict: (run, { a }) =>
    world.objects.size > 0 && evict(run.stubOf(among([...world.objects.values()].slice(-6), a))),
};

const SPANS = [200, 200, 1000, 1000, 10_000, 10_000, 20_000, 20_000, 30_000, 30_000, 100_000, 1_000_000];

export async function runStep(run, { operations: chosen, fault }) {
  clock.now += chosen.reduce((sum, { name, a }) => sum + (name === "pass" ? among(SPANS, a) : 0), 1);
  world.fault = fault && { ...fault };
  // A fault that struck background work at the end of the last step lands in this one.
  run.disturbed = fault !== null || world.landing.size > 0 || chosen.some(({ name }) => name === "evict");
  world.landing.clear();
  if (fault) run.transcript.push(`fault ${JSON.stringify(fault)}`);
  run.counts.operations += chosen.length;
  const results = await Promise.allSettled(
    chosen.map(async (choice) => operations[choice.name](run, choice)),
  );
  world.fault = null;
  for (const { status, reason } of results) if (status === "rejected" && reason !== GONE) throw reason;
}
