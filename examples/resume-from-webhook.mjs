// A run that exits when it needs a person, and goes on in another process when `ask.settled` arrives.
//   node examples/resume-from-webhook.mjs start                       stops at the approval, and exits
//   WEBHOOK_SECRET=whsec_… node examples/resume-from-webhook.mjs 9000   listens on that port, and resumes
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Agent, RunState, setTracingDisabled, tool } from "@openai/agents-core";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents-core/testing";
import { verifyWebhook } from "holdpoint";
import { holdpoint } from "holdpoint/openai-agents";
import { z } from "zod";

setTracingDisabled(true);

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

/** The model is scripted, so that this runs offline. */
const agentThatSays = (item) =>
  new Agent({ name: "Releaser", model: new ScriptedModel([[item]]), tools: [deploy] });
const fileOf = (session) => `${encodeURIComponent(session)}.state.json`;

async function advance(session, agent, input) {
  const outcome = await holdpoint({ session, wait: false }).run(agent, input);
  if (outcome.status === "waiting") {
    writeFileSync(fileOf(session), outcome.state.toString());
    console.error(`Waiting for a person: ${outcome.asks[0].url}`);
  } else if (outcome.status === "done") {
    rmSync(fileOf(session), { force: true });
    console.log(outcome.result.finalOutput);
  }
}

async function receive(request) {
  const { headers } = request;
  const event = await verifyWebhook({
    body: await text(request),
    headers,
    secret: process.env.WEBHOOK_SECRET,
  });
  if (event.type !== "ask.settled") return;
  const session = event.data.session.name;
  if (!existsSync(fileOf(session))) return;
  const agent = agentThatSays(assistantMessage("Finished."));
  await advance(session, agent, await RunState.fromString(agent, readFileSync(fileOf(session), "utf8")));
}

const [mode = "start"] = process.argv.slice(2);
if (mode === "start") {
  const agent = agentThatSays(functionCall("deploy", { env: "production" }, { callId: "call_1" }));
  await advance(`release-${Date.now()}`, agent, "Release the shop.");
} else {
  const server = createServer((request, response) =>
    receive(request).then(
      () => response.writeHead(204).end(),
      // Anything but a 2xx has the delivery tried again.
      (error) => response.writeHead(500).end(error.message),
    ),
  );
  server.listen(Number(mode), "127.0.0.1", () => console.error(`Listening on ${server.address().port}`));
}
