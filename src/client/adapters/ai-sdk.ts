import { asSchema, jsonSchema, type ModelMessage, type Tool, type ToolContent, type ToolSet } from "ai";
import type { Report } from "../tools.ts";
import { askTool, questionFrom } from "./shared/ask-tool.ts";
import { type AdapterOptions, Decider, type Halt, type Interruption, type Verdict } from "./shared/decide.ts";

/** What `generateText`, `streamText` and an agent's `generate` all give. */
interface Generated {
  responseMessages: ModelMessage[] | PromiseLike<ModelMessage[]>;
}

/** `messages` is the whole conversation. Save it, and give it to `run` to go on. */
export type Outcome<Result> = { messages: ModelMessage[] } & ({ status: "done"; result: Result } | Halt);

/** Spread this into `generateText` or `streamText`. */
export interface Step {
  messages: ModelMessage[];
  prepareStep: typeof withRemarks;
}

export interface AiSdkOptions extends AdapterOptions {
  /** The tools that the model is given. Their titles and schemas then go on the cards. */
  tools?: ToolSet;
}

interface Stop extends Interruption {
  toolCallId: string;
  approvalId?: string;
  providerExecuted?: boolean;
}

/** Give this to the model as `ask_human`. It has no `execute`, so the generation stops for the answer. */
export const askHuman: Tool = { description: askTool.description, inputSchema: jsonSchema(askTool.schema) };

/** The calls in the model's last reply that still wait for a person. */
function stopsIn(messages: ModelMessage[]): Stop[] {
  const at = messages.findLastIndex(({ role }) => role !== "tool");
  const reply = messages[at];
  if (reply?.role !== "assistant" || typeof reply.content === "string") return [];
  const since = messages.slice(at + 1).flatMap((message) => (message.role === "tool" ? message.content : []));
  const parts = [...reply.content, ...since];
  return reply.content.flatMap((part): Stop[] => {
    if (part.type !== "tool-call") return [];
    const { toolCallId, toolName: name, input, providerExecuted } = part;
    if (parts.some((other) => other.type === "tool-result" && other.toolCallId === toolCallId)) return [];
    const stop = { toolCallId, providerExecuted, call: { name, arguments: input } };
    const request = parts
      .filter((other) => other.type === "tool-approval-request")
      .find((other) => other.toolCallId === toolCallId && !other.isAutomatic);
    const approvalId = request?.approvalId;
    if (name === askTool.name)
      return [{ ...stop, identity: ["ai-sdk", toolCallId, at], question: questionFrom(input) }];
    return request ? [{ ...stop, identity: ["ai-sdk", approvalId], approvalId, about: request.reason }] : [];
  });
}

async function withDetails(stop: Stop, tools: ToolSet = {}): Promise<Stop> {
  const tool = tools[stop.call.name];
  return tool
    ? { ...stop, details: { title: tool.title, schema: await asSchema(tool.inputSchema).jsonSchema } }
    : stop;
}

function responseTo(
  { toolCallId, approvalId, providerExecuted, call }: Stop,
  verdict: Verdict,
): ToolContent[number] {
  const about = verdict.allowed ? `On your call to ${call.name}: ` : "";
  const reason = verdict.message ? about + verdict.message : undefined;
  if (approvalId === undefined)
    return {
      type: "tool-result",
      toolCallId,
      toolName: call.name,
      output: { type: "text", value: reason ?? "" },
    };
  return { type: "tool-approval-response", approvalId, approved: verdict.allowed, reason, providerExecuted };
}

function resultIn(messages: ModelMessage[], { toolCallId }: Stop): Report | undefined {
  const output = messages
    .flatMap((message) => (message.role === "tool" ? message.content : []))
    .filter((part) => part.type === "tool-result")
    .find((part) => part.toolCallId === toolCallId)?.output;
  if (!output || output.type === "execution-denied") return undefined;
  if (output.type === "error-text") return { ok: false, summary: output.value };
  return output.type === "error-json" ? { ok: false, summary: JSON.stringify(output.value) } : { ok: true };
}

/** The AI SDK tells a model the reason for a refusal only. This adds the comment on a yes, after the result. */
export function withRemarks({ messages }: { messages: ModelMessage[] }): { messages: ModelMessage[] } {
  let due: string[] = [];
  const shown = messages.flatMap((message, at): ModelMessage[] => {
    if (message.role !== "tool") return [message];
    for (const part of message.content) {
      if (part.type === "tool-approval-response" && part.approved && part.reason) due.push(part.reason);
    }
    const next = messages[at + 1];
    if (next?.role === "tool") return [message];
    const content = due.join("\n\n");
    due = [];
    // A step may be handed what the one before it returned.
    return content === "" || next?.content === content ? [message] : [message, { role: "user", content }];
  });
  return { messages: shown };
}

/** Generates until the model is done, and sends each approval request and question to people. */
export function holdpoint({ tools, ...options }: AiSdkOptions = {}) {
  const decider = new Decider(options);
  return {
    async run<Result extends Generated>(
      prompt: string | ModelMessage[],
      generate: (step: Step) => Result | PromiseLike<Result>,
    ): Promise<Outcome<Result>> {
      let messages: ModelMessage[] =
        typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
      for (;;) {
        const decided = await decider.decide(
          await Promise.all(stopsIn(messages).map((stop) => withDetails(stop, tools))),
        );
        if (decided.status !== "decided") return { ...decided, messages };
        const content = decided.verdicts.map(([stop, verdict]) => responseTo(stop, verdict));
        if (content.length > 0) messages = [...messages, { role: "tool", content }];
        const result = await generate({ messages, prepareStep: withRemarks });
        const added = await result.responseMessages;
        messages = [...messages, ...added];
        await decided.confirm((stop) => resultIn(added, stop));
        if (stopsIn(messages).length === 0) return { status: "done", result, messages };
      }
    },
  };
}
