import { partialDeepStrictEqual } from "node:assert";
import { call, inParallel } from "../bench/http.mjs";

async function everyAsk({ url, token }) {
  const asks = new Map();
  for (let cursor = ""; cursor !== null; ) {
    const page = await call(url, "GET", `/v1/asks?limit=200&cursor=${cursor}`, { token });
    for (const ask of page.items) asks.set(ask.id, ask);
    cursor = page.next;
  }
  return asks;
}

function matches(ask, expected) {
  try {
    partialDeepStrictEqual(ask, expected);
    return true;
  } catch {
    return false;
  }
}

const webhooksOf = ({ delivery, result }) => [
  "ask.created",
  "ask.settled",
  ...(delivery === "consumed" ? ["ask.consumed"] : []),
  ...(result ? ["ask.executed"] : []),
];

/** What was acknowledged, and that the records or the receiver do not hold. It may still be on its way. */
export async function findMissing(server, load, receiver) {
  await Promise.all(load.racing);
  const missing = [];
  const delivered = Map.groupBy(
    receiver.events.values(),
    ({ type, data }) => `${type} ${type === "task.resume" ? data.task : data.id}`,
  );
  const listed = await everyAsk(server);

  for (const [id, expected] of load.asks) {
    if (!matches(listed.get(id), expected))
      missing.push(`${id} is listed as ${listed.get(id)?.status}, and not as ${JSON.stringify(expected)}`);
    for (const type of webhooksOf(expected)) {
      const ids = delivered.get(`${type} ${id}`)?.length ?? 0;
      // Nobody is told of a call that a standing approval covers.
      if (ids !== (expected.outcome?.standing ? 0 : 1))
        missing.push(`${type} for ${id} arrived under ${ids} ids`);
    }
  }
  for (const id of listed.keys())
    if (!load.asks.has(id)) missing.push(`${id} exists, but a retry was told of another ask`);
  for (const task of load.owed) {
    const runs = load.resumed.get(task)?.length ?? 0;
    if (runs !== 1) missing.push(`the task ${task} was resumed ${runs} times`);
  }
  if (receiver.forgeries > 0) missing.push(`${receiver.forgeries} webhooks did not verify`);
  return missing;
}

/** The asks that their own sessions do not hold as they were acknowledged. */
export async function findChanged({ url, token }, load) {
  const asks = [...load.asks];
  const changed = [];
  await inParallel(asks.length, 2, async (index) => {
    const [id, expected] = asks[index];
    if (!matches(await call(url, "GET", `/v1/asks/${id}`, { token }), expected))
      changed.push(`${id} does not read back as it was acknowledged`);
  });
  return changed;
}
