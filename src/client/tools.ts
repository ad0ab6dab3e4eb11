import type { Ask, AskOf } from "../contract/ask.ts";
import type { AskInput } from "../contract/ask-request.ts";
import type { ResultInput } from "../contract/decision.ts";
import type { ClassifyInput, ToolClassification } from "../contract/tool-policy.ts";
import type { Json } from "../contract/values.ts";
import type { Asks } from "./asks.ts";
import { hasCode, messageOf } from "./errors.ts";
import { type CallOptions, type KeyedOptions, randomKey } from "./options.ts";
import { snapshot } from "./snapshot.ts";
import { sendableDetails, type ToolDetails } from "./tool-details.ts";
import type { Transport } from "./transport.ts";
import { untilSettled, type WaitingOptions } from "./waiting.ts";

export interface Call extends ToolDetails {
  name: string;
  arguments: unknown;
}

/** What an approval's card may carry beside the call: `context`, `allowEdit`, `expiresIn`, `session` and so on. */
export type ApprovalFields = Omit<Extract<AskInput, { kind: "approval" }>, "kind" | "tool">;

export interface ClaimOptions extends CallOptions {
  /**
   * Give your own, beside a `key`, so that a replayed step can take its approval again, until it has reported a
   * result. No other run may share it. Default: a random one.
   */
  claim?: string;
}

/** How a call went. */
export type Report = Omit<ResultInput, "claim">;

export interface RunOptions<Output> {
  /** What the card says of a call that succeeded. Of one that throws, it shows the error's message. */
  summarize?: (output: Output) => string | undefined;
}

export interface AuthorizeOptions extends ApprovalFields, KeyedOptions, ClaimOptions, WaitingOptions {
  /** Ask a person even if the policy allows the call. A denial still stands. */
  alwaysAsk?: boolean;
}

export type ClassifyOptions = CallOptions & Pick<ClassifyInput, "session" | "record" | "explain">;

export interface Allowed {
  allowed: true;
  /** Run these, and no others. */
  arguments: Json;
  edited: boolean;
  /** The person's comment or edit, for the model. Null if there was neither. */
  message: string | null;
  /** Null if the policy allowed the call. */
  ask: AskOf<"approval"> | null;
  /** What took the approval. */
  claim?: string;
}

export interface Refused {
  allowed: false;
  /** `denied` is by policy. `claimed` means that another run took the approval, and `revoked` that a person took it back. */
  reason: "denied" | "rejected" | "undecided" | "claimed" | "revoked";
  /** For the model, as the tool's result. */
  message: string;
  ask: AskOf<"approval"> | null;
}

export type Authorization = Allowed | Refused;

/** A call's output must not wait long for a server that is away. */
const REPORT_MS = 5000;

/** The call has run, so a summary that throws must not make it look failed. */
export function summaryOf<Output>(
  output: Output,
  summarize: RunOptions<Output>["summarize"],
): string | undefined {
  try {
    return summarize?.(output);
  } catch {
    return undefined;
  }
}

/** Decides whether a tool call may run. Every method throws on an error, and then nothing may run. */
export class Tools {
  readonly #transport: Transport;
  readonly #asks: Asks;
  readonly #session: string | undefined;

  constructor(transport: Transport, asks: Asks, session?: string) {
    this.#session = session;
    this.#transport = transport;
    this.#asks = asks;
  }

