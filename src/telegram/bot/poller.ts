import type { ApiError } from "@grammyjs/types";
import { DAY, SECOND } from "../../rules/time.ts";
import { log } from "../../storage/log.ts";
import type { BotApi } from "../api.ts";
import { UPDATE_KINDS } from "./update.ts";

const WAIT_SECONDS = 25;
/** An update that fails this often in a row is passed over, or it would keep all later ones out. */
const MOST_TRIES = 8;

/** Long-polls one bot. Telegram keeps an update until a later poll confirms it, so nothing here is stored. */
export class Poller {
  private readonly api: BotApi;
  private readonly stopping = new AbortController();
  private confirmed: { offset: number; at: number } | null = null;
  private tries = 0;

  constructor(api: BotApi) {
    this.api = api;
  }

  get stopped(): boolean {
    return this.stopping.signal.aborted;
  }

  stop(): void {
    this.stopping.abort();
  }

  /** One poll. `take` says whether an update was new, and the result counts those that were. */
  async poll(take: (update: unknown) => Promise<boolean>): Promise<number | ApiError> {
    // After a quiet week Telegram numbers updates anew, and an old offset would discard them.
    const offset = this.confirmed && Date.now() - this.confirmed.at < DAY ? this.confirmed.offset : undefined;
    const reply = await this.api(
      "getUpdates",
      { offset, timeout: WAIT_SECONDS, allowed_updates: UPDATE_KINDS },
      { timeout: (WAIT_SECONDS + 10) * SECOND, signal: this.stopping.signal },
    );
    if (!reply.ok) return reply;
    let fresh = 0;
    for (const update of reply.result) {
      if (this.stopped) break;
      if (this.tries++ >= MOST_TRIES) log("error", "telegram.update_dropped", { updateId: update.update_id });
      else if (await take(update)) fresh++;
      this.tries = 0;
      this.confirmed = { offset: update.update_id + 1, at: Date.now() };
    }
    return fresh;
  }
}
