import type { Ask } from "../contract/ask.ts";
import type { Receipt } from "../contract/decision.ts";
import { Problem } from "../contract/errors.ts";
import { actOf, type Caller } from "../rules/access.ts";
import { callOff, isForParent, type Ruling } from "../rules/ask/decide.ts";
import { consume } from "../rules/ask/delivery.ts";
import { redact } from "../rules/ask/redact.ts";
import { type Review, review } from "../rules/ask/review.ts";
import { type Claimant, release } from "../rules/ask/secret.ts";
import type { AskState } from "../rules/ask/state.ts";
import { mayRead, viewAsk } from "../rules/ask/view.ts";
import type { Replayable } from "../rules/idempotency.ts";
import { SECOND } from "../rules/time.ts";
import { taskOf } from "../task/stub.ts";
import {
  admitted,
  type Creation,
  createAsk,
  decideAsk,
  findReplay,
  handOver,
  owned,
  readable,
} from "./asking.ts";
import type { Change } from "./change.ts";
import { TASK } from "./letters.ts";
import { RunObject } from "./run-object.ts";

const REGISTRATION_TIMEOUT = 10 * SECOND;

/** One agent session, and the only authority on its asks. */
export class SessionObject extends RunObject {
  async create(creation: Creation, caller: Caller): Promise<Replayable<Ask>> {
    const { identity } = creation;
    if (creation.ask.request.task ?? this.store.session?.task) {
      const task = this.transact(caller, identity, (change) =>
        findReplay(change, creation) ? null : admitted(change.session, creation).task,
      );
      if (task !== null) await taskOf(this.env, task).requireOpen();
    }
    const { value: ask, replayed } = this.transact(caller, identity, (change) => {
      const first = findReplay(change, creation);
      return {
        value: first ? handOver(change, first, caller) : createAsk(change, creation, caller),
        replayed: !!first,
      };
    });
    // From the moment that a blocker is acknowledged, the gate must know of it.
    if (ask.task !== null && !(await this.flushBriefly([TASK], REGISTRATION_TIMEOUT))) {
      throw new Problem(
        "unavailable",
        `The task has not yet registered ${ask.id}. Retry with the same Idempotency-Key.`,
      );
    }
    await this.handOn();
    return { value: viewAsk(ask, caller), replayed };
  }

  async read(id: string, caller: Caller): Promise<Ask> {
    const ask = this.transact(caller, "ask", (change) =>
      handOver(change, readable(change, id, caller), caller),
    );
    // This read may be what found the deadline passed, and its reader may go straight to the gate.
    if (ask.settlement?.status === "expired") await this.handOn();
    return viewAsk(ask, caller);
  }

  /** A question as the timeline of this session's parent shows it. */
  readForParent(id: string, parentId: string, caller: Caller): Ask | null {
    if (this.store.session?.parent?.id !== parentId) return null;
    const ask = this.transact(null, "ask", (change) => change.ask(id));
    if (!ask || !isForParent(ask)) return null;
    return caller.actor.type === "agent" || mayRead(ask, caller.actor) ? viewAsk(ask, caller) : null;
  }

  decide(id: string, ruling: Ruling, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => decideAsk(change, id, ruling, caller));
  }

  callOff(id: string, comment: string | null | undefined, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) => {
      const ask = change.save(callOff(readable(change, id, caller), comment, caller, change.now));
      return handOver(change, ask, caller);
    });
  }

  consume(id: string, receipt: Receipt, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) =>
      change.save(consume(owned(change, id, caller), receipt, this.restoredAt)),
    );
  }

  review(id: string, verdict: Review, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) =>
      change.save(review(readable(change, id, caller), verdict, caller, change.now)),
    );
  }

  redact(id: string, caller: Caller): Promise<Ask> {
    return this.changeAsk(caller, (change) =>
      change.save(redact(readable(change, id, caller), actOf(caller), change.now)),
    );
  }

  release(id: string, claimant: Claimant, caller: Caller): { name: string; sealed: string } {
    return this.transact(caller, "ask", (change) => {
      const { ask, name, sealed } = release(owned(change, id, caller), claimant);
      change.save(ask);
      return { name, sealed };
    });
  }

  /** Retention: erases these asks if they have no task and settled before the cutoff. */
  eraseAsks(ids: string[], cutoff: number): void {
    if (!this.store.session) return;
    this.transact(null, "session", (change) => {
      for (const ask of ids.flatMap((id) => change.ask(id) ?? [])) {
        if (ask.task === null && ask.settlement && ask.settlement.at < cutoff) change.erase(ask);
      }
    });
  }

  /** Retention: erases the whole session if nothing of it is left to keep or to send. True once it is gone. */
  async eraseIfEmpty(cutoff: number): Promise<boolean> {
    await this.flushBriefly(this.outbox.destinations);
    const { session } = this.store;
    if (!session) return true;
    const expired = session.task === null && session.ending !== null && session.ending.at < cutoff;
    if (!expired || this.store.hasAsks() || this.outbox.destinations.length > 0) return false;
    this.store.session = null;
    await this.erase();
    return true;
  }

  private async changeAsk(caller: Caller, step: (change: Change) => AskState): Promise<Ask> {
    const ask = this.transact(caller, "ask", step);
    await this.handOn();
    return viewAsk(ask, caller);
  }
}
