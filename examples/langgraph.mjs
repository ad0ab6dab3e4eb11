// A LangChain agent that asks a question and needs an approval. Its model is scripted, so it runs offline.
//   HOLDPOINT_URL=… HOLDPOINT_KEY=… node examples/langgraph.mjs
import { MemorySaver } from "@langchain/langgraph";
import { askHuman, holdpoint } from "holdpoint/langgraph";
import { AIMessage, createAgent, fakeModel, tool } from "langchain";
import { z } from "zod";

const model = fakeModel()
  .respondWithTools([{ name: "ask_human", args: { question: "Which region?", options: ["EU", "US"] } }])
  .respondWithTools([{ name: "deploy", args: { env: "production" } }])
  .respond(new AIMessage("Finished."));

const deploy = tool(
  ({ env }) => {
    console.log(`Deployed to ${env}.`);
    return "Deployed.";
  },
  { name: "deploy", description: "Deploys the shop.", schema: z.object({ env: z.string() }) },
);

const thread = `release-${Date.now()}`;
const human = holdpoint({
  session: thread,
  context: "Release 4.2 of the shop.",
  onAsk: ({ url }) => console.error(`Waiting for a person: ${url}`),
});
const middleware = [human.middleware(["deploy"])];
const agent = createAgent({ model, tools: [deploy, askHuman], middleware, checkpointer: new MemorySaver() });

const input = { messages: [{ role: "user", content: "Release the shop." }] };
const { result } = await human.invoke(agent, input, { configurable: { thread_id: thread } });
console.log(result.messages.at(-1).content);
