import { ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { isStructuredTool, type StructuredToolInterface, tool } from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { Command, getConfig, isGraphBubbleUp } from "@langchain/langgraph";
import type { AgentMiddleware } from "langchain";
import type { Answer } from "../../contract/ask.ts";
import { messageOf } from "../errors.ts";
import { snapshot } from "../snapshot.ts";
import type { ToolDetails } from "../tool-details.ts";
import type { Allowed, Authorization, Call } from "../tools.ts";
import { type ApprovalRef, type Interrupt, translate, translateOne } from "./langgraph/interrupts.ts";
import { type AskInPlace, CHANGED, currentRun } from "./langgraph/parallel.ts";
import { askTool } from "./shared/ask-tool.ts";
import {
  type AdapterOptions,
  type Decided,
  Decider,
  type Halt,
  type Interruption,
  type Verdict,
} from "./shared/decide.ts";
import { canonical } from "./shared/keys.ts";

/** What `interrupt("Which database?")`, or `interrupt({question, options})`, returns. */
export interface Answered {
  status: string;
  answers?: Record<string, Answer>;
  summary: string;
}

/** A compiled graph, or an agent from `createAgent`. */
export interface Graph<Input, Result> {
  invoke(input: Input, config: RunnableConfig): Promise<Result>;
  getState(config: RunnableConfig): Promise<unknown>;
}

export type Outcome<Result> = { status: "done"; result: Result } | Halt;

/** Give this tool to an agent, so that its model can ask people questions. */
export const askHuman: StructuredToolInterface = tool(
  async (args) => ((await currentRun().ask({ type: askTool.name, args })) as Answered).summary,
  askTool,
);

async function interruptsOf(graph: Graph<never, unknown>, config: RunnableConfig): Promise<Interrupt[]> {
  const { tasks } = (await graph.getState(config)) as {
    tasks: { interrupts: Interrupt[]; result?: unknown }[];
  };
  return tasks.flatMap(({ interrupts, result }) => (result === undefined ? interrupts : []));
}

function withRemark<Result>(result: Result, remark: string | null | undefined): Result {
  if (!remark || !ToolMessage.isInstance(result)) return result;
  const { content } = result;
  result.content =
    typeof content === "string" ? `${content}\n\n${remark}` : [...content, { type: "text", text: remark }];
  return result;
}

function schemaOf({ schema }: StructuredToolInterface): object | undefined {
  try {
    return toJsonSchema(schema);
  } catch {
    // It has a type that JSON Schema cannot say. The call can be approved without it.
    return undefined;
  }
}

/** Runs a graph, and sends each of its interrupts to people. */
export function holdpoint(options: AdapterOptions = {}) {
  const decider = new Decider(options);
  /** LangChain's own decisions have no room for the comment that came with a yes, or for its claim. */
  const approvals = new Map<string, Allowed[]>();
  const callKey = (thread: unknown, { name, arguments: args }: Call) => canonical([thread, name, args]);

  /** By tool name. They stay out of the checkpoints, where a reworded schema would read as a changed call. */
  const details = new Map<string, () => ToolDetails>();
  const describe = (needs: Interruption[]) => {
    for (const need of needs) need.details ??= details.get(need.call.name)?.();
    return needs;
  };
  const learn = (tool: unknown) => {
    const known = tool as StructuredToolInterface | undefined;
    if (isStructuredTool(known)) details.set(known.name, () => ({ schema: schemaOf(known) }));
  };

  const askInPlace: AskInPlace = async (value, id) => {
    const { needs, resume } = translateOne({ id, value }, getConfig().configurable?.thread_id);
    const waiting = new Decider({ ...options, holdpoint: decider.client, ifTaken: "continue" });
    const decided = (await waiting.decide(describe(needs))) as Decided<Interruption>;
    await decided.confirm();
    return resume(decided.verdicts.map(([, verdict]) => verdict));
  };

  /** Call it in a node just before a tool runs. However often the node reruns, it allows the call once. */
  async function approve({ name, arguments: given, title, schema }: Call): Promise<Authorization> {
    if (title || schema) details.set(name, () => ({ title, schema }));
    const args = snapshot(given);
    const run = currentRun();
    const reply = (await run.ask({ holdpoint: "approval", name, args })) as ApprovalRef | typeof CHANGED;
    const refused = (message: string) =>
      ({ allowed: false, reason: "undecided", message, ask: null }) as const;
    const { asks, tools } = decider.client;
    const changed = refused("The call changed after it was approved. It did not run.");
    if (reply === CHANGED) return changed;
    if ("refusal" in reply) return refused(reply.refusal);
    // The tool is about to run, and another interrupt in this task would throw its result away.
    if (options.wait !== false) run.askInPlace = askInPlace;
    if (!("askId" in reply)) return (await tools.byPolicy({ name, arguments: args })) ?? changed;
    const ask = await asks.get(reply.askId);
    const same =
      ask.kind === "approval" && canonical([ask.tool.name, ask.tool.arguments]) === canonical([name, args]);
    return same ? tools.claim(ask) : changed;
  }

  async function runApproved<Result>(
    approval: Allowed,
    call: () => Result | Promise<Result>,
  ): Promise<Result> {
    const { tools } = decider.client;
    try {
      const result = await call();
      const failed = ToolMessage.isInstance(result) && result.status === "error";
      await tools.report(approval, failed ? { ok: false, summary: result.text } : { ok: true });
      return withRemark(result, approval.message);
    } catch (error) {
      // An interrupt is thrown too, and is no failure.
      if (!isGraphBubbleUp(error)) await tools.report(approval, { ok: false, summary: messageOf(error) });
      throw error;
    }
  }

  /** For `createAgent`: the named tools need approval, and every approval's comment reaches the model. */
  function middleware(needApproval: string[] = []): AgentMiddleware {
    return {
      name: "Holdpoint",
      wrapModelCall(request, handler) {
        for (const offered of request.tools) learn(offered);
        return handler(request);
      },
      async wrapToolCall(request, handler) {
        learn(request.tool);
        const { name, args, id = "" } = request.toolCall;
        const call = { name, arguments: args };
        if (!needApproval.includes(name)) {
          const approval = approvals.get(callKey(request.runtime.configurable?.thread_id, call))?.shift();
          return approval ? runApproved(approval, () => handler(request)) : handler(request);
        }
        const verdict = await approve(call);
        if (!verdict.allowed)
          return new ToolMessage({ name, tool_call_id: id, status: "error", content: verdict.message });
        const toolCall = { ...request.toolCall, args: verdict.arguments as typeof args };
        return runApproved(verdict, () => handler({ ...request, toolCall }));
      },
    };
  }

  /** With a null input, it goes on from the thread's checkpoint. */
  async function invoke<Input, Result>(
    graph: Graph<Input, Result>,
    input: Input | null,
    config: RunnableConfig,
  ): Promise<Outcome<Result>> {
    const thread = config.configurable?.thread_id;
    const step = (next: unknown) => graph.invoke(next as Input, config);
    const stopsOf = (result: Result) =>
      (result as { __interrupt__?: Interrupt[] } | null)?.__interrupt__ ?? [];
    let interrupts = input === null ? await interruptsOf(graph, config) : [];
    let result = interrupts.length === 0 ? await step(input) : undefined;
    for (;;) {
      if (result !== undefined) interrupts = stopsOf(result);
      if (interrupts.length === 0) return { status: "done", result: result as Result };
      const stops = interrupts.map((each) => translate(each, thread));
      const decided = await decider.decide(describe(stops.flatMap(({ needs }) => needs)));
      if (decided.status !== "decided") return decided;
      const verdicts = new Map(decided.verdicts);
      const resume = stops.map(({ id, needs, resume }) => [
        id,
        resume(needs.map((need) => verdicts.get(need) as Verdict)),
      ]);
      const noted = decided.verdicts.flatMap(([{ call }, verdict]) =>
        verdict.allowed && verdict.claim !== undefined
          ? [[callKey(thread, { ...call, arguments: verdict.arguments }), verdict] as const]
          : [],
      );
      for (const [key, approval] of noted) approvals.set(key, [...(approvals.get(key) ?? []), approval]);
      try {
        result = await step(new Command({ resume: Object.fromEntries(resume) }));
      } finally {
        for (const [key] of noted) approvals.delete(key);
      }
      await decided.confirm();
    }
  }

  return { invoke, middleware, approve };
}
