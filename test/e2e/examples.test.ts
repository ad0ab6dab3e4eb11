import { once } from "node:events";
import { createServer } from "node:net";
import { resolve } from "node:path";
import { expect, it } from "vitest";
import { clientFor, pendingAsks, reply } from "../support/people.ts";
import { startProcess, startServer } from "../support/server.ts";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

it("the webhook receiver claims a resume and starts the next run with the answer", async () => {
  const server = await startServer({ flags: ["--allow-private-webhooks"] });
  const agent = await server.addAgent();
  const ada = clientFor(server, server.token);
  const PORT = await freePort();
  const url = `http://127.0.0.1:${PORT}/`;
  const { secret } = await ada.request("POST", "/v1/webhooks", {
    body: { url, events: ["task.resume"], agentId: agent.id },
  });
  const env = { ...agent.env, WEBHOOK_SECRET: secret, PORT };
  const receiver = startProcess(
    process.execPath,
    [resolve("examples/webhook-receiver/receiver.mjs"), "cat"],
    { env },
  );
  await receiver.waitFor(/Listening/);
  expect((await fetch(url, { method: "POST", body: '{"type": "task.resume"}' })).status).toBe(401);

  const run = await clientFor(server, agent.key).sessions.start({ task: "PROJ-1" });
  const ask = await run.asks.create({ question: "Which region?" });
  await run.end("inconclusive");
  await reply(ada, ask, "Frankfurt");

  await receiver.waitFor(/Which region\?.*Frankfurt.*PROJ-1: completed/s);
  expect((await ada.asks.get(ask.id)).delivery).toBe("consumed");
});

it("the demo's agent reacts to each answer, and finishes its task", async () => {
  const demo = startProcess(process.execPath, [resolve("examples/demo/demo.mjs")]);
  const [, url, code] = await demo.waitFor(/(http:\/\/[^/]+)\/\S+\/(\S+)\n/);
  const { token } = await clientFor({ url }, "").request("POST", "/v1/sign-in", {
    body: { code, scope: "approve" },
  });
  const you = clientFor({ url }, token);
  const decide = async (kind, decision) =>
    you.asks.answer((await pendingAsks(you, { kind }))[0].id, decision);

  await decide("question", {
    action: "answer",
    answers: { storage: { selected: ["o1"] }, notify: { text: "Nobody" } },
  });
  await decide("approval", { action: "approve", arguments: { database: "staging", sql: "SELECT 1" } });
  await decide("assist", { action: "answer", text: "They are on now" });
  await decide("secret", { action: "provide", value: "made-up" });

  await demo.waitFor(
    /A refunds table.*Nobody.*Ran on staging.*They are on now.*7 characters.*That was the demo/s,
  );
  expect((await you.tasks.get("SHOP-142")).status).toBe("completed");
  demo.child.kill("SIGINT");
  expect((await demo.exited).code).toBe(0);
});
