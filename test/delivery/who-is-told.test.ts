import { runInDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { courierObject, settle } from "../support/couriers.ts";
import { guestOf } from "../support/guests.ts";
import { advanceClock, drain, ring, sessionObject, silence } from "../support/objects.ts";
import { pushBrowser } from "../support/push-browser.ts";
import { receiver } from "../support/receiver.ts";
import { deployCall, ok, shipIt, unique, workspace } from "../support/workspace.ts";

const HOUR = 3_600_000;

/** A new member with a phone. `told(...asks)` delivers what is due, and gives the URLs that it has been sent. */
async function person(ada, options) {
  const member = await ada.addMember(unique("Member"), options);
  const service = receiver(() => 201);
  const browser = await pushBrowser(service.url);
  const courier = courierObject(ok(await member.post("/v1/push/subscriptions", browser.subscription)).id);
  return Object.assign(member, {
    service,
    prefer: async (change) => ok(await member.patch("/v1/me/notifications", change)),
    async told(...asks) {
      for (const { session } of asks) await drain(sessionObject(session.id));
      await settle(courier);
      return Promise.all(service.requests.map(async ({ body }) => (await browser.decrypt(body)).url));
    },
  });
}

const people = (ada, count) => Promise.all(Array.from({ length: count }, () => person(ada)));
const routedBy = (ada, route, more) =>
  ada.addAgent({ toolPolicy: [{ tool: "deploy", verdict: "ask", route }], ...more });

/** Quiet hours that began an hour ago, and end in two. */
function quietNow(more) {
  const clock = (hours) => new Date(Date.now() + hours * HOUR).toISOString().slice(11, 16);
  return { quietHours: { from: clock(-1), to: clock(2), timeZone: "UTC", ...more } };
}

describe("a routed ask", () => {
  it("is told to its people alone, and an escalation only to those whom it adds", async () => {
    const { ada } = await workspace();
    const [fay, requester, lee, responder] = await people(ada, 4);
    const admin = await person(ada, { role: "admin" });
    const escalate = [{ after: 60, to: [lee.id, requester.id] }];
    const route = { to: [fay.id, requester.id], except: [requester.id], escalate };
    const ask = await (await routedBy(ada, route, { responders: [responder.id] })).ask(deployCall);
    const told = () => Promise.all([fay, lee, requester, responder, admin].map((who) => who.told(ask)));
    expect(await told()).toEqual([[ask.url], [], [], [], []]);
    await silence(ask.session, 61_000);
    expect(await told()).toEqual([[ask.url], [ask.url], [], [], []]);
  });

  it("is told to admins if its quorum cannot be reached", async () => {
    const { ada } = await workspace();
    const [fay, responder] = await people(ada, 2);
    const admin = await person(ada, { role: "admin" });
    const agent = await routedBy(ada, { to: [fay.id], quorum: 2 }, { responders: [responder.id] });
    const ask = await agent.ask(deployCall);
    expect(await Promise.all([fay, admin, responder].map((who) => who.told(ask)))).toEqual([
      [ask.url],
      [ask.url],
      [],
    ]);
  });
});

it("a guest's asks are told to webhooks, and to no member unless review or a route needs them", async () => {
  const { ada } = await workspace();
  const admin = await person(ada, { role: "admin" });
  const agent = await routedBy(ada, { to: ["guest"] }, { review: "answers" });
  const hook = receiver();
  ok(await ada.post("/v1/webhooks", { url: hook.url, agentId: agent.id, events: ["ask.created"] }));
  const refund = { kind: "approval", tool: { name: "refund", arguments: {} } };
  const asks = await Promise.all(
    [shipIt, deployCall, refund].map((body) => agent.ask({ ...body, guest: "cust_1" })),
  );
  expect(await admin.told(...asks)).toEqual([asks[2].url]);
  await expect.poll(() => hook.types()).toHaveLength(3);
  ok(await (await guestOf(ada, agent, "cust_1")).answer(asks[0], "Yes"));
  expect(await admin.told(...asks)).toEqual([asks[2].url, asks[0].url]);
});

describe("a person's preferences", () => {
  it("hold a push through quiet hours, and then send only what is still theirs to decide", async () => {
    const { ada } = await workspace();
    const [fay, finn] = await people(ada, 2);
    await fay.prefer(quietNow());
    const agent = await routedBy(ada, { to: [fay.id, finn.id], quorum: 2 }, { responders: [fay.id] });
    const asks = await Promise.all([1, 2, 3, 4].map(() => agent.ask(deployCall)));
    const [open, rejected, voted, moved] = asks;
    expect(await fay.told(...asks)).toEqual([]);
    ok(await finn.decide(rejected, { action: "reject" }));
    ok(await fay.decide(voted, { action: "approve" }));
    ok(await ada.post(`/v1/asks/${moved.id}/reassign`, { to: [finn.id, ada.id] }));
    advanceClock(HOUR);
    expect(await fay.told(...asks)).toEqual([]);
    advanceClock(HOUR);
    expect(await fay.told()).toEqual([open.url]);
  });

  it("let an escalation through quiet hours only for those who allow it", async () => {
    const { ada } = await workspace();
    const [onCall, asleep] = await people(ada, 2);
    await onCall.prefer(quietNow({ allowEscalations: true }));
    await asleep.prefer(quietNow());
    const route = { to: [ada.id], escalate: [{ after: 60, to: [onCall.id, asleep.id] }] };
    const ask = await (await routedBy(ada, route)).ask(deployCall);
    expect(await onCall.told(ask)).toEqual([]);
    await silence(ask.session, 61_000);
    expect([await onCall.told(), await asleep.told()]).toEqual([[ask.url], []]);
    await asleep.prefer({ quietHours: null });
    expect(await asleep.told()).toEqual([ask.url]);
  });

  it("turn a channel off, and never touch a webhook", async () => {
    const { ada } = await workspace();
    const ben = await person(ada);
    const agent = await ben.addAgent();
    const hook = receiver();
    ok(await ben.post("/v1/webhooks", { url: hook.url, agentId: agent.id }));
    await ben.prefer({ channels: { push: false }, ...quietNow() });
    expect(await ben.told(await agent.ask(shipIt))).toEqual([]);
    await expect.poll(() => hook.types()).toEqual(["ask.created"]);
    await ben.prefer({ channels: { push: true }, quietHours: null });
    const next = await agent.ask(shipIt);
    expect(await ben.told(next)).toEqual([next.url]);
  });
});

it("an ask routed to more people than one alarm serves reaches them all, 40 at a time", async () => {
  const { ada } = await workspace();
  const crowd = await people(ada, 45);
  const group = ok(await ada.post("/v1/groups", { name: unique("All"), members: crowd.map(({ id }) => id) }));
  const agent = await routedBy(ada, { to: [`group:${group.name}`] });
  const session = sessionObject((await agent.ask({ ...shipIt, session: "run" })).session.id);
  await drain(session);
  const startedByAlarm = [];
  await runInDurableObject(session, ({ outbox }) => {
    const [onAlarm, run] = [outbox.onAlarm.bind(outbox), outbox.run.bind(outbox)];
    outbox.onAlarm = () => startedByAlarm.push(0) && onAlarm();
    outbox.run = (...lane) => {
      startedByAlarm[startedByAlarm.length - 1]++;
      return run(...lane);
    };
  });
  await agent.ask({ ...deployCall, session: "run" });
  await expect
    .poll(async () => {
      await ring(session);
      return crowd.map(({ service }) => service.requests.length);
    })
    .toEqual(crowd.map(() => 1));
  expect(Math.max(...startedByAlarm)).toBe(40);
});
