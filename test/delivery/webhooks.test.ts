import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { Webhook } from "standardwebhooks";
import { describe, expect, it } from "vitest";
import { courierObject, handOver, settle } from "../support/couriers.ts";
import { failCalls, failD1 } from "../support/faults.ts";
import { advanceClock, drain, everythingStored, sessionObject, taskObject } from "../support/objects.ts";
import { receiver } from "../support/receiver.ts";
import {
  deployCall,
  madeUpToken,
  ok,
  shipIt,
  stuck,
  taskPath,
  unique,
  workspace,
} from "../support/workspace.ts";

const HOUR = 3_600_000;

async function hooked({ reply, events, agentSettings } = {}) {
  const { ada, agent } = await workspace(agentSettings);
  return { ada, agent, ...(await addHook(ada, agent, { reply, events })) };
}

async function addHook(member, agent, { reply, events } = {}) {
  const hook = receiver(reply);
  const { webhook, secret } = ok(
    await member.post("/v1/webhooks", { url: hook.url, agentId: agent.id, events }),
  );
  const path = `/v1/webhooks/${webhook.id}`;
  const attempts = async () => ok(await member.get(`${path}/attempts?limit=200`)).items;
  return { hook, webhook, secret, path, attempts, courier: courierObject(webhook.id) };
}

const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);
const idsOf = (hook) => hook.requests.map(({ headers }) => headers["webhook-id"]);
const rowsOf = (courier) =>
  runInDurableObject(courier, ({ store }, { storage }) =>
    store.exists ? storage.sql.exec("select * from parcels").toArray() : [],
  );

describe("a webhook", () => {
  it("gets an ask's life in order, signed", async () => {
    const { ada, agent, hook, secret } = await hooked();
    const ask = await agent.ask(shipIt);
    await agent.consume(ok(await ada.answer(ask, "Yes")));
    await expect.poll(hook.types).toEqual(["ask.created", "ask.settled", "ask.consumed"]);
    const [created, settled] = hook.requests.map((request) => verify(secret, request));
    expect(created).toEqual({ type: "ask.created", timestamp: ask.createdAt, data: ask });
    expect(settled.data.outcome.answers.q1.labels).toEqual(["Yes"]);
    expect(new Set(idsOf(hook)).size).toBe(3);
  });

  it("gets a task's life, with the brief in its resume", async () => {
    const { ada, agent, hook } = await hooked();
    const task = unique();
    const ask = await agent.ask({ ...stuck, task });
    await ada.answer(ask, "Use the migrator role.");
    await ada.put(taskPath(task), { status: "completed" });
    await expect
      .poll(() => hook.types().filter((type) => type.startsWith("task.")))
      .toEqual(["task.blocked", "task.unblocked", "task.resume", "task.completed"]);
    expect(hook.events("task.resume")[0].data).toMatchObject({
      task,
      asks: [ask.id],
      brief: expect.stringContaining("Use the migrator role."),
    });
    await expect
      .poll(() => hook.events("session.ended"))
      .toMatchObject([{ data: { endReason: "inconclusive" } }]);
  });

  it("gets only its own events, of its own agent", async () => {
    const { ada, agent, hook, courier } = await hooked({ events: ["ask.settled"] });
    const other = await ada.addAgent();
    for (const asker of [other, agent]) {
      const ask = await asker.ask(shipIt);
      await ada.answer(ask, "No");
      await handOver(ask, courier);
    }
    expect(hook.events()).toMatchObject([{ type: "ask.settled", data: { agent: { id: agent.id } } }]);
  });

  it("hears of a held question only when it is passed, and never of a held answer", async () => {
    const { ada, agent, hook, courier, attempts } = await hooked({ agentSettings: { review: "both" } });
    const refused = await agent.ask({ question: "Unreviewed words?" });
    const passed = await agent.ask({ question: "Which port?" });
    await handOver(passed, courier);
    expect(hook.requests).toEqual([]);
    ok(await ada.post(`/v1/asks/${refused.id}/review`, { action: "refuse" }));
    await handOver(refused, courier);
    ok(await ada.post(`/v1/asks/${passed.id}/review`, { action: "pass" }));
    expect((await ada.answer(passed, "Unreviewed answer")).status).toBe(202);
    await handOver(passed, courier);
    expect(hook.events()).toMatchObject([
      { type: "ask.settled", data: { id: refused.id, outcome: { reason: "review_refused" } } },
      { type: "ask.created", data: { id: passed.id, questions: [{ question: "Which port?" }] } },
    ]);
    expect(JSON.stringify(hook.events())).not.toContain("Unreviewed");
    expect((await attempts())[0].type).toBe("ask.created");
  });

  it("signs with both secrets during a rotation, and stores neither in the clear", async () => {
    const { ada, hook, secret, path } = await hooked();
    const rotated = ok(await ada.post(`${path}/rotate`));
    await ada.post(`${path}/test`);
    for (const each of [secret, rotated.secret])
      expect(verify(each, hook.requests[0]).type).toBe("webhook.test");
    advanceClock(25 * HOUR);
    await ada.post(`${path}/test`);
    expect(verify(rotated.secret, hook.requests[1]).type).toBe("webhook.test");
    expect(() => verify(secret, hook.requests[1])).toThrow("No matching signature");
    const stored = JSON.stringify([
      await env.DB.prepare("select * from destinations").all(),
      await ada.get(path),
    ]);
    for (const each of [secret, rotated.secret]) expect(stored).not.toContain(each.slice(6));
  });
});

