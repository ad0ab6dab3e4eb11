// An AI SDK run that asks a question and needs an approval. Its model is scripted, so it runs offline.
//   HOLDPOINT_URL=… HOLDPOINT_KEY=… node examples/ai-sdk.mjs
import { generateText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { askHuman, holdpoint } from "holdpoint/ai-sdk";
import { z } from "zod";

const calls = (toolName, input) => ({
  type: "tool-call",
  toolCallId: toolName,
  toolName,
  input: JSON.stringify(input),
});
const script = [
  calls("ask_human", { question: "Which region?", options: ["EU", "US"] }),
  calls("deploy", { env: "production" }),
  { type: "text", text: "Finished." },
];
const model = new MockLanguageModelV4({
  doGenerate: script.map((part) => ({
    content: [part],
    finishReason: { unified: part.type === "text" ? "stop" : "tool-calls" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  })),
});

const deploy = tool({
  inputSchema: z.object({ env: z.string() }),
  execute({ env }) {
    console.log(`Deployed to ${env}.`);
    return "Deployed.";
  },
});

const settings = { model, tools: { deploy, ask_human: askHuman }, toolApproval: { deploy: "user-approval" } };
const human = holdpoint({
  session: `release-${Date.now()}`,
  context: "Release 4.2 of the shop.",
  onAsk: ({ url }) => console.error(`Waiting for a person: ${url}`),
});

const { result } = await human.run("Release the shop.", (step) => generateText({ ...settings, ...step }));
console.log(result.text);
