import { Response } from "miniflare";
import { describe, expect, it } from "vitest";
import { listen } from "../../support/listener.ts";
import { phoneOf } from "../../support/phone.ts";
import { startServer } from "../../support/server.ts";
import { startWorkflowWorker } from "../../support/workflows.ts";
import { refundStory } from "./refund.ts";

const server = await startServer({ flags: ["--allow-private-webhooks"] });
const shipIt = { ask: { question: "Ship it?", options: ["Yes", "No"] } };

/** By agent key. Every request of the Worker passes through its scene, which can watch it or lose its reply. */
const scenes = new Map();

async function outboundService(request) {
  const { url, method } = request;
  const body = method === "GET" ? undefined : await request.text();
  if (url.startsWith("https://payments.")) {
    const { scene, ...payment } = JSON.parse(body);
    const { paid, declines, paying } = scenes.get(scene);
    const status = paid.push(payment) > declines ? 200 : 402;
    await paying?.();
    return new Response(null, { status });
  }
  const headers = Object.fromEntries(
    ["authorization", "idempotency-key"].flatMap((name) =>
      request.headers.has(name) ? [[name, request.headers.get(name)]] : [],
    ),
  );
  const scene = scenes.get(headers.authorization.split(" ")[1]);
  const reply = await fetch(url, { method, headers, body });
  const text = await reply.text();
  const route = `${method} ${new URL(url).pathname.replace(/(ask|ses)_\w+/, "ID")}`;
  scene.requests.push(route);
  if ((await scene.beforeReply?.(route, JSON.parse(text))) === "lose")
    return new Response(null, { status: 502 });
  return new Response(text, {
    status: reply.status,
    headers: { "content-type": reply.headers.get("content-type") },
  });
}

const worker = await startWorkflowWorker(`${import.meta.dirname}/worker.mjs`, { outboundService });

/** An agent whose real webhooks are passed on to the Worker `copies` times each. */
async function setUp({ copies = 1, settings, ...more } = {}) {
  const agent = await server.addAgent("support", settings);
  const scene = { requests: [], paid: [], declines: 0, woken: [], ...more };
  scenes.set(agent.key, scene);
  const relay = await listen(async ({ headers }, body, response) => {
    const signed = Object.entries(headers).filter(([name]) => name.startsWith("webhook-"));
    scene.deliver = (key = secret) =>
      fetch(worker.url, { method: "POST", headers: [...signed, ["secret", key]], body });
    for (let copy = 0; copy < copies; copy++) scene.woken.push((await scene.deliver()).status);
    response.end();
  });
  const webhook = { url: relay.url, agentId: agent.id, events: ["ask.settled"] };
  const { secret } = (await server.request("POST", "/v1/webhooks", webhook)).body;
  return Object.assign(scene, {
    ada: phoneOf(server, agent),
    refund: (options) => ({ refund: { scene: agent.key, cents: 500 }, options }),
    count: (route) => scene.requests.filter((each) => each === route).length,
    async start(calls, connection, together) {
      scene.id = await worker.create({
        calls,
        together,
        connection: { url: server.url, key: agent.key, ...connection },
      });
    },
    async output() {
      await expect.poll(async () => (await worker.status(scene.id)).status).toMatch(/complete|errored/);
      const { output, error } = await worker.status(scene.id);
      expect(error).toBeFalsy();
      return output;
    },
  });
}