describe("a failing receiver", () => {
  it("is tried again within ten seconds and for three days, under one id", async () => {
    const { agent, hook, courier, attempts } = await hooked({ reply: () => 500, events: ["ask.created"] });
    advanceClock(HOUR);
    await handOver(await agent.ask(shipIt), courier);
    await evictDurableObject(courier);
    for (let [last] = await attempts(); last.retryAt; [last] = await attempts()) {
      advanceClock(Date.parse(last.retryAt) - Date.now());
      await settle(courier);
    }
    const times = (await attempts()).map(({ at }) => Date.parse(at)).reverse();
    expect(times[1] - times[0]).toBeLessThan(10_000);
    expect(times.at(-1) - times[0]).toBe(72 * HOUR);
    expect(times.length).toBeLessThan(30);
    expect(new Set(idsOf(hook)).size).toBe(1);
    expect(new Set(hook.requests.map(({ body }) => body)).size).toBe(1);
  });

  it("gets later events while it refuses one, whose Retry-After is honoured", async () => {
    const { agent, hook, courier, attempts } = await hooked({ events: ["ask.created"] });
    hook.reply = ({ body }) =>
      body.includes("Poison") ? new Response(null, { status: 503, headers: { "Retry-After": "300" } }) : 200;
    await handOver(await agent.ask({ question: "Poison?" }), courier);
    await handOver(await agent.ask(shipIt), courier);
    const [later, poison] = await attempts();
    expect([later.ok, poison.ok, poison.status]).toEqual([true, false, 503]);
    expect(Date.parse(poison.retryAt) - Date.parse(poison.at)).toBeGreaterThanOrEqual(300_000);
  });

  it("shows to admins until it recovers, and then gets its backlog without waiting hours", async () => {
    const { ada, agent, hook, courier, path, webhook } = await hooked({
      reply: () => 502,
      events: ["ask.created"],
    });
    const lags = async () => JSON.stringify(ok(await ada.get("/v1/lags")));
    await handOver(await agent.ask(shipIt), courier);
    advanceClock(10 * HOUR);
    await settle(courier);
    expect(ok(await ada.get(path))).toMatchObject({ enabled: true, lastError: "The receiver answered 502." });
    expect(await lags()).toContain(webhook.id);
    hook.reply = () => 200;
    advanceClock(HOUR);
    ok(await ada.post(`${path}/test`));
    await settle(courier);
    expect(hook.types().slice(-2)).toEqual(["webhook.test", "ask.created"]);
    expect(ok(await ada.get(path))).toMatchObject({ failingSince: null, lastError: null });
    expect(await lags()).not.toContain(webhook.id);
  });

  it("is not followed to where it redirects", async () => {
    const moved = () =>
      new Response(null, { status: 302, headers: { Location: "https://example.com/else" } });
    const { ada, hook, path } = await hooked({ reply: moved });
    expect(ok(await ada.post(`${path}/test`))).toMatchObject({ ok: false, status: 302, retryAt: null });
    expect(hook.requests).toMatchObject([{ redirect: "manual" }]);
  });

  it("is disabled by a 410, and can be enabled and sent the event again", async () => {
    const { ada, agent, hook, courier, path, attempts } = await hooked({
      reply: () => 410,
      events: ["ask.created"],
    });
    await handOver(await agent.ask(shipIt), courier);
    await handOver(await agent.ask(shipIt), courier);
    expect(ok(await ada.get(path))).toMatchObject({
      enabled: false,
      lastError: expect.stringContaining("410"),
    });
    const [{ eventId }] = await attempts();
    expect((await ada.post(`${path}/events/${eventId}/redeliver`)).status).toBe(422);
    hook.reply = () => 200;
    ok(await ada.patch(path, { enabled: true }));
    expect(ok(await ada.post(`${path}/events/${eventId}/redeliver`))).toMatchObject({ ok: true, eventId });
    expect(idsOf(hook)).toEqual([eventId, eventId]);
  });
});

