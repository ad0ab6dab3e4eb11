import { isAway } from "./away.ts";

const LONGEST_MARGIN_MS = 30_000;
const LONGEST_GRACE_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
export const POLL_MS = 500;

export type Cause = "timeout" | "interrupted" | "away_off";

const MESSAGES: Record<Cause, string> = {
  timeout: "Nobody answered in Holdpoint before the hook's time ran out.",
  interrupted: "The hook was interrupted.",
  away_off: "Away was turned off.",
};

/** Says when a hook must stop waiting, early enough that it can still withdraw its ask and reply. */
export class Deadline {
  cause: Cause | null = null;
  /** The client's own limit. A card outlives no hook by much, even one that was killed outright. */
  readonly seconds: number;
  readonly #waiting = new AbortController();
  readonly #requests = new AbortController();
  readonly #graceMs: number;

  constructor(seconds: number) {
    this.seconds = seconds;
    const marginMs = Math.min(LONGEST_MARGIN_MS, (seconds * 1000) / 3);
    this.#graceMs = Math.min(LONGEST_GRACE_MS, marginMs / 2);
    // The client's clock has been running since this process started.
    const leftMs = seconds * 1000 - marginMs - performance.now();
    setTimeout(() => this.#end("timeout"), Math.min(Math.max(leftMs, 0), LONGEST_TIMER_MS)).unref();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => this.#end("interrupted"));
    const parent = process.ppid;
    setInterval(() => {
      if (process.ppid !== parent) this.#end("interrupted");
      else if (!isAway()) this.#end("away_off");
    }, POLL_MS).unref();
  }

  /** Aborts when it is time to stop waiting for a person. */
  get waiting(): AbortSignal {
    return this.#waiting.signal;
  }

  /** Aborts a little later, when it is time to stop waiting for the server too. */
  get requests(): AbortSignal {
    return this.#requests.signal;
  }

  #end(cause: Cause): void {
    if (this.cause) return;
    this.cause = cause;
    const reason = new Error(MESSAGES[cause]);
    this.#waiting.abort(reason);
    setTimeout(() => this.#requests.abort(reason), this.#graceMs).unref();
  }
}
