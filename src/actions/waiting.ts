import { limits } from "../contract/limits.ts";
import { SECOND } from "../rules/time.ts";
import { parkedRequests, requireRoom } from "../storage/capacity.ts";
import type { Parked } from "../storage/park.ts";
import { type Context, refreshed } from "./context.ts";

/** A wait that is shorter than this ends on the credential that began it. */
const TRUSTED_FOR = 5 * SECOND;

export interface Wait<Result> {
  /** Null if there is something to read already. */
  park(): Promise<Parked | null>;
  read(context: Context): Promise<Result>;
  done(result: Result): boolean;
  /** For an object that sends the result with the wake. */
  fromMessage?(message: string): Result;
}

async function parkUntil<Result>(
  { env }: Context,
  wait: Wait<Result>,
  until: number,
): Promise<{ message: string | null } | null> {
  requireRoom(env, "new");
  const parked = await wait.park();
  if (!parked) return null;
  const release = parkedRequests.hold();
  const message = await parked.next(until - Date.now());
  release();
  parked.close();
  return { message };
}

/** Parks until there is a result or the time is up. If the socket drops, it reads and parks again. */
export async function longPoll<Result>(
  context: Context,
  seconds: number,
  wait: Wait<Result>,
): Promise<Result> {
  const began = Date.now();
  const until = began + Math.min(seconds, limits.waitSeconds) * SECOND;
  let parked = false;
  for (;;) {
    const woken = Date.now() < until ? await parkUntil(context, wait, until) : null;
    parked ||= woken !== null;
    const current = Date.now() - began > TRUSTED_FOR ? await refreshed(context) : context;
    if (woken?.message && wait.fromMessage) return wait.fromMessage(woken.message);
    const result = await wait.read({ ...current, parked });
    if (wait.done(result) || Date.now() >= until) return result;
  }
}