describe("a courier", () => {
  it("sends a notice once, however often it is handed over", async () => {
    const { agent, hook, courier, webhook } = await hooked({ events: ["ask.created"] });
    await handOver(await agent.ask(shipIt), courier);
    const [{ mail }] = await rowsOf(courier);
    await courier.enqueue(webhook.id, [JSON.parse(mail), JSON.parse(mail)]);
    await settle(courier);
    expect(hook.requests).toHaveLength(1);
  });

  it.each(
    Object.entries({
      "the webhook is deleted": ({ ada, path }) => ada.delete(path),
      "the webhook is disabled": ({ ada, path }) => ada.patch(path, { enabled: false }),
      "its member is removed": ({ ada, ben }) => ada.delete(`/v1/members/${ben.id}`),
      "its member is no longer entitled": ({ ada, ben }) =>
        ada.patch(`/v1/members/${ben.id}`, { role: "member" }),
    }),
  )("sends nothing more once %s", async (_name, change) => {
    const { ada, agent } = await workspace();
    const ben = await ada.addMember("Ben", { role: "admin" });
    const { hook, courier, path } = await addHook(ben, agent, { reply: () => 500, events: ["ask.created"] });
    advanceClock(HOUR);
    await handOver(await agent.ask(shipIt), courier);
    ok(await change({ ada, ben, path }));
    advanceClock(HOUR);
    await settle(courier);
    expect(hook.requests).toHaveLength(1);
  });

  it("drops its copies of a redacted ask, whether sent, waiting or disabled", async () => {
    const { ada, agent, courier: sent } = await hooked();
    const waiting = await addHook(ada, agent, { reply: () => 500 });
    const disabled = await addHook(ada, agent);
    const ask = await agent.ask({ ...stuck, task: unique() });
    await ada.answer(ask, "Confidential words");
    const couriers = [sent, waiting.courier, disabled.courier];
    const holding = async () =>
      (await Promise.all(couriers.map(rowsOf))).map((rows) =>
        /Confidential|permission denied/.test(JSON.stringify(rows)),
      );
    for (const courier of couriers)
      await expect.poll(async () => JSON.stringify(await rowsOf(courier))).toContain("task.resume");
    expect(await holding()).toEqual([true, true, true]);
    ok(await ada.patch(disabled.path, { enabled: false }));
    ok(await ada.post(`/v1/asks/${ask.id}/redact`));
    await expect.poll(holding).toEqual([false, false, false]);
    waiting.hook.requests.length = 0;
    advanceClock(HOUR);
    await settle(waiting.courier);
    expect(waiting.hook.types()).toContain("task.resume");
  });

  it.for([
    ["an answer", stuck, { action: "answer", text: "Confidential words" }],
    [
      "a tool's name",
      { ...deployCall, tool: { name: "Confidential" }, blocksTask: true },
      { action: "approve" },
    ],
  ])(
    "drops a brief with %s that its task wrote before it learned of the redaction",
    async ([, body, decision]) => {
      const { ada, agent, courier } = await hooked();
      const ask = await agent.ask({ ...body, task: unique(), session: "run" });
      await agent.end(ask.session, "inconclusive");
      const [session, task] = [sessionObject(ask.session.id), taskObject(ask.task)];
      const held = async () => JSON.stringify(await rowsOf(courier));
      const taskBehind = failD1(/insert into "tasks"/);
      ok(await ada.decide(ask, decision));
      const lag = failCalls(ask.task, "report");
      ok(await ada.post(`/v1/asks/${ask.id}/redact`));
      await runInDurableObject(session, ({ outbox }) => outbox.flushBriefly([{ to: "records" }]));
      await runInDurableObject(session, ({ outbox }) => outbox.flushBriefly([{ to: "courier" }]));
      taskBehind.mend();
      await drain(task);
      expect(await held()).toContain("Confidential");
      lag.mend();
      await drain(session);
      await drain(task);
      expect(await held()).not.toContain("Confidential");
    },
  );

  it("keeps nothing of what was asked back on a redacted ask, though a later ask follows it", async () => {
    const { ada, agent, courier } = await hooked();
    const first = await agent.ask({ ...shipIt, session: "run" });
    ok(await ada.post(`/v1/asks/${first.id}/ask-back`, { text: "Confidential words" }));
    const second = await agent.ask({ ...shipIt, session: "run" });
    const held = async () => JSON.stringify(await rowsOf(courier));
    await expect.poll(held).toContain(second.id);
    expect([second.askedBack.text, await held()]).toEqual([
      "Confidential words",
      expect.stringContaining("Confidential"),
    ]);
    ok(await ada.post(`/v1/asks/${first.id}/redact`));
    await expect.poll(held).not.toContain("Confidential");
  });

  it("keeps nothing a week after its last delivery", async () => {
    const { ada, courier, path, attempts } = await hooked();
    await ada.post(`${path}/test`);
    advanceClock(8 * 24 * HOUR);
    await settle(courier);
    expect([await rowsOf(courier), await attempts()]).toEqual([[], []]);
  });
});

