import { clock, evict, world } from "./faults.ts";
import { askOperations } from "./operations/asks.ts";
import { among, recent } from "./operations/choosing.ts";
import { routeOperations } from "./operations/routes.ts";
import { runOperations } from "./operations/runs.ts";
import { secondThoughts } from "./operations/second-thoughts.ts";
import { standingOperations } from "./operations/standing.ts";
import { trespassOperations } from "./operations/trespass.ts";
import { LOCKED_OUT } from "./run.ts";

const operations = {
  ...askOperations,
  ...runOperations,
  ...trespassOperations,
  ...standingOperations,
  ...secondThoughts,
  ...routeOperations,
  /** Time has passed already, in `runStep`, and every alarm is late until something rings it. */
  pass() {},
  ring: (run) => Promise.all([...world.objects.values()].slice(-8).map((object) => run.ring(object))),
  ringAgain: (run, { a }) => world.objects.size > 0 && run.ring(recent([...world.objects.values()], a), true),
  evict: (run, { a }) =>
    world.objects.size > 0 && evict(run.stubOf(among([...world.objects.values()].slice(-6), a))),
};

const SPANS = [200, 1000, 10_000, 20_000, 30_000, 100_000];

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
  for (const { status, reason } of results) if (status === "rejected" && reason !== LOCKED_OUT) throw reason;
}
