import { globSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isCompact } from "../../src/cli/server/shrink.ts";
import { cycle, holdpoint } from "./contestants.mjs";
import { inParallel } from "./http.mjs";
import { startHoldpoint } from "./servers.mjs";

const ASKS = 300;
const PATIENCE_MS = 360_000;

const sessionFiles = ({ data }) =>
  globSync(join(data, "storage/do/*-SessionObject/*")).filter((path) => !path.includes("metadata.sqlite"));
const isClosed = (server) => sessionFiles(server).every((path) => path.endsWith(".sqlite"));

async function until(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; !condition(); await sleep(1000))
    if (Date.now() > deadline) throw new Error("The sessions' files did not come to rest.");
}

/** Runs the cycles, and returns a function that gives the bytes of disk that each has taken. */
async function fill(server, session) {
  const records = server.records();
  const inRecords = () =>
    records.prepare("select page_count * page_size as bytes from pragma_page_count, pragma_page_size").get()
      .bytes;
  const empty = inRecords();
  const contestant = holdpoint(server);
  await inParallel(ASKS, 4, () => cycle(contestant, session));
  await contestant.drained();
  await until(() => isClosed(server));
  return () => {
    const blocks = sessionFiles(server).reduce((sum, path) => sum + statSync(path).blocks, 0);
    const [objects, d1] = [blocks * 512, inRecords() - empty].map((bytes) => Math.round(bytes / ASKS));
    return { objects, d1, total: objects + d1 };
  };
}

/** The disk that a small, answered ask takes: with no session, at first and at rest, and in a long session. */
export async function measureDisk(_options, say) {
  const [alone, together] = [await startHoldpoint(), await startHoldpoint()];
  const [bytesAlone, bytesTogether] = await Promise.all([fill(alone), fill(together, "running")]);
  const [atFirst, inSession] = [bytesAlone(), bytesTogether()];
  together.discard();
  say("Waiting four minutes for the sessions to end and their files to be compacted.");
  await until(() => isClosed(alone) && sessionFiles(alone).every(isCompact));
  const disk = { atFirst, atRest: bytesAlone(), inSession };
  alone.discard();
  return { disk, bytesPerAsk: disk.atRest.total };
}
