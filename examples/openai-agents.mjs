// An OpenAI Agents run that asks a question and needs an approval. Its model is scripted, so it runs offline.
//   HOLDPOINT_URL=… HOLDPOINT_KEY=… node examples/openai-agents.mjs
import { Agent, setTracingDisabled, tool } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import { askHuman, holdpoint } from "holdpoint/openai-agents";
import { z } from "zod";

setTracingDisabled(true);

const model = new ScriptedModel([
  [functionCall("ask_human", { question: "Which region?", options: ["EU", "US"] }, { callId: "call_1" })],
  [functionCall("deploy", { env: "production" }, { callId: "call_2" })],
  [assistantMessage("Finished.")],
]);

const deploy = tool({
  name: "deploy",
  description: "Deploys the shop.",
  parameters: z.object({ env: z.string() }),
  needsApproval: true,
  execute({ env }) {
    console.log(`Deployed to ${env}.`);
    return "Deployed.";
  },
});

const agent = new Agent({ name: "Releaser", model, tools: [deploy, askHuman] });
const human = holdpoint({
  session: `release-${Date.now()}`,
  context: "Release 4.2 of the shop.",
  onAsk: ({ url }) => console.error(`Waiting for a person: ${url}`),
});

const { result } = await human.run(agent, "Release the shop.");
console.log(result.finalOutput);
