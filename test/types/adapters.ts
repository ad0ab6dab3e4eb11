// What a TypeScript user writes with each adapter. It is compiled, and never run.
import { query } from "@anthropic-ai/claude-agent-sdk";
import { Annotation, MemorySaver, START, StateGraph } from "@langchain/langgraph";
import { Agent, Runner, RunState } from "@openai/agents-core";
import { generateText, streamText, ToolLoopAgent } from "ai";
import { createAgent } from "langchain";
import { z } from "zod";
import * as aiSdk from "../../src/client/adapters/ai-sdk.ts";
import * as claude from "../../src/client/adapters/claude.ts";
import * as langgraph from "../../src/client/adapters/langgraph.ts";
import * as openAi from "../../src/client/adapters/openai-agents.ts";

export const claudeQuery = () => query({ prompt: "Go", options: { ...claude.holdpoint() } });

export async function openAiAgents(saved: string): Promise<number | undefined> {
  const outputType = z.object({ count: z.number() });
  const agent = new Agent({ name: "Counter", outputType, tools: [openAi.askHuman] });
  const human = openAi.holdpoint();
  await human.run(agent, await RunState.fromString(agent, saved), (next) => new Runner().run(agent, next));
  const outcome = await human.run(agent, "Go");
  return outcome.status === "done" ? outcome.result.finalOutput?.count : undefined;
}

export async function vercelAi(): Promise<string> {
  const settings = { model: "model", tools: { ask_human: aiSdk.askHuman } };
  const agent = new ToolLoopAgent({ ...settings, prepareStep: aiSdk.withRemarks });
  const human = aiSdk.holdpoint();
  await human.run("Go", ({ messages }) => agent.generate({ messages }));
  await human.run("Go", (step) => streamText({ ...settings, ...step }));
  const outcome = await human.run("Go", (step) => generateText({ ...settings, ...step }));
  return outcome.status === "done" ? outcome.result.text : "";
}

export async function langGraph(): Promise<number> {
  const human = langgraph.holdpoint();
  const config = { configurable: { thread_id: "1" } };
  const middleware = [human.middleware(["deploy"])];
  const agent = createAgent({ model: "model", tools: [langgraph.askHuman], middleware });
  const said = await human.invoke(agent, { messages: [{ role: "user", content: "Go" }] }, config);
  const graph = new StateGraph(Annotation.Root({ count: Annotation<number>() }))
    .addNode("step", () => ({ count: 1 }))
    .addEdge(START, "step")
    .compile({ checkpointer: new MemorySaver() });
  const counted = await human.invoke(graph, null, config);
  return said.status === "done" && counted.status === "done"
    ? said.result.messages.length + counted.result.count
    : 0;
}
