import type { Ask } from "../../../contract/ask.ts";
import type { AskInput } from "../../../contract/ask-request.ts";
import type { Asker } from "../../asker.ts";
import { type HoldpointError, hasCode } from "../../errors.ts";
import { Holdpoint } from "../../holdpoint.ts";
import type { ToolDetails } from "../../tool-details.ts";
import type { ApprovalFields, Authorization, Call, Report } from "../../tools.ts";
import { untilSettled, type WaitingOptions } from "../../waiting.ts";
import { keyOf } from "./keys.ts";

export interface AdapterOptions
  extends Pick<ApprovalFields, "session" | "sessionTitle" | "task" | "expiresIn" | "metadata">,
    WaitingOptions {
  /** A client or a started run. Default: a client that reads the HOLDPOINT_* variables. */
  holdpoint?: Asker;
  /** Markdown for the card. A replay must give the same text. */
  context?: string | ((call: Call) => string | undefined | Promise<string | undefined>);
  /** False returns at once with the pending asks, so that the process can exit. Default: true. */
  wait?: boolean;
  /**
   * When an approval has been used already, by another replica or before a crash: `stop` returns `taken`, and
   * `continue` tells the model that the call may have run. Default: `continue` if waiting, and else `stop`.
   */
  ifTaken?: "stop" | "continue";
}

/** One thing that a framework has stopped for. */
export interface Interruption {
  /** What tells it from any other, and is the same in a replay. */
  identity: unknown[];
  call: Call;
  /** Apart from the call, since a replay may have other details or none. */
  details?: ToolDetails;
  /** Set if it is a question, and not a call to approve. */
  question?: AskInput;
  allowEdit?: boolean;
  /** The framework requires a person, so the policy cannot allow the call. */
  alwaysAsk?: boolean;
  /** The framework's own words for the card, if the caller has none. */
  about?: string;
  /** The tool takes the approval itself, just before it runs. */
  claimsLater?: boolean;
}

/** A question's outcome is never `allowed`: its message is the tool's result. */
export type Verdict = Authorization | { allowed: false; reason: "told"; message: string; ask: Ask | null };

/** `waiting`: call again once these asks have settled. `taken`: another process has gone on with this run. */
export type Halt = { status: "waiting"; asks: Ask[] } | { status: "taken"; asks: Ask[] };

export interface Decided<Item> {
  status: "decided";
  verdicts: [Item, Verdict][];
  /**
   * Sends the receipts. Call it once the verdicts have reached the model or a checkpoint. With `resultOf`, it
   * also reports how each approved call went, where that is known.
   */
  confirm(resultOf?: (item: Item) => Report | undefined): Promise<void>;
}

const OPTION_FIELDS = new Set(["session", "sessionTitle", "task", "expiresIn", "metadata"]);

/** A model can mend its own question, and not the options that the program gave the adapter. */
function blamesOptions({ problem }: HoldpointError): boolean {
  return problem?.errors?.some(({ path }) => OPTION_FIELDS.has(path.split(".")[0] ?? "")) ?? false;
}

/** What every adapter does between a framework's stop and its next step. */
export class Decider {
  readonly client: Asker;
  readonly #options: AdapterOptions;

  constructor(options: AdapterOptions) {
    this.client = options.holdpoint ?? new Holdpoint();
    this.#options = options;
  }

  /** Every card goes up before any is waited for, and no approval is taken until all are settled. */
  async decide<Item extends Interruption>(interruptions: Item[]): Promise<Decided<Item> | Halt> {
    const {
      wait = true,
      ifTaken = wait ? "continue" : "stop",
      onAsk,
      withdrawOnAbort = true,
      signal,
    } = this.#options;
    const opened: (Ask | Verdict)[] = [];
    for (const interruption of interruptions) opened.push(await this.#open(interruption));
    const pending = opened.filter((each): each is Ask => "id" in each && each.status === "pending");
    for (const ask of pending) onAsk?.(ask);
    if (!wait && pending.length > 0) return { status: "waiting", asks: pending };
    const settled = await Promise.all(
      opened.map((each) =>
        "id" in each ? untilSettled(this.client.asks, each, { signal, withdrawOnAbort }) : each,
      ),
    );
    const verdicts: [Item, Verdict][] = [];
    for (const [at, interruption] of interruptions.entries()) {
      const verdict = await this.#conclude(interruption, settled[at] as Ask | Verdict);
      // Replicas claim in the same order, so the one that loses the first has taken none.
      if (!verdict.allowed && verdict.reason === "claimed" && verdict.ask && ifTaken === "stop")
        return { status: "taken", asks: [verdict.ask] };
      verdicts.push([interruption, verdict]);
    }
    return { status: "decided", verdicts, confirm: (resultOf) => this.#confirm(verdicts, resultOf) };
  }

  async #open({
    identity,
    call,
    details,
    question,
    allowEdit,
    alwaysAsk,
    about,
  }: Interruption): Promise<Ask | Verdict> {
    const { session, sessionTitle, task, expiresIn, metadata, context: given, signal } = this.#options;
    const context = (typeof given === "function" ? await given(call) : given) ?? about;
    const card = { session, sessionTitle, task, expiresIn, metadata, context };
    // With the arguments in the key, a call that changed is a new ask and never meets the old approval.
    const key = await keyOf([identity, call]);
    if (!question)
      return this.client.tools.request(
        { ...call, ...details },
        { ...card, allowEdit, alwaysAsk, key, signal },
      );
    try {
      return await this.client.asks.create({ ...card, ...question } as AskInput, {
        key,
        signal,
        patient: true,
      });
    } catch (error) {
      if (!hasCode(error, "invalid", "forbidden") || blamesOptions(error)) throw error;
      return { allowed: false, reason: "told", message: `Nobody was asked. ${error.message}`, ask: null };
    }
  }

  async #conclude({ claimsLater }: Interruption, ask: Ask | Verdict): Promise<Verdict> {
    if (!("id" in ask)) return ask;
    if (ask.kind !== "approval")
      return { allowed: false, reason: "told", message: this.client.asks.resultOf(ask).summary, ask };
    if (claimsLater && ask.status === "approved" && ask.delivery !== "consumed")
      return { allowed: true, arguments: ask.outcome?.arguments ?? null, edited: false, message: null, ask };
    return this.client.tools.claim(ask, { signal: this.#options.signal });
  }

  /** The run has moved on by now, so a receipt that fails must not fail it. */
  async #confirm<Item>(
    verdicts: [Item, Verdict][],
    resultOf?: (item: Item) => Report | undefined,
  ): Promise<void> {
    const told = verdicts.flatMap(([, { ask }]) => (ask && ask.status !== "approved" ? [ask] : []));
    const reports = verdicts.map(async ([item, verdict]) => {
      const result = verdict.allowed && resultOf?.(item);
      if (result) await this.client.tools.report(verdict, result);
    });
    await Promise.allSettled([
      ...reports,
      ...told.map((ask) => this.client.asks.confirm(ask, { signal: this.#options.signal })),
    ]);
  }
}
