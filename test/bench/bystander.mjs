// Another user, whose small requests show how long the server stalls. It has a thread of its own, so
// that the benchmark's own work on large bodies does not count.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { call } from "./http.mjs";

const PAUSE_MS = 5;

export function startBystander({ url, token }) {
  const worker = new Worker(import.meta.filename, { workerData: { url, token } });
  const tell = async (watching) => {
    worker.postMessage(watching);
    return (await once(worker, "message"))[0];
  };
  /** Starts its requests. The function that it gives ends them, and gives the longest in milliseconds. */
  const watch = () => tell(true).then(() => () => tell(false));
  return { watch };
}

let watching = false;

async function follow(wanted) {
  watching = wanted;
  if (!watching) return;
  parentPort.postMessage("started");
  let longest = 0;
  while (watching) {
    const before = performance.now();
    await call(workerData.url, "GET", "/v1/me", workerData);
    longest = Math.max(longest, performance.now() - before);
    await sleep(PAUSE_MS);
  }
  parentPort.postMessage(longest);
}

if (!isMainThread) parentPort.on("message", follow);
