import type { Ask } from "../contract/ask.ts";
import type { Decision } from "../contract/decision.ts";
import type { ReportedReason, SessionDetail, StartedSession } from "../contract/session.ts";
import { Asker } from "./asker.ts";
import { HoldpointError, hasCode, nullOn } from "./errors.ts";
import { type FollowOptions, follow, type RunEvent, runEventOf } from "./events.ts";
import type { CallOptions, KeyedOptions } from "./options.ts";
import type { AskResult } from "./result.ts";
import { path, type Transport } from "./transport.ts";

/** A started session. Its asks belong to it, and its lease is renewed until it ends or the process exits. */
export class Run extends Asker {
  /** The session as it was when it started. */
  readonly session: StartedSession;
  readonly id: string;
  /** Markdown for the model: the task's description and the human answers so far. */
  readonly brief: string;
  readonly #transport: Transport;
  readonly #over = new AbortController();
  readonly #renewing = new AbortController();
  readonly #unconfirmed: AskResult[] = [];
  #briefConfirmed = false;

  constructor(transport: Transport, session: StartedSession) {
    super(transport, { session: session.name, task: session.task ?? undefined });
    this.session = session;
    this.id = session.id;
    this.brief = session.brief;
    this.#transport = transport;
    if (session.leaseSeconds !== null) this.#keepLease(session.leaseSeconds);
  }

  /** Aborts if a renewal finds that the session was ended by something else, such as a lapsed lease. */
  get signal(): AbortSignal {
    return this.#over.signal;
  }

  /** Messages, mentions, children's questions and non-blocking answers, until the session ends. */
  async *events(options: FollowOptions = {}): AsyncGenerator<RunEvent> {
    for await (const raw of follow(this.#transport, this.id, options, this.session.name)) {
      const event = runEventOf(raw, this.asks);
      if (event === null) continue;
      yield event;
      // The loop's body has finished with it.
      if (event.type === "answer") await event.result.confirm(options);
    }
  }

  answerChild(askId: string, decision: Decision, options: KeyedOptions = {}): Promise<Ask> {
    return this.asks.answer(askId, { ...decision, sessionId: this.id }, options);
  }

  /** The asks whose answers resumed this run. */
  async resumedAsks(options: CallOptions = {}): Promise<Ask[]> {
    const asks = (this.session.resume?.asks ?? []).map((id) =>
      this.asks.get(id, options).catch(nullOn("not_found")),
    );
    return (await Promise.all(asks)).filter((ask) => ask !== null);
  }

  /**
   * Sends the receipts for the answers that resumed this run. If it is lost before that, they are offered again.
   * An approved call is left for `tools.claim`.
   */
  async confirmBrief(options: CallOptions = {}): Promise<void> {
    if (this.#briefConfirmed) return;
    for (const ask of await this.resumedAsks(options))
      if (ask.status !== "approved") await this.asks.confirm(ask, options);
    this.#briefConfirmed = true;
  }

  /** A run that completed has used what it was told, so `completed` first sends the receipts that are due. */
  async end(
    reason: ReportedReason = "completed",
    options: CallOptions & { saved?: boolean; failure?: string } = {},
  ): Promise<SessionDetail> {
    const { saved, failure, signal } = options;
    try {
      if (reason === "completed") {
        await this.confirmBrief({ signal });
        for (const result of this.#unconfirmed.splice(0)) await result.confirm({ signal });
      }
    } finally {
      this.detach();
    }
    return this.#transport.send("POST", path`/v1/sessions/${this.id}/end`, {
      body: { reason, saved, failure },
      signal,
    });
  }

  /** Stops renewing the lease, and leaves the session as it is. */
  detach(): void {
    this.#renewing.abort();
  }

  protected override unconfirmed(result: AskResult): void {
    // An approval's receipt is a claim to run it, which only its caller can make.
    if (result.status !== "approved") this.#unconfirmed.push(result);
  }

  #keepLease(leaseSeconds: number): void {
    const { signal } = this.#renewing;
    const everyMs = (leaseSeconds * 1000) / 3;
    // Each renewal gives way to the next, so one hung connection cannot use up the lease.
    const renew = () => this.#renew(AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(everyMs * 2))]));
    const timer = setInterval(renew, everyMs);
    // Outside Node a timer is a number, and keeps nothing alive.
    timer.unref?.();
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  async #renew(signal: AbortSignal): Promise<void> {
    try {
      const request = { signal, once: true };
      const { endReason } = await this.#transport.send<SessionDetail>(
        "GET",
        path`/v1/sessions/${this.id}`,
        request,
      );
      if (endReason) throw new HoldpointError("session_ended", `The session has ended (${endReason}).`);
    } catch (error) {
      if (signal.aborted || !hasCode(error, "session_ended", "unauthenticated", "not_found")) return;
      this.detach();
      this.#over.abort(error);
    }
  }
}
