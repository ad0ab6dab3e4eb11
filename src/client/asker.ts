import type { Ask, AskOf } from "../contract/ask.ts";
import type { AskInput, AskKind } from "../contract/ask-request.ts";
import { Asks, type Placement } from "./asks.ts";
import { type Guarded, type GuardOptions, guard } from "./guard.ts";
import type { CallOptions, KeyedOptions } from "./options.ts";
import { type AskResult, deliver, type KindOf } from "./result.ts";
import { Tools } from "./tools.ts";
import type { Transport } from "./transport.ts";
import { untilSettled, type WaitingOptions } from "./waiting.ts";

export interface WaitOptions<Kind extends AskKind = AskKind> extends CallOptions {
  /**
   * Passes the outcome to the model, a checkpoint or a file. The receipt goes once it returns, and not if it
   * throws. An approved call is claimed first instead, so that `handle` can run it at most once.
   */
  handle?: (result: AskResult<Kind>) => unknown;
}

export type AskOptions<Kind extends AskKind = AskKind> = WaitOptions<Kind> & WaitingOptions & KeyedOptions;

export type InputOf<Kind extends AskKind> = Omit<Extract<AskInput, { kind: Kind }>, "kind">;

export type SecretResult =
  | (AskResult<"secret"> & { status: "answered"; value: string })
  | (AskResult<"secret"> & { status: "cancelled"; value?: undefined });

/** Every way to need a person. Both the client and a started run are one. */
export class Asker {
  readonly asks: Asks;
  readonly tools: Tools;

  constructor(transport: Transport, placement: Placement) {
    this.asks = new Asks(transport, placement);
    this.tools = new Tools(transport, this.asks, placement.session);
  }

  /** Asks, and waits for as long as it takes. No receipt goes until `handle` returns or you call `confirm()`. */
  async ask<Input extends AskInput>(
    input: Input,
    options: AskOptions<KindOf<Input>> = {},
  ): Promise<AskResult<KindOf<Input>>> {
    const created = await this.asks.create(input, {
      key: options.key,
      signal: options.signal,
      patient: true,
    });
    return this.#finish(await untilSettled(this.asks, created, options), options);
  }

  /** Waits for an ask that was created earlier, perhaps by another process. */
  async wait<Kind extends AskKind = AskKind>(
    ask: string | { id: string; kind: Kind },
    options: WaitOptions<Kind> = {},
  ): Promise<AskResult<Kind>> {
    return this.#finish(await this.asks.settled(typeof ask === "string" ? ask : ask.id, options), options);
  }

  withdraw(id: string, options: CallOptions = {}): Promise<Ask> {
    return this.asks.cancel(id, options);
  }

  /** Tells people something without waiting. It replaces the agent's last note. */
  note(note: string | InputOf<"note">, options: KeyedOptions = {}): Promise<AskOf<"note">> {
    return this.asks.create({ ...(typeof note === "string" ? { text: note } : note), kind: "note" }, options);
  }

  /** Reports that the run is stuck, and blocks its task. End the run: a later one gets the answer in its brief. */
  assist(assist: InputOf<"assist">, options: KeyedOptions = {}): Promise<AskOf<"assist">> {
    return this.asks.create({ ...assist, kind: "assist" }, { ...options, patient: true });
  }

  /** Asks for a secret, waits, takes its value, and has the server erase it. Keep `value` from the model. */
  async secret(
    secret: InputOf<"secret">,
    options: WaitingOptions & KeyedOptions = {},
  ): Promise<SecretResult> {
    const result = await this.ask({ ...secret, kind: "secret" }, options);
    if (result.status !== "answered") return result;
    const { value } = await this.asks.release(result.id, result.ask.session.id, { signal: options.signal });
    // The value is ours alone now, so a receipt that fails must not lose it. The session's end erases it too.
    await result.confirm({ signal: options.signal }).catch(() => null);
    // Not enumerable, so that logging the result or handing it to a model does not show it.
    return Object.defineProperty(result, "value", { value }) as SecretResult;
  }

  /** Wraps a tool so that it runs only by policy or approval, with the approved arguments, at most once. Its card shows how it went. */
  guard<Arguments, Output>(
    name: string,
    run: (args: Arguments) => Output | Promise<Output>,
    options: GuardOptions<Output> = {},
  ): Guarded<Arguments, Output> {
    return guard(this.tools, name, run, options);
  }

  /** Called with each result that leaves without a receipt. */
  protected unconfirmed(_result: AskResult): void {}

  async #finish<Kind extends AskKind>(
    ask: Ask,
    { handle, signal }: WaitOptions<Kind>,
  ): Promise<AskResult<Kind>> {
    const result = this.asks.resultOf(ask);
    const typed = result as AskResult<Kind>;
    if (handle) await deliver(result, () => handle(typed), { signal });
    else this.unconfirmed(result);
    return typed;
  }
}
