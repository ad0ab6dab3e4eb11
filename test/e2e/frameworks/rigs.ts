// Each rig is one conversation in a real framework, whose scripted model makes `calls` and then finishes.
// `go(options)` starts it. `go(options, saved)` goes on from where it stopped, as a new process would.
import { MemorySaver } from "@langchain/langgraph";
import { Agent, tool as openAiTool, RunState, setTracingDisabled } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import { tool as aiTool, generateText, streamText } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { AIMessage, createAgent, fakeModel, humanInTheLoopMiddleware, tool } from "langchain";
import { z } from "zod";
import * as aiSdk from "../../../src/client/adapters/ai-sdk.ts";
import * as langgraph from "../../../src/client/adapters/langgraph.ts";
import * as openAi from "../../../src/client/adapters/openai-agents.ts";

setTracingDisabled(true);

const schema = z.object({ env: z.string() });
const about = { name: "deploy", description: "Deploys." };

function rigOf(start) {
  return (calls) => {
    const rig = { ran: [], told: "" };
    const execute = ({ env }) => {
      rig.ran.push(env);
      if (env === "broken") throw new Error("No such cluster");
      return "Deployed.";
    };
    const tell = (input) => {
      rig.told = JSON.stringify(input);
    };
    const numbered = calls.map(([name, args], at) => ({ name, args, id: `call_${at}` }));
    rig.go = start(numbered, execute, tell);
    return rig;
  };
}

const openAiAgents = rigOf((calls, execute, tell) => async (options, saved) => {
  const asks = calls.map(({ name, args, id }) => functionCall(name, args, { callId: id }));
  const model = new ScriptedModel([...(saved ? [] : [asks]), [assistantMessage("Finished.")]]);
  const deploy = openAiTool({ ...about, parameters: schema, needsApproval: true, execute });
  const agent = new Agent({ name: "Releaser", model, tools: [deploy, openAi.askHuman] });
  const outcome = await openAi
    .holdpoint(options)
    .run(agent, saved ? await RunState.fromString(agent, saved) : "Go");
  if (outcome.status === "done") tell(model.lastCall.request.input);
  return { ...outcome, saved: outcome.state?.toString() };
});

const vercelAi = (generator) =>
  rigOf((calls, execute, tell) => async (options, saved) => {
    const asks = calls.map(({ name, args, id }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: JSON.stringify(args),
    }));
    function reply({ prompt }) {
      tell(prompt);
      const first = prompt.length === 1;
      const finishReason = { unified: first ? "tool-calls" : "stop" };
      return {
        content: first ? asks : [],
        finishReason,
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    }
    const model = new MockLanguageModelV4({
      doGenerate: async (call) => reply(call),
      async doStream(call) {
        const { content, ...end } = reply(call);
        return { stream: ReadableStream.from([...content, { type: "finish", ...end }]) };
      },
    });
    const tools = { deploy: aiTool({ inputSchema: schema, execute }), ask_human: aiSdk.askHuman };
    const generate = (step) =>
      generator({ model, tools, toolApproval: { deploy: "user-approval" }, ...step });
    const outcome = await aiSdk
      .holdpoint({ ...options, tools })
      .run(saved ? JSON.parse(saved) : "Go", generate);
    return { ...outcome, saved: JSON.stringify(outcome.messages) };
  });

const langChain = (middlewareOf, version) =>
  rigOf((calls, execute, tell) => async (options, saved) => {
    // Each replica gets its own copy of the checkpoints, as after a crash that lost the later ones.
    const checkpointer = new MemorySaver();
    if (saved) Object.assign(checkpointer, structuredClone(saved));
    const model = (saved ? fakeModel() : fakeModel().respondWithTools(calls)).respond((messages) => {
      tell(messages.map(({ content, tool_calls }) => [content, tool_calls]));
      return new AIMessage("Finished.");
    });
    const human = langgraph.holdpoint(options);
    const tools = [tool(execute, { ...about, schema }), langgraph.askHuman];
    const agent = createAgent({ model, tools, checkpointer, version, middleware: middlewareOf(human) });
    const input = saved ? null : { messages: [{ role: "user", content: "Go" }] };
    const outcome = await human.invoke(agent, input, { configurable: { thread_id: "thread" } });
    return { ...outcome, saved: { storage: checkpointer.storage, writes: checkpointer.writes } };
  });

const withTheirs = (interruptMode) =>
  langChain((human) => [
    humanInTheLoopMiddleware({ interruptOn: { deploy: true }, interruptMode }),
    human.middleware(),
  ]);

export const editing = {
  "LangGraph with our middleware": langChain((human) => [human.middleware(["deploy"])]),
  "LangGraph with every call in one task": langChain((human) => [human.middleware(["deploy"])], "v1"),
  "LangChain's middleware, batched": withTheirs("batched"),
  "LangChain's middleware, per call": withTheirs("per_call"),
};

export const rigs = {
  "OpenAI Agents": openAiAgents,
  "AI SDK": vercelAi(generateText),
  "AI SDK, streaming": vercelAi(streamText),
  ...editing,
};
