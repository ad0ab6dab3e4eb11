import type { Ask } from "../contract/ask.ts";
import type { Asks } from "./asks.ts";
import type { CallOptions } from "./options.ts";

export interface WaitingOptions extends CallOptions {
  /** Called once the ask is stored, with its `id` and its `url`. */
  onAsk?: (ask: Ask) => void;
  /** Withdraw the ask if `signal` aborts. Otherwise it stays open, and `wait(id)` takes it up again. */
  withdrawOnAbort?: boolean;
}

const WITHDRAW_MS = 5000;

/** Waits for an ask that was just created, or replayed. */
export async function untilSettled(asks: Asks, ask: Ask, options: WaitingOptions): Promise<Ask> {
  const { signal, onAsk, withdrawOnAbort } = options;
  onAsk?.(ask);
  if (ask.status !== "pending") return ask;
  try {
    return await asks.settled(ask.id, { signal });
  } catch (error) {
    if (withdrawOnAbort && signal?.aborted) {
      // The caller must learn of its abort, whether or not the ask could still be withdrawn.
      await asks.cancel(ask.id, { signal: AbortSignal.timeout(WITHDRAW_MS) }).catch(() => null);
    }
    throw error;
  }
}
