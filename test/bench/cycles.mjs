import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { cycle, holdpoint, peer } from "./contestants.mjs";
import { inParallel } from "./http.mjs";
import { startHoldpoint, startPeer } from "./servers.mjs";
import { median, percentile, round } from "./statistics.mjs";

const WIDTH = 16;
const WAKES = 40;
/** Long enough for the wait to be parked before the answer is sent. */
const PARKING_MS = 25;

async function throughput(contestant, count, sessionFor) {
  const began = performance.now();
  await inParallel(count, WIDTH, (_, lane) => cycle(contestant, sessionFor(lane)));
  await contestant.drained();
  return count / ((performance.now() - began) / 1000);
}

async function wakes(contestant) {
  const times = [];
  for (let index = 0; index < WAKES; index++)
    times.push(await cycle(contestant, "lane-0", () => sleep(PARKING_MS)));
  await contestant.drained();
  return times;
}

const measures = {
  running: (contestant, count) => throughput(contestant, count, (lane) => `lane-${lane}`),
  fresh: (contestant, count) => throughput(contestant, Math.ceil(count / 2), () => randomUUID()),
  wake: wakes,
};

/** Cycles a second and wake latency, for the three contestants in interleaved rounds. */
export async function measureCycles({ rounds, cycles }, say) {
  const servers = [await startHoldpoint(), await startPeer("floor"), await startPeer("workflows")];
  const contestants = {
    holdpoint: holdpoint(servers[0]),
    floor: peer(servers[1]),
    workflows: peer(servers[2]),
  };
  const names = Object.keys(contestants);
  const samples = Object.fromEntries(names.map((name) => [name, { running: [], fresh: [], wake: [] }]));
  // Round 0 warms up, and is not counted. The order turns, so that none always runs in another's wake.
  for (let number = 0; number <= rounds; number++) {
    for (const [measure, run] of Object.entries(measures)) {
      for (const name of names.map((_, index) => names[(index + number) % names.length])) {
        const sample = await run(contestants[name], cycles);
        if (number > 0) samples[name][measure].push(sample);
      }
    }
    say(number === 0 ? "Warmed up." : `Round ${number} of ${rounds} done.`);
  }
  for (const server of servers) server.discard();

  const figures = Object.fromEntries(
    Object.entries(samples).map(([name, { running, fresh, wake }]) => [
      name,
      {
        runningPerSecond: round(median(running), 0),
        newPerSecond: round(median(fresh), 0),
        wakeP50Ms: round(median(wake.flat())),
        wakeP95Ms: round(percentile(wake.flat(), 0.95)),
      },
    ]),
  );
  const ratio = (figure, other) => round(figures.holdpoint[figure] / figures[other][figure]);
  return {
    figures,
    runningVsWorkflows: ratio("runningPerSecond", "workflows"),
    newVsWorkflows: ratio("newPerSecond", "workflows"),
    wakeVsWorkflows: ratio("wakeP50Ms", "workflows"),
    wakeVsFloor: ratio("wakeP50Ms", "floor"),
  };
}
