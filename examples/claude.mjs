// The Claude Agent SDK, with its questions and permission prompts sent to people.
//   HOLDPOINT_URL=… HOLDPOINT_KEY=… node examples/claude.mjs ["a prompt"]
// With a prompt it runs Claude. With none it makes the calls that the SDK would, so it runs offline.
import { holdpoint } from "holdpoint/claude";

const human = holdpoint({
  session: `release-${Date.now()}`,
  context: "Release 4.2 of the shop.",
  onAsk: ({ url }) => console.error(`Waiting for a person: ${url}`),
});

const [prompt] = process.argv.slice(2);
if (prompt) {
  const { query } = await import("@anthropic-ai/claude-agent-sdk");
  for await (const message of query({ prompt, options: { ...human } })) {
    if (message.type === "result") console.log(message.result);
  }
} else {
  const call = (name, input) =>
    human.canUseTool(name, input, { toolUseID: name, signal: new AbortController().signal });
  const options = ["EU", "US"].map((label) => ({ label, description: `Serve from the ${label}` }));
  await call("AskUserQuestion", {
    questions: [{ question: "Which region?", header: "Region", options, multiSelect: false }],
  });
  const { behavior, updatedInput } = await call("mcp__shop__deploy", { env: "production" });
  if (behavior === "allow") console.log(`Deployed to ${updatedInput.env}.`);
  console.log("Finished.");
}
