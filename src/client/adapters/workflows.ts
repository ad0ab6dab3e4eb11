// Cloudflare Workflows. An instance sleeps on an event that is named after its ask, and a webhook sends that event.
import type { Ask } from "../../contract/ask.ts";
import type { AskInput } from "../../contract/ask-request.ts";
import type { ProblemBody } from "../../contract/errors.ts";
import { HoldpointError, messageOf, nullOn } from "../errors.ts";
import { Holdpoint } from "../holdpoint.ts";
import { type HoldpointOptions, randomKey } from "../options.ts";
import type { AskResult } from "../result.ts";
import type { ToolDetails } from "../tool-details.ts";
import {
  type Allowed,
  type ApprovalFields,
  type AuthorizeOptions,
  type Refused,
  type RunOptions,
  summaryOf,
} from "../tools.ts";
import { keyOf } from "./shared/keys.ts";
import { sessionNameOf, type WorkflowEvent } from "./workflows/wake.ts";

export { type WakeOptions, wake } from "./workflows/wake.ts";

export interface StepConfig {
  retries?: { limit: number; delay: number | string; backoff?: "constant" | "linear" | "exponential" };
  timeout?: number | string;
}

/** What is used of Cloudflare's `WorkflowStep`. */
export interface WorkflowStep {
  do(
    name: string,
    config: StepConfig,
    callback: (context: { attempt: number }) => Promise<never>,
  ): Promise<unknown>;
  waitForEvent(name: string, options: { type: string; timeout?: number }): Promise<unknown>;
}

export interface WorkflowOptions
  extends Pick<HoldpointOptions, "url" | "key" | "task" | "fetch" | "onWarning"> {
  /** Shown on the instance's cards. Default: the Workflow's name and the instance's id. */
  title?: string;
  /** If no webhook comes, the ask is read after this long, and then at doubling intervals of up to a day. Default: 3600. */
  recheckSeconds?: number;
}

type Without<Union, Keys extends PropertyKey> = Union extends unknown ? Omit<Union, Keys> : never;

/** An instance has one session, by which the webhook finds it. */
export type Question = Without<Exclude<AskInput, { kind: string }>, "session">;

/** A step's result is stored, and holds a mebibyte, so the whole ask is left out. */
export type Answered = Without<AskResult<"question">, "ask" | "confirm">;

export interface WorkflowGuardOptions<Output>
  extends Omit<ApprovalFields, "session">,
    Pick<AuthorizeOptions, "alwaysAsk">,
    ToolDetails,
    RunOptions<Output> {
  /** Tells this call from others of its tool, where a replay may make them in another order. Default: the tool. */
  name?: string;
  /** For the step that runs the call. Without `retries` it runs at most once. */
  step?: StepConfig;
}

/** `askId` is null if the policy decided. `message` is for a model: the person's comment, or why it did not run. */
export type WorkflowGuardResult<Output> = { askId: string | null } & (
  | { ran: true; output: Output; message: string | null }
  | { ran: false; reason: Refused["reason"]; message: string }
);

interface Opened {
  id: string;
  pending: boolean;
  /** Stored before it is used, so that a step which is retried after it claimed sends the same one. */
  claim: string;
}

const DAY_SECONDS = 86_400;
const REQUEST_MS = 30_000;
/** Outlasts an outage of about a day and a half. */
const LONG_RETRIES: StepConfig = { retries: { limit: 17, delay: 1000, backoff: "exponential" } };
const SHORT_RETRIES: StepConfig = { retries: { limit: 6, delay: 1000, backoff: "exponential" } };
const ONCE: StepConfig = { retries: { limit: 0, delay: 1000 } };
const INTERRUPTED =
  "The Workflow was interrupted during this call, so it may have run. It did not run again.";
/** Refusals that no retry would change. */
const FINAL_STATUSES = [403, 404, 409, 413, 422];

/** Such an error has no class of its own outside the engine. */
const isEngineTimeout = (error: unknown) => /Execution timed out|WorkflowTimeoutError/.test(String(error));

const opened = ({ id, status }: Ask): Opened => ({
  id,
  pending: status === "pending",
  claim: randomKey(),
});

function withoutAsk<Verdict extends Allowed | Refused>({ ask, ...verdict }: Verdict) {
  return { ...(verdict as Without<Verdict, "ask">), digest: ask?.outcome?.digest };
}