describe("a Cloudflare Workflow", () => {
  it("sleeps with no request until the webhook comes, even across its own restart, and goes on", async () => {
    const scene = await setUp();
    await scene.start([shipIt]);
    const card = await scene.ada.nextCard();
    expect(card.session.title).toBe(`refunds ${scene.id}`);
    await worker.restart();
    expect(scene.requests).toEqual(["POST /v1/asks"]);
    await scene.ada.answer(card, { selected: ["o1"] });
    expect(await scene.output()).toMatchObject([{ status: "answered", answer: "Yes", by: { name: "Ada" } }]);
    expect([scene.count("POST /v1/asks"), scene.count("GET /v1/asks/ID")]).toEqual([1, 2]);
    expect((await scene.ada.read(card)).delivery).toBe("consumed");
    expect((await server.request("GET", `/v1/sessions/${card.session.id}`)).body.endReason).toBe("completed");
    expect((await scene.deliver()).status).toBe(204);
    expect((await scene.deliver(`whsec_${btoa("another secret")}`)).status).toBe(401);
  });

  it("is woken by a webhook that came before it began to wait", async () => {
    const scene = await setUp();
    scene.beforeReply = async (route, ask) => {
      if (route !== "POST /v1/asks") return;
      await scene.ada.answer(ask, { selected: ["o2"] });
      await expect.poll(() => scene.woken).toEqual([204]);
    };
    await scene.start([shipIt]);
    expect(await scene.output()).toMatchObject([{ answer: "No" }]);
  });

  it("takes a webhook that comes twice for no later ask, even one of the same name", async () => {
    const scene = await setUp({ copies: 2 });
    await scene.start([shipIt, shipIt]);
    for (const id of ["o1", "o2"]) await scene.ada.answer(await scene.ada.nextCard(), { selected: [id] });
    expect(await scene.output()).toMatchObject([{ answer: "Yes" }, { answer: "No" }]);
    expect(scene.count("GET /v1/asks/ID")).toBe(4);
  });

  it("finds its outcome though the webhook never comes", async () => {
    const scene = await setUp({ copies: 0 });
    await scene.start([shipIt], { recheckSeconds: 1 });
    const card = await scene.ada.nextCard();
    await expect.poll(() => scene.count("GET /v1/asks/ID")).toBeGreaterThan(0);
    await scene.ada.answer(card, { selected: ["o1"] });
    expect(await scene.output()).toMatchObject([{ answer: "Yes" }]);
  });

  it("asks once and runs the approved call once, though its steps are retried after they asked and claimed", async () => {
    const scene = await setUp();
    scene.beforeReply = (route) =>
      /asks$|consumed$|result$/.test(route) && scene.count(route) === 1 && "lose";
    await scene.start([scene.refund({ allowEdit: true })]);
    const card = await scene.ada.nextCard();
    await scene.ada.approve(card, { arguments: { ...card.tool.arguments, cents: 300 } });
    expect(await scene.output()).toMatchObject([{ ran: true, output: "re_1", askId: card.id }]);
    expect(scene.count("POST /v1/asks/ID/consumed")).toBe(2);
    expect(scene.paid).toMatchObject([{ cents: 300 }]);
    expect(await scene.ada.list()).toHaveLength(1);
    expect((await scene.ada.read(card)).result).toMatchObject({ ok: true, summary: "Made re_1" });
  });

  it("retries a call that throws only if told to, under one idempotency key", async () => {
    const scene = await setUp({ declines: 2 });
    await scene.start([scene.refund(), scene.refund({ step: { retries: { limit: 1, delay: 10 } } })]);
    const cards = [
      await scene.ada.approve(await scene.ada.nextCard()),
      await scene.ada.approve(await scene.ada.nextCard()),
    ];
    expect(await scene.output()).toMatchObject([
      { thrown: expect.stringContaining("Card declined") },
      { ran: true },
    ]);
    const keys = scene.paid.map(({ idempotencyKey }) => idempotencyKey);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 1, 1]);
    expect(await Promise.all(cards.map(scene.ada.read))).toMatchObject([
      { result: { ok: false, summary: expect.stringContaining("Card declined") } },
      { result: { ok: true } },
    ]);
  });

  it("does not run a call again after dying in the middle of it, or say that it failed", async () => {
    const payment = Promise.withResolvers();
    const scene = await setUp({ paying: () => scene.paid.length === 1 && payment.promise });
    await scene.start([scene.refund()]);
    const card = await scene.ada.approve(await scene.ada.nextCard());
    await expect.poll(() => scene.paid).toHaveLength(1);
    await worker.restart();
    payment.resolve();
    // The local engine takes an instance up again only when something is sent to it.
    await scene.deliver();
    expect(await scene.output()).toMatchObject([{ thrown: expect.stringContaining("may have run") }]);
    expect(scene.paid).toHaveLength(1);
    expect((await scene.ada.read(card)).result).toBeUndefined();
  });

  it("reports no failure of a call that outlasts its step", async () => {
    const payment = Promise.withResolvers();
    const scene = await setUp({ paying: () => payment.promise });
    await scene.start([scene.refund({ step: { timeout: 1000 } })]);
    const card = await scene.ada.approve(await scene.ada.nextCard());
    expect(await scene.output()).toMatchObject([{ thrown: expect.stringContaining("timed out") }]);
    payment.resolve();
    expect((await scene.ada.read(card)).result).toBeUndefined();
  });

  it("gives a call that the policy allows the same idempotency key after a restart from the beginning", async () => {
    const scene = await setUp({ settings: { toolPolicy: [{ tool: "refund", verdict: "allow" }] } });
    await scene.start([scene.refund(), scene.refund()]);
    await scene.output();
    await (await worker.instance(scene.id)).restart();
    await expect.poll(() => scene.paid).toHaveLength(4);
    const keys = scene.paid.map(({ idempotencyKey }) => idempotencyKey);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 1, 0, 1]);
  });

  it("tells calls apart by their names, in whichever order a replay makes them", async () => {
    const scene = await setUp();
    const calls = [100, 200].map((cents) => ({
      refund: { ...scene.refund().refund, cents },
      options: { name: `refund of ${cents}` },
    }));
    await scene.start(calls, {}, true);
    const cards = [await scene.ada.nextCard(), await scene.ada.nextCard()];
    await worker.restart({ REVERSED: true });
    for (const card of cards) await scene.ada.approve(card);
    const centsOf = ({ askId }) => cards.find(({ id }) => id === askId).tool.arguments.cents;
    expect((await scene.output()).map(centsOf)).toEqual([100, 200]);
  });

  it("does not run a call again when its instance is restarted from the beginning", async () => {
    const scene = await setUp();
    await scene.start([scene.refund()]);
    await scene.ada.approve(await scene.ada.nextCard());
    await scene.output();
    await (await worker.instance(scene.id)).restart();
    await expect.poll(scene.output).toMatchObject([{ ran: false, reason: "claimed" }]);
    expect(scene.paid).toHaveLength(1);
  });

  it("runs nothing that was rejected or redacted, and throws a refusal without retrying it", async () => {
    const scene = await setUp();
    await scene.start([scene.refund(), scene.refund(), { ask: { question: "" } }]);
    const rejected = await scene.ada.reject(await scene.ada.nextCard(), "Too late");
    await server.request("POST", `/v1/asks/${(await scene.ada.nextCard()).id}/redact`);
    expect(await scene.output()).toMatchObject([
      { ran: false, reason: "rejected", message: expect.stringContaining("Too late") },
      { ran: false, reason: "undecided" },
      { code: "invalid" },
    ]);
    expect([scene.paid, scene.count("POST /v1/asks")]).toEqual([[], 3]);
    expect((await scene.ada.read(rejected)).delivery).toBe("consumed");
  });

  it.each([
    ["allow", { ran: true, askId: null }, 1],
    ["deny", { ran: false, reason: "denied" }, 0],
  ])("asks nobody under a rule that says %s", async (verdict, result, runs) => {
    const scene = await setUp({ settings: { toolPolicy: [{ tool: "refund", verdict }] } });
    await scene.start([scene.refund()]);
    expect(await scene.output()).toMatchObject([result]);
    expect([scene.paid.length, scene.count("POST /v1/asks")]).toEqual([runs, 0]);
    expect(scene.count("POST /v1/sessions/ID/end")).toBe(1);
  });
});

refundStory(server);