describe("registering a webhook", () => {
  it("is for the agent's operator or an admin, and never for an agent", async () => {
    const { ada, agent, path } = await hooked();
    const ben = await ada.addMember("Ben");
    const { url } = receiver();
    const own = await ben.addAgent();
    expect((await agent.post("/v1/webhooks", { url, agentId: agent.id })).status).toBe(403);
    expect((await ben.post("/v1/webhooks", { url })).status).toBe(403);
    expect((await ben.post("/v1/webhooks", { url, agentId: agent.id })).status).toBe(403);
    const { webhook } = ok(await ben.post("/v1/webhooks", { url, agentId: own.id }));
    expect(ok(await ben.get("/v1/webhooks")).items).toEqual([webhook]);
    expect((await ben.get(path)).status).toBe(404);
    expect(ok(await ada.get("/v1/webhooks")).items).toContainEqual(webhook);
  });

  it("refuses a URL that is not public HTTPS, then and when sending", async () => {
    const { ada, hook, path, webhook } = await hooked();
    const url = hook.url.replace("https:", "http:");
    for (const reply of [await ada.post("/v1/webhooks", { url }), await ada.patch(path, { url })])
      expect(reply).toMatchObject({ status: 422, body: { errors: [{ path: "url" }] } });
    await env.DB.prepare("update destinations set address = ? where id = ?").bind(url, webhook.id).run();
    expect(ok(await ada.post(`${path}/test`)).error).toContain("--allow-private-webhooks");
    expect(fetch).not.toHaveBeenCalledWith(url, expect.anything());
  });
});

