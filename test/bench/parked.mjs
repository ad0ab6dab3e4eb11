import { setTimeout as sleep } from "node:timers/promises";
import { QUESTION, YES } from "./contestants.mjs";
import { inParallel, send } from "./http.mjs";
import { memoryOf } from "./processes.mjs";
import { startHoldpoint } from "./servers.mjs";
import { round } from "./statistics.mjs";

/** Parks one wait on each of many sessions, answers them all, and watches the server's memory. */
export async function measureParked({ waits }, say) {
  const server = await startHoldpoint();
  let shed = 0;
  let peak = memoryOf(server);
  const total = ({ launcher, workerd }) => launcher + workerd;
  const sample = () => {
    const now = memoryOf(server);
    if (total(now) > total(peak)) peak = now;
  };
  const watching = setInterval(sample, 1000);

  /** As the SDK does, it takes a 503 as a request to come back. */
  async function patiently(method, path, options) {
    for (let attempt = 0; attempt < 120; attempt++) {
      const { status, body } = await send(server.url, method, path, options);
      if (status < 300) return body;
      if (status !== 503) throw new Error(`${method} ${path}: ${status} ${JSON.stringify(body)}`);
      shed++;
      await sleep(1000);
    }
    throw new Error("The server did not recover from its load.");
  }

  async function waitFor(id) {
    for (let poll = 0; poll < 20; poll++) {
      const { status } = await patiently("GET", `/v1/asks/${id}?wait=55`, { token: server.key });
      if (status !== "pending") return status === "answered";
    }
    return false;
  }

  const asks = [];
  await inParallel(waits, 4, async (index) => {
    const body = { ...QUESTION, session: `parked-${index}` };
    const { id } = await patiently("POST", "/v1/asks", {
      token: server.key,
      body,
      headers: { "idempotency-key": "ask" },
    });
    asks.push({ id, woke: waitFor(id) });
  });
  say(`${waits} waits are parked.`);
  await inParallel(waits, 4, (index) =>
    patiently("POST", `/v1/asks/${asks[index].id}/answer`, {
      token: server.token,
      body: YES,
      headers: { "idempotency-key": "answer" },
    }),
  );
  const woke = (await Promise.all(asks.map((ask) => ask.woke))).filter(Boolean).length;
  clearInterval(watching);
  sample();
  server.discard();
  return {
    parked: {
      waits,
      woke,
      shed,
      peakGigabytes: round(total(peak) / 1e9),
      launcherGigabytes: round(peak.launcher / 1e9),
    },
  };
}
