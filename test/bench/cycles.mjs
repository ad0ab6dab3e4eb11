import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { cycle, holdpoint, overSocket, peer } from "./contestants.mjs";
import { inParallel } from "./http.mjs";
import { cpuOf } from "./processes.mjs";
import { startHoldpoint, startPeer } from "./servers.mjs";
import { median, percentile, round } from "./statistics.mjs";

const WIDTH = 16;
/** Long enough for the wait to be parked before the answer is sent. */
const PARKING_MS = 25;

async function throughput({ contestant, server }, count, sessionFor) {
  const [cpuBefore, began] = [cpuOf(server), performance.now()];
  await inParallel(count, WIDTH, (_, lane) => cycle(contestant, sessionFor(lane)));
  await contestant.drained();
  return {
    perSecond: count / ((performance.now() - began) / 1000),
    cpuMs: (cpuOf(server) - cpuBefore) / count,
  };
}

async function wakeTimes({ contestant }, count) {
  const times = [];
  for (let index = 0; index < count; index++)
    times.push(await cycle(contestant, "lane-0", () => sleep(PARKING_MS)));
  await contestant.drained();
  return times;
}

const measures = {
  running: (entry, { cycles }) => throughput(entry, cycles, (lane) => `lane-${lane}`),
  fresh: (entry, { cycles }) => throughput(entry, Math.ceil(cycles / 2), () => randomUUID()),
  wake: (entry, { wakes }) => wakeTimes(entry, wakes),
};

const enter = (server, contestantOn) => ({
  server,
  contestant: contestantOn(server),
  running: [],
  fresh: [],
  wake: [],
});

function figuresOf({ running, fresh, wake }) {
  const middle = (samples, figure) =>
    samples.length > 0 ? median(samples.map((each) => each[figure])) : null;
  const rounded = (value, digits) => value && round(value, digits);
  return {
    runningPerSecond: rounded(middle(running, "perSecond"), 0),
    newPerSecond: rounded(middle(fresh, "perSecond"), 0),
    wakeP50Ms: round(median(wake.flat())),
    wakeP95Ms: round(percentile(wake.flat(), 0.95)),
    runningCpuMs: rounded(middle(running, "cpuMs")),
    newCpuMs: rounded(middle(fresh, "cpuMs")),
  };
}

/** Cycles a second and wake latency, for the four contestants in interleaved rounds. */
export async function measureCycles(sizes, say) {
  const entries = {
    holdpoint: enter(await startHoldpoint(), holdpoint),
    socket: enter(await startHoldpoint(), (server) => holdpoint(server, overSocket)),
    floor: enter(await startPeer("floor"), peer),
    workflows: enter(await startPeer("workflows"), peer),
  };
  const names = Object.keys(entries);
  // Round 0 warms up, and is not counted. The order turns, so that none always runs in another's wake.
  for (let number = 0; number <= sizes.rounds; number++) {
    for (const [measure, run] of Object.entries(measures)) {
      for (const name of names.map((_, index) => names[(index + number) % names.length])) {
        // A socket is for a session that goes on.
        if (name === "socket" && measure === "fresh") continue;
        const sample = await run(entries[name], sizes);
        if (number > 0) entries[name][measure].push(sample);
      }
    }
    say(number === 0 ? "Warmed up." : `Round ${number} of ${sizes.rounds} done.`);
  }
  for (const { server } of Object.values(entries)) server.discard();

  const figures = Object.fromEntries(names.map((name) => [name, figuresOf(entries[name])]));
  const ratio = (figure, name, other) => round(figures[name][figure] / figures[other][figure]);
  return {
    figures,
    socketVsFloor: ratio("runningPerSecond", "socket", "floor"),
    socketWakeVsFloor: ratio("wakeP50Ms", "socket", "floor"),
    runningVsWorkflows: ratio("runningPerSecond", "holdpoint", "workflows"),
    newVsWorkflows: ratio("newPerSecond", "holdpoint", "workflows"),
    wakeVsWorkflows: ratio("wakeP50Ms", "holdpoint", "workflows"),
    wakeVsFloor: ratio("wakeP50Ms", "holdpoint", "floor"),
  };
}