/** Asks and guards from inside a Workflow's `run`. Call its methods outside any step: they make their own. */
export function holdpoint(event: WorkflowEvent, step: WorkflowStep, options: WorkflowOptions = {}) {
  const { title, recheckSeconds = 3600, ...connection } = options;
  const sessionTitle = title ?? `${event.workflowName} ${event.instanceId}`;
  const session = sessionNameOf(event);
  // The Workflow does the retrying, since it can sleep between tries.
  const client = new Holdpoint({
    ...connection,
    session,
    retrySeconds: 0,
    connectSeconds: 0,
  });
  const uses = new Map<string, number>();

  /** A replay makes the same calls in the same order, so a name that is used again gets the same number. */
  function unique(name: string): string {
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    return `${name} #${count}`;
  }

  const stored = <Value>(
    name: string,
    config: StepConfig,
    work: (context: { attempt: number }) => Promise<Value>,
  ) => step.do(name, config, work as () => Promise<never>) as Promise<Value>;

  /** A step that calls Holdpoint. A refusal is stored as its result, since an error would be retried and lose its code. */
  async function call<Value>(
    name: string,
    send: (signal: AbortSignal) => Promise<Value>,
    config = LONG_RETRIES,
  ) {
    const reply = await stored<{ value: Value } | { problem: ProblemBody }>(name, config, async () => {
      try {
        return { value: await send(AbortSignal.timeout(REQUEST_MS)) };
      } catch (error) {
        const problem = error instanceof HoldpointError ? error.problem : null;
        if (problem && FINAL_STATUSES.includes(problem.status)) return { problem };
        throw error;
      }
    });
    if ("value" in reply) return reply.value;
    throw new HoldpointError(reply.problem.code, reply.problem.detail, reply);
  }

  /** A receipt or a result. The outcome is stored by now, so failing to send one must not fail the instance. */
  async function tell(name: string, send: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const { onWarning = console.warn } = options;
    await call(name, async (signal) => void (await send(signal)), SHORT_RETRIES).catch((error) =>
      onWarning(`"${name}" did not reach Holdpoint. ${messageOf(error)}`),
    );
  }

  /** An event only says to look. Its type is the ask's own, so one that comes twice wakes no later wait. */
  async function sleepUntilSettled(name: string, ask: Opened): Promise<void> {
    for (let round = 0, { pending } = ask; pending; round++) {
      const seconds = Math.min(recheckSeconds * 2 ** round, Math.max(recheckSeconds, DAY_SECONDS));
      await step
        .waitForEvent(`${name}: wait ${round + 1}`, { type: ask.id, timeout: seconds * 1000 })
        .catch((error) => {
          if (!isEngineTimeout(error)) throw error;
        });
      pending = await call(
        `${name}: check ${round + 1}`,
        async (signal) => (await client.asks.get(ask.id, { signal })).status === "pending",
      );
    }
  }

  return {
    /** Asks a question, sleeps until it is settled, and sends the receipt once the outcome is stored. */
    async ask(stepName: string, question: Question): Promise<Answered> {
      const name = unique(stepName);
      const ask = await call(`${name}: ask`, async (signal) =>
        opened(await client.asks.create({ sessionTitle, ...question }, { key: name, signal })),
      );
      await sleepUntilSettled(name, ask);
      const answered = await call(`${name}: outcome`, async (signal) => {
        const {
          ask: _ask,
          confirm: _confirm,
          ...result
        } = client.asks.resultOf(await client.asks.get(ask.id, { signal }));
        return result as Answered;
      });
      await tell(`${name}: receipt`, (signal) =>
        client.asks.confirm({ id: ask.id, outcome: answered }, { signal }),
      );
      return answered;
    },

    /**
     * Runs a call as a step of its own, if the policy or a person allows it, and reports how it went. `run` also
     * gets a key that is the same in every retry or restart of this call, for a service that takes an idempotency key.
     */
    async guard<Arguments, Output>(
      tool: string,
      args: Arguments,
      run: (args: Arguments, context: { idempotencyKey: string }) => Output | Promise<Output>,
      {
        name: stepName = tool,
        title,
        schema,
        summarize,
        step: config,
        ...card
      }: WorkflowGuardOptions<Output> = {},
    ): Promise<WorkflowGuardResult<Output>> {
      const name = unique(stepName);
      const ask = await call(`${name}: ask`, async (signal) => {
        const asking = { sessionTitle, ...card, key: name, signal };
        const requested = await client.tools.request({ name: tool, arguments: args, title, schema }, asking);
        return "allowed" in requested ? { id: null, ruled: withoutAsk(requested) } : opened(requested);
      });
      const askId = ask.id;
      if (ask.id !== null) await sleepUntilSettled(name, ask);
      const verdict =
        ask.id === null
          ? ask.ruled
          : await call(`${name}: claim`, async (signal) =>
              withoutAsk(
                await client.tools.claim(await client.asks.get(ask.id, { signal }), {
                  claim: ask.claim,
                  signal,
                }),
              ),
            );

      if (!verdict.allowed) {
        const { reason, message, digest } = verdict;
        // An approval's receipt would be a claim.
        if (askId && digest && reason !== "claimed" && reason !== "revoked")
          await tell(`${name}: receipt`, (signal) =>
            client.asks.confirm({ id: askId, outcome: { digest } }, { signal }),
          );
        return { ran: false, reason, message, askId };
      }

      const report = async (ok: boolean, summary: string | undefined) => {
        if (ask.id !== null)
          await tell(`${name}: result`, (signal) =>
            client.asks.report(ask.id, { claim: ask.claim, ok, summary }, { signal }),
          );
      };
      const idempotencyKey = await keyOf([session, name]);
      let returned = false;
      const output = await stored(name, { ...ONCE, ...config }, async ({ attempt }) => {
        // Workflows starts a step again if it died during it, whatever the limit of retries.
        if (attempt > (config?.retries?.limit ?? 0) + 1) throw new Error(INTERRUPTED);
        const value = await run(verdict.arguments as Arguments, { idempotencyKey });
        returned = true;
        return value;
      }).catch(async (error) => {
        // A step can fail though its call did not, as when the output is too large to store.
        if (returned) await report(true, undefined);
        else if (!isEngineTimeout(error) && !String(error).includes(INTERRUPTED))
          await report(false, messageOf(error));
        throw error;
      });
      await report(true, summaryOf(output, summarize));
      return { ran: true, output, message: verdict.message, askId };
    },

    /** Ends the instance's session, which would otherwise stay on the board of runs for a week. Ask nothing after it. */
    async end(reason: "completed" | "failed" = "completed"): Promise<void> {
      await tell("holdpoint: end", async (signal) => {
        const found = await client.sessions.byName(session, { signal }).catch(nullOn("not_found"));
        if (found && found.status !== "ended") await client.sessions.end(found.id, { reason }, { signal });
      });
    },
  };
}
