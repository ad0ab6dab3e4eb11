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

/** Compares what was acknowledged with what the objects, the records and the receiver now hold. */
export async function findFaults(server, load, receiver) {
  await Promise.all(load.racing);
  const faults = [...load.faults];
  const delivered = Map.groupBy(
    receiver.events.values(),
    ({ type, data }) => `${type} ${type === "task.resume" ? data.task : data.id}`,
  );
  const listed = await everyAsk(server);

  for (const [id, status] of load.asks) {
    if (listed.get(id)?.status !== status)
      faults.push(`${id} is listed as ${listed.get(id)?.status}, not ${status}`);
    for (const type of ["ask.created", "ask.settled"]) {
      const ids = delivered.get(`${type} ${id}`)?.length ?? 0;
      if (ids !== 1) faults.push(`${type} for ${id} arrived under ${ids} ids`);
    }
  }
  for (const id of listed.keys())
    if (!load.asks.has(id)) faults.push(`${id} exists, but a retry was told of another ask`);
  for (const task of load.owed) {
    const runs = load.resumed.get(task)?.length ?? 0;
    if (runs !== 1) faults.push(`the task ${task} was resumed ${runs} times`);
  }
  if (receiver.forgeries > 0) faults.push(`${receiver.forgeries} webhooks did not verify`);
  if (faults.length > 0) return faults;

  const asks = [...load.asks];
  await inParallel(asks.length, 2, async (index) => {
    const [id, status] = asks[index];
    const { body } = await load.request(server.token, "GET", `/v1/asks/${id}`);
    const digest = load.winners.get(id) ?? listed.get(id).outcome.digest;
    if (body.status !== status || body.outcome.digest !== digest)
      faults.push(`${id} does not read back as it was acknowledged`);
  });
  return faults;
}
