import { setTimeout as sleep } from "node:timers/promises";
import { NO_SMALL_DISK, smallDisk } from "../../support/small-disk.ts";
import { STORIES } from "../stories.mjs";
import { secondsSince, startTrial, until } from "../trial.mjs";

const MEGABYTES = 128;
const FULL_MS = 6000;
const SAYS_FULL = /storage is full/i;

/** The disk fills under load, stays full for a while, and then has room again. Nobody restarts the server. */
export async function disk() {
  const small = await smallDisk(MEGABYTES);
  if (!small) return { faults: [NO_SMALL_DISK] };
  const trial = await startTrial({ disk: small });
  const { server, load } = trial;
  load.start(STORIES, 500);
  await until("some asks", () => load.asks.size >= 30);
  for (const end = Date.now() + FULL_MS; Date.now() < end; await sleep(50)) small.fill();

  const unexplained = load.refusals.filter(({ detail }) => !SAYS_FULL.test(detail));
  trial.check(load.refusals.length > 0, "nothing was refused while the disk was full");
  trial.check(
    unexplained.length === 0,
    `${unexplained.length} refusals did not say why: ${unexplained[0]?.detail}`,
  );
  trial.check(/storage.{1,4}full/i.test(server.log()), "the log does not say that storage is full");
  const [refused, asked, freedAt] = [load.refusals.length, load.asks.size, Date.now()];
  small.free();
  await until("another ask to be taken", () => load.asks.size > asked, 20);
  const result = await trial.finish({ refused, recoverySeconds: secondsSince(freedAt) });
  await small.close();
  return result;
}
