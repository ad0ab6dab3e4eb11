import { setTimeout as sleep } from "node:timers/promises";
import { STORIES } from "../stories.mjs";
import { secondsSince, startTrial, until } from "../trial.mjs";

const AIMING_MS = 1000;
/** The launcher gives up on a runtime that dies again sooner than this. */
const STEADY_MS = 10_500;

/** Resolves a moment after a step has left that no kill has cut yet, or else when the time for aiming is up. */
async function nextUncutStep(load) {
  const { promise, resolve } = Promise.withResolvers();
  const aim = (step) => load.cuts.get(step) === 0 && resolve();
  load.on("step", aim);
  await Promise.race([promise, sleep(AIMING_MS)]);
  load.off("step", aim);
  await sleep(Math.random() * 10);
}

/** SIGKILL for the launcher and workerd together, over and over. */
export async function kills({ kills }) {
  const trial = await startTrial();
  const { server, load } = trial;
  load.losesReplies = true;
  load.start(STORIES);
  for (let kill = 0; kill < kills; kill++) {
    await sleep(500 + Math.random() * 1000);
    await nextUncutStep(load);
    await server.signal("SIGKILL");
    await server.start();
  }
  await load.stop();
  const stepsCut = [...load.cuts.values()].filter(Boolean).length;
  trial.check(stepsCut > 0, "no kill cut a request");
  return trial.finish({ kills, steps: load.cuts.size, stepsCut });
}

/** SIGKILL for workerd alone, twice. Its launcher must say so, and start another. */
export async function runtime() {
  const trial = await startTrial();
  const { server, load } = trial;
  const backIn = [];
  load.start(STORIES, 500);
  for (const pauseMs of [2000, STEADY_MS]) {
    await sleep(pauseMs);
    const [pid, killedAt] = [server.runtimePid(), Date.now()];
    process.kill(pid, "SIGKILL");
    await until("another workerd", () => server.runtimePid() !== pid, 50);
    backIn.push(secondsSince(killedAt));
  }
  const told = server.log().match(/The runtime \(workerd\) ended unexpectedly/g)?.length ?? 0;
  trial.check(told === backIn.length, `the log tells of ${told} of ${backIn.length} deaths`);
  return trial.finish({ deaths: backIn.length, slowestRecoverySeconds: Math.max(...backIn) });
}