  /** What the operator's policy says of a call. */
  async classify(
    call: Call,
    { signal, session = this.#session, record, explain }: ClassifyOptions = {},
  ): Promise<ToolClassification> {
    const body = { name: call.name, arguments: snapshot(call.arguments), session, record, explain };
    return this.#transport.send("POST", "/v1/tools/classify", { body, signal });
  }

  /** Applies the policy, asks if it must, waits, and claims. If the call is allowed, run it straight away. */
  async authorize(call: Call, options: AuthorizeOptions = {}): Promise<Authorization> {
    const requested = await this.request(call, options);
    if ("allowed" in requested) return requested;
    const withdrawOnAbort = options.withdrawOnAbort ?? true;
    return this.claim(await untilSettled(this.#asks, requested, { ...options, withdrawOnAbort }), options);
  }

  /** The first half of `authorize`, which does not wait: the policy's verdict, or else the ask. */
  async request(call: Call, options: AuthorizeOptions = {}): Promise<Authorization | AskOf<"approval">> {
    const {
      key,
      signal,
      alwaysAsk,
      claim: _claim,
      onAsk: _onAsk,
      withdrawOnAbort: _withdraw,
      ...fields
    } = options;
    const tool = { name: call.name, arguments: snapshot(call.arguments) };
    // A call that is asked about whatever the policy allows must not be recorded as allowed.
    const asked = alwaysAsk && (await this.classify(tool, { signal })).verdict !== "deny";
    const ruled = asked ? null : await this.byPolicy(tool, { signal, session: fields.session });
    if (ruled) return ruled;
    const remembering = alwaysAsk ? { allowRemember: false } : {};
    return this.#asks.create(
      { ...fields, ...remembering, kind: "approval", tool: { ...tool, ...sendableDetails(call) } },
      { key, signal, patient: true },
    );
  }

  /** The policy's verdict, which goes on record, or null if it leaves the call to a person. */
  async byPolicy(
    call: Call,
    { signal, session }: CallOptions & { session?: string } = {},
  ): Promise<Authorization | null> {
    const tool = { name: call.name, arguments: snapshot(call.arguments) };
    const { verdict, rule } = await this.classify(tool, { signal, session, record: true });
    if (verdict === "allow")
      return { allowed: true, arguments: tool.arguments, edited: false, message: null, ask: null };
    if (verdict !== "deny") return null;
    const reason = rule?.reason ? ` Reason: ${rule.reason}` : "";
    const message = `The operator's policy forbids this call to ${tool.name}. It did not run. Do not send it again.${reason}`;
    return { allowed: false, reason: "denied", message, ask: null };
  }

  /** The second half: takes a settled approval, which only one caller ever can. */
  async claim(ask: Ask, { signal, claim = randomKey() }: ClaimOptions = {}): Promise<Authorization> {
    if (ask.kind !== "approval")
      throw new TypeError(`${ask.id} is a ${ask.kind}, and only an approval permits a call.`);
    const { outcome } = ask;
    if (ask.status !== "approved" || outcome?.arguments === undefined) {
      const message = ask.status === "approved" ? null : outcome?.summary;
      const refused = outcome?.rule ? "denied" : "rejected";
      const reason = ask.status === "rejected" ? refused : "undecided";
      return {
        allowed: false,
        reason,
        message: message ?? "Nobody has approved this call. It did not run.",
        ask,
      };
    }
    try {
      await this.#asks.resultOf(ask, claim).confirm({ signal });
    } catch (error) {
      if (hasCode(error, "approval_revoked")) {
        const message = `${error.message} The call did not run.`;
        return { allowed: false, reason: "revoked", message, ask };
      }
      if (!hasCode(error, "already_consumed")) throw error;
      const went = ask.result
        ? `has already run, and ${ask.result.ok ? "succeeded" : "failed"}`
        : "may have run";
      const message = `This approval was already used, so the call ${went}. It did not run again.`;
      return { allowed: false, reason: "claimed", message, ask };
    }
    const edited = outcome.edited === true;
    const message = edited || outcome.comment ? outcome.summary : null;
    return { allowed: true, arguments: outcome.arguments, edited, message, ask, claim };
  }

  /** Puts on its card how an allowed call went. It never throws: what it cannot send becomes a warning. */
  async report({ ask, claim }: Allowed, { ok, summary }: Report): Promise<void> {
    if (!ask || claim === undefined) return;
    try {
      await this.#asks.report(ask.id, { claim, ok, summary }, { signal: AbortSignal.timeout(REPORT_MS) });
    } catch (error) {
      this.#transport.warn([`The result of ${ask.id} was not recorded. ${messageOf(error)}`]);
    }
  }

  /** Runs an allowed call with the approved arguments, and reports how it went. */
  async run<Arguments, Output>(
    allowed: Allowed,
    call: (args: Arguments) => Output | Promise<Output>,
    { summarize }: RunOptions<Output> = {},
  ): Promise<Output> {
    let output: Output;
    try {
      output = await call(allowed.arguments as Arguments);
    } catch (error) {
      await this.report(allowed, { ok: false, summary: messageOf(error) });
      throw error;
    }
    await this.report(allowed, { ok: true, summary: summaryOf(output, summarize) });
    return output;
  }
}
