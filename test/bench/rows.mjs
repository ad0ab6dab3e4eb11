import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { cycle, holdpoint } from "./contestants.mjs";
import { call } from "./http.mjs";
import { startPeer } from "./servers.mjs";
import { round } from "./statistics.mjs";

const CYCLES = 20;
/** A session makes its tables once, when it has outgrown its buffer. A running one is past that. */
const WARM_UP = 10;

/** Rows written by a cycle in its dearest form: the ask and the answer each reach D1 alone, as with a person. */
export async function measureRows() {
  const server = await (await startPeer("counting")).setUp();
  const contestant = holdpoint(server);
  const quiet = async () => {
    await contestant.drained();
    // The outbox clears itself and sets its next alarm just after D1 has the rows.
    await sleep(100);
  };

  async function count(sessionFor) {
    const before = await call(server.url, "GET", "/rows");
    for (let index = 0; index < CYCLES; index++) await cycle(contestant, sessionFor(), quiet).then(quiet);
    const after = await call(server.url, "GET", "/rows");
    const parts = Object.entries(after).map(([part, rows]) => [part, (rows - before[part]) / CYCLES]);
    return { ...Object.fromEntries(parts), total: round(parts.reduce((sum, [, rows]) => sum + rows, 0)) };
  }

  for (let index = 0; index < WARM_UP; index++) await cycle(contestant, "running").then(quiet);
  const rows = { running: await count(() => "running"), new: await count(randomUUID) };
  server.discard();
  return { rows, rowsPerCycle: rows.running.total };
}