describe("a webhook's own headers", () => {
  it("are sent, outlast a rotation, and are never shown, stored in the clear or redirected", async () => {
    const { ada, agent } = await workspace();
    const token = madeUpToken();
    const elsewhere = receiver();
    const hook = receiver(() => Response.redirect(elsewhere.url, 307));
    const headers = { Authorization: ` Bearer ${token}\n`, "User-Agent": "Ours" };
    const made = await ada.post("/v1/webhooks", { url: hook.url, agentId: agent.id, headers });
    const { id, headerNames } = ok(made).webhook;
    expect(headerNames).toEqual(["authorization", "user-agent"]);
    const path = `/v1/webhooks/${id}`;
    const rotated = await ada.post(`${path}/rotate`, { overlapSeconds: 0 });
    const tested = await ada.post(`${path}/test`);
    const [request] = hook.requests;
    expect(request).toMatchObject({
      redirect: "manual",
      headers: { authorization: `Bearer ${token}`, "user-agent": "Ours" },
    });
    expect(verify(rotated.body.secret, request).type).toBe("webhook.test");
    expect([tested.body.status, elsewhere.requests]).toEqual([307, []]);
    const read = await Promise.all(
      [path, `${path}/attempts`, "/v1/webhooks", "/v1/audit", "/v1/export"].map(ada.get),
    );
    for (const reply of [made, rotated, tested, ...read])
      expect(ok(reply) && reply.text).not.toContain(token);
    expect(await everythingStored()).not.toContain(token);
  });

  it("do not follow it to another URL unless they are given again", async () => {
    const { ada, hook, path } = await hooked();
    const other = receiver();
    ok(await ada.patch(path, { headers: { "X-Key": "first" } }));
    expect(ok(await ada.patch(path, { url: hook.url, format: "github" })).headerNames).toEqual(["x-key"]);
    expect((await ada.patch(path, { url: other.url })).body.detail).toContain("Give them again");
    expect(ok(await ada.patch(path, { url: other.url, headers: {} }))).toMatchObject({
      headerNames: [],
      format: "github",
    });
    ok(await ada.post(`${path}/test`));
    expect(other.requests[0].headers).not.toHaveProperty("x-key");
  });

  it.for([
    ["a rotation", (ada, path) => ada.post(`${path}/rotate`, {})],
    ["a change of format", (ada, path) => ada.patch(path, { format: "github" })],
    ["new headers", (ada, path) => ada.patch(path, { headers: { "X-Key": "second" } })],
  ])("do not reach another URL through %s that is saved at the same moment", async ([, change]) => {
    const { ada, path } = await hooked();
    const other = receiver();
    ok(await ada.patch(path, { headers: { "X-Key": "first" } }));
    const replies = await Promise.all([ada.patch(path, { url: other.url, headers: {} }), change(ada, path)]);
    for (const reply of replies) ok(reply);
    const { url, headerNames } = ok(await ada.get(path));
    expect(url === other.url ? headerNames : []).toEqual([]);
  });

  it("are refused if they would change the request itself, in words that quote no value", async () => {
    const { ada, path } = await hooked();
    const reserved = [
      "Webhook-Signature",
      "Content-Length",
      "content-type",
      "Host",
      "Connection",
      "Transfer-Encoding",
      "Upgrade",
      "Proxy-Authorization",
      "CF-Connecting-IP",
    ];
    for (const [headers, why] of [
      ...reserved.map((name) => [{ [name]: "hunter2" }, `sets ${name.toLowerCase()}`]),
      [{ "X-Key": "hunter2\r\nHost: elsewhere" }, "on one line"],
      [{ "X-Key": "hunter2…" }, "ASCII"],
      [{ "X-Key": "hunter2".repeat(600) }, "1 to 4096"],
      [{ "Bearer hunter2": "x" }, "needs a name"],
      [{ "X-Key": "hunter2", "x-key": "other" }, "twice"],
      [Object.fromEntries(Array.from({ length: 21 }, (_, at) => [`x-${at}`, "hunter2"])), "at most 20"],
    ]) {
      const { status, text } = await ada.patch(path, { headers });
      expect([status, text.includes(why), text.includes("hunter2")], text).toEqual([422, true, false]);
    }
    ok(await ada.patch(path, { headers: { "CF-Access-Client-Secret": "for Cloudflare Access" } }));
  });
});

it("the github format keeps every event within repository_dispatch's limits, with none of its content", async () => {
  const { ada, agent, hook, path } = await hooked();
  ok(await ada.patch(path, { format: "github" }));
  const task = unique();
  const ask = await agent.ask({
    ...deployCall,
    task,
    session: "run",
    blocksTask: true,
    context: "private ".repeat(8000),
  });
  ok(await agent.end(ask.session));
  ok(await agent.consume(ok(await ada.decide(ask, { action: "approve", comment: "private" })), "run"));
  ok(await agent.post(`/v1/asks/${ask.id}/result`, { claim: "run", ok: false, summary: "private" }));
  for (const status of ["completed", "open", "cancelled"]) ok(await ada.put(taskPath(task), { status }));
  const sent = () =>
    Object.fromEntries(hook.events().map((event) => [event.event_type, event.client_payload]));
  await expect.poll(() => Object.keys(sent()).sort()).toEqual(ok(await ada.get(path)).events.sort());
  for (const { body, event } of hook.requests) {
    expect(Object.keys(event)).toEqual(["event_type", "client_payload"]);
    expect(Object.keys(event.client_payload).length).toBeLessThanOrEqual(10);
    expect(event.client_payload.task).toBe(task);
    expect(body).not.toMatch(/private|production/);
  }
  expect(sent()["ask.executed"]).toMatchObject({
    id: ask.id,
    status: "approved",
    ok: false,
    agentId: agent.id,
  });
});
