import { Problem } from "../contract/errors.ts";
import type { Env } from "../env.ts";
import { SECOND } from "../rules/time.ts";

// Self-hosted, the Worker and every object share one process, which fails in many ways at once when it
// runs out of file descriptors. They also share one isolate, so this module can count what they hold.

/** An object keeps its database's three files open until it has idled for about this long. */
const OBJECT_LINGERS = 14 * SECOND;
const FILES_PER_OBJECT = 3;
const FILES_PER_CONNECTION = 2;
/** workerd holds about this many of its own. */
const RUNTIME_FILES = 100;
/** Past this many open files, memory runs out first. */
const MOST_FILES = 40_000;
/** More requests than this at work, and not parked, would only wait for each other. */
const MOST_AT_WORK = 1000;

/** A count of holds that expire unless released first, since a request that is cancelled runs no `finally`. */
class Holders {
  private readonly until = new Map<unknown, number>();
  private readonly lifetime: number;

  constructor(lifetime: number) {
    this.lifetime = lifetime;
  }

  hold(key: unknown = Symbol()): () => void {
    this.until.delete(key);
    this.until.set(key, Date.now() + this.lifetime);
    this.dropExpired();
    return () => this.until.delete(key);
  }

  get count(): number {
    this.dropExpired();
    return this.until.size;
  }

  private dropExpired(): void {
    const now = Date.now();
    for (const [key, until] of this.until) {
      if (until > now) return;
      this.until.delete(key);
    }
  }
}

/** A count of things that each owner reports for itself. */
class Tally {
  count = 0;
  private readonly held = new Map<string, number>();

  set(owner: string, count: number): void {
    this.count += count - (this.held.get(owner) ?? 0);
    if (count > 0) this.held.set(owner, count);
    else this.held.delete(owner);
  }
}

export const agentSockets = new Tally();
export const requests = new Holders(70 * SECOND);
export const parkedRequests = new Holders(70 * SECOND);
/** Open pages that are fetching themselves. A page gives up on that after ten seconds. */
export const refreshes = new Holders(10 * SECOND);
export const awakeObjects = new Holders(OBJECT_LINGERS);

/** New asks, starts and waits give way first, so that there is always room for an answer. */
const shares = { new: 0.7, any: 0.9 };

export function requireRoom(env: Env, work: keyof typeof shares): void {
  if (!env.HOLDPOINT_FILE_LIMIT) return;
  const share = shares[work];
  const connections = requests.count + agentSockets.count;
  const files = RUNTIME_FILES + connections * FILES_PER_CONNECTION + awakeObjects.count * FILES_PER_OBJECT;
  const atWork = requests.count - parkedRequests.count;
  if (files < share * Math.min(Number(env.HOLDPOINT_FILE_LIMIT), MOST_FILES) && atWork < share * MOST_AT_WORK)
    return;
  throw new Problem("unavailable", "The server is at its limit. Send this again in a moment.", {
    reason: "overloaded",
  });
}
