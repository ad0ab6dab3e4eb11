import type { Env } from "../../env.ts";
import { SECOND } from "../../rules/time.ts";
import { Alarm } from "../../storage/alarm.ts";
import { RemoteObject } from "../../storage/remote.ts";
import { Turns } from "../../storage/turns.ts";
import { BotStore, type PairingCode } from "./store.ts";

const FAILING_SINCE = "failingSince";

/** The one object through which all that a chat service sends passes, once each. */
export abstract class BotObject extends RemoteObject {
  protected readonly store: BotStore;
  protected readonly clock: Alarm;
  protected readonly turns = new Turns();

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    this.store = new BotStore(state.storage);
    this.clock = new Alarm(state.storage);
  }

  expect(code: PairingCode): void {
    this.store.addCode(code);
  }

  /** Handles an event after the earlier ones with the same `queue`. False if it has been handled before. */
  protected once(queue: string, eventId: string, handle: () => Promise<void>): Promise<boolean> {
    return this.turns.take(queue, async () => {
      if (this.store.wasHandled(eventId)) return false;
      await handle();
      this.store.markHandled(eventId);
      return true;
    });
  }

  /** When to try again. The failure's start is stored, since an object that waits is soon evicted. */
  protected backOff(longest: number): number {
    const now = Date.now();
    const since = this.ctx.storage.kv.get<number>(FAILING_SINCE) ?? now;
    if (since === now) this.ctx.storage.kv.put(FAILING_SINCE, now);
    return now + Math.min(SECOND + (now - since) / 2, longest);
  }

  protected recovered(): void {
    this.ctx.storage.kv.delete(FAILING_SINCE);
  }
}
