import {
  type AgentInputItem,
  type FunctionTool,
  type RunItem,
  type RunResult,
  RunState,
  type RunToolApprovalItem,
  run,
  tool,
  UserError,
} from "@openai/agents-core";
import type { Report } from "../tools.ts";
import { askTool, questionFrom } from "./shared/ask-tool.ts";
import { type AdapterOptions, Decider, type Halt, type Interruption } from "./shared/decide.ts";
import { argumentsFrom } from "./shared/exact-json.ts";

type AnyAgent = Parameters<typeof run>[0];
type State = Pick<RunState<unknown, AnyAgent>, "usage" | "addInput">;

/** Save `state.toString()`, and give `RunState.fromString()` of it to `run` to go on. */
export type Outcome<Context, Of extends AnyAgent> =
  { status: "done"; result: RunResult<Context, Of> } | (Halt & { state: RunState<Context, Of> });

export type Input<Context, Of extends AnyAgent> = string | AgentInputItem[] | RunState<Context, Of>;

/** One step of the run, for a caller with a `Runner` or run options of its own. */
export type Step<Context, Of extends AnyAgent> = (
  input: Input<Context, Of>,
) => Promise<RunResult<Context, Of>>;

/** A hosted MCP, shell, computer or patch call keeps what it will do in a field of its own. */
function argumentsOf(item: RunToolApprovalItem): unknown {
  const raw = item.rawItem;
  if (raw.type === "function_call" || raw.type === "hosted_tool_call")
    return argumentsFrom(item.arguments ?? raw.providerData?.arguments);
  const { id: _id, callId: _callId, status: _status, providerData: _data, type: _type, ...call } = raw;
  return call;
}

function interruptionOf(
  item: RunToolApprovalItem,
  state: State,
): Interruption & { item: RunToolApprovalItem; callId: string } {
  const raw = item.rawItem;
  const callId = "callId" in raw ? raw.callId : (raw.id ?? raw.providerData?.id);
  const call = { name: item.name ?? raw.type, arguments: argumentsOf(item) };
  const question = call.name === askTool.name ? questionFrom(call.arguments) : undefined;
  // Some providers number their calls from one again in every reply.
  const identity = ["openai-agents", item.agent.name, callId, state.usage.requests];
  const called = item.agent.tools.find(({ name }) => name === call.name);
  const details = { schema: called?.type === "function" ? called.parameters : undefined };
  return { identity, call, details, question, item, callId };
}

/** An approval has no room for a comment, so it goes in before the model's next turn, if there is one. */
function addRemark(state: State, name: string, remark: string): void {
  try {
    state.addInput(`On your call to ${name}: ${remark}`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}

/** The framework catches a tool's error or timeout, and marks it only by giving the model these words. */
const FAILURE = /^(An error occurred while running the tool\.|Tool '.*' timed out after \d+ms\.)/;

function resultIn(items: RunItem[], callId: string): Report | undefined {
  const item = items
    .filter((each) => each.type === "tool_call_output_item")
    .findLast(({ rawItem }) => rawItem.type === "function_call_result" && rawItem.callId === callId);
  if (!item) return undefined;
  const { output, executionStatus } = item;
  if (typeof output === "string" && FAILURE.test(output)) return { ok: false, summary: output };
  return executionStatus === "executed" ? { ok: true } : undefined;
}

/** The answers that `askHuman` is about to return, for each run that is being resumed. */
const answers = new WeakMap<object, Map<string, string>>();

/** Give this tool to an agent, so that its model can ask people questions. */
export const askHuman: FunctionTool<unknown, typeof askTool.schema, string> = tool({
  name: askTool.name,
  description: askTool.description,
  parameters: askTool.schema,
  strict: false,
  needsApproval: true,
  execute: (_input, context, details) =>
    (context && answers.get(context)?.get(details?.toolCall?.callId ?? "")) ??
    "Nobody answered. Do not take this as a yes.",
});

/** Runs an agent, and sends each of its interruptions to people. */
export function holdpoint(options: AdapterOptions = {}) {
  const decider = new Decider(options);
  return {
    async run<Of extends AnyAgent, Context = undefined>(
      agent: Of,
      input: Input<Context, Of>,
      step: Step<Context, Of> = (next) => run(agent, next, { signal: options.signal }),
    ): Promise<Outcome<Context, Of>> {
      let result =
        input instanceof RunState && input.getInterruptions().length > 0 ? null : await step(input);
      for (;;) {
        if (result && result.interruptions.length === 0) return { status: "done", result };
        const state = result?.state ?? (input as RunState<Context, Of>);
        const decided = await decider.decide(
          state.getInterruptions().map((item) => interruptionOf(item, state)),
        );
        if (decided.status !== "decided") return { ...decided, state };
        const told = new Map<string, string>();
        answers.set(state._context, told);
        for (const [{ item, callId, call, question }, verdict] of decided.verdicts) {
          if (question) told.set(callId, verdict.message ?? "");
          if (verdict.allowed || question) state.approve(item);
          else state.reject(item, { message: verdict.message });
          if (verdict.allowed && verdict.message) addRemark(state, call.name, verdict.message);
        }
        result = await step(state);
        const { newItems } = result;
        await decided.confirm(({ callId }) => resultIn(newItems, callId));
      }
    },
  };
}
