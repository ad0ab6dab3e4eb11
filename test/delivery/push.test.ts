import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { courierObject, handOver, settle } from "../support/couriers.ts";
import { advanceClock } from "../support/objects.ts";
import { pushBrowser } from "../support/push-browser.ts";
import { receiver } from "../support/receiver.ts";
import { signInPath, visitorFor } from "../support/visitor.ts";
import { deployCall, ok, shipIt, workspace } from "../support/workspace.ts";

const MINUTE = 60_000;

async function subscribe(member, reply) {
  const service = receiver(reply ?? (() => 201));
  const browser = await pushBrowser(service.url);
  const device = ok(await member.post("/v1/push/subscriptions", browser.subscription));
  const shown = () => Promise.all(service.requests.map(({ body }) => browser.decrypt(body)));
  return { service, browser, device, shown, courier: courierObject(device.id) };
}

/** Ben's phone, and an agent that only he responds for. */
async function subscribed({ reply, ...settings } = {}) {
  const { ada } = await workspace();
  const ben = await ada.addMember("Ben");
  const agent = await ada.addAgent({ responders: [ben.id], ...settings });
  return { ada, ben, agent, ...(await subscribe(ben, reply)) };
}

describe("a push", () => {
  it("reuses its VAPID token for hours, across evictions, and signs another for another service", async () => {
    const { ben, agent, service, courier } = await subscribed();
    const tokenSent = async (to = service, by = courier) => {
      await handOver(await agent.ask(shipIt), by);
      return to.requests.at(-1).headers.authorization;
    };
    const first = await tokenSent();
    await evictDurableObject(courier);
    advanceClock(5 * 60 * MINUTE);
    expect(await tokenSent()).toBe(first);
    const other = await subscribe(ben);
    expect(await tokenSent(other.service, other.courier)).not.toBe(first);
    await settle(courier);
    advanceClock(61 * MINUTE);
    expect(await tokenSent()).not.toBe(first);
    expect(service.requests).toHaveLength(4);
  });

  it("sounds once for twenty notes and one question", async () => {
    const { agent, shown, courier } = await subscribed();
    for (let step = 0; step < 20; step++) {
      const note = await agent.ask({ kind: "note", text: `Step ${step}`, session: "run" });
      if (step % 5 === 0) await handOver(note, courier);
    }
    await handOver(await agent.ask({ ...shipIt, session: "run" }), courier);
    const [notes, questions] = [true, false].map(async (silent) =>
      (await shown()).filter((push) => push.silent === silent),
    );
    expect(await questions).toMatchObject([{ body: "Ship it?", renotify: true, open: 2 }]);
    expect(new Set((await notes).map(({ tag }) => tag)).size).toBe(1);
  });

  it("sounds once for a burst, and again once that ask is answered or a minute has passed", async () => {
    const { ben, agent, shown, courier } = await subscribed();
    const ask = async () => {
      const made = await agent.ask(shipIt);
      await handOver(made, courier);
      return made;
    };
    const first = await ask();
    await ask();
    await ben.answer(first, "Yes");
    await handOver(first, courier);
    await ask();
    await ask();
    advanceClock(MINUTE);
    await ask();
    expect((await shown()).map(({ silent }) => silent)).toEqual([false, true, false, true, false]);
  });

  it("is not sent for an ask that settled while the push service was down", async () => {
    const { ben, agent, service, shown, courier } = await subscribed({ reply: () => 503 });
    advanceClock(MINUTE);
    const [answered, open] = [await agent.ask(shipIt), await agent.ask(shipIt)];
    await handOver(answered, courier);
    await handOver(open, courier);
    await ben.answer(answered, "Yes");
    await handOver(answered, courier);
    service.reply = () => 201;
    service.requests.length = 0;
    advanceClock(MINUTE);
    await settle(courier);
    expect(await shown()).toMatchObject([{ url: open.url }]);
  });

  it("holds no credential and no command, and stays under 3 KB", async () => {
    const { agent, service, shown, courier } = await subscribed();
    const token = `ghp_${crypto.randomUUID().replaceAll("-", "")}abcd`;
    const bodies = [
      { question: `${"Is this ".repeat(28)}${token} valid?` },
      deployCall,
      { question: "🚀".repeat(8000) },
    ];
    for (const body of bodies) await handOver(await agent.ask(body), courier);
    const pushes = await shown();
    expect(pushes).toHaveLength(3);
    expect(JSON.stringify(pushes)).not.toMatch(/ghp_|production/);
    for (const { body } of service.requests) expect(body.byteLength).toBeLessThan(3000);
  });

  it("names the file of an edit, and nothing else of it", async () => {
    const { agent, shown, courier } = await subscribed();
    const args = { file_path: "/home/ada/shop/retry.ts", old_string: "three", new_string: "five" };
    await handOver(await agent.ask({ kind: "approval", tool: { name: "Edit", arguments: args } }), courier);
    expect(await shown()).toMatchObject([{ body: "It wants to run Edit on retry.ts." }]);
  });

  it("tells admins of what is held, and an author that their answer was refused or lapsed", async () => {
    const { ada, ben, agent, shown, courier } = await subscribed({ review: "both" });
    const admin = await subscribe(await ada.addMember("Cy", { role: "admin" }));
    const ask = await agent.ask(shipIt);
    const steps = [
      () => {},
      () => ada.post(`/v1/asks/${ask.id}/review`, { action: "pass" }),
      () => ben.answer(ask, "Yes"),
      () => ada.post(`/v1/asks/${ask.id}/review`, { action: "refuse" }),
      () => ben.answer(ask, "No"),
      () => agent.cancel(ask),
    ];
    for (const step of steps) {
      await step();
      for (const each of [courier, admin.courier]) await handOver(ask, each);
    }
    const titles = async (pushes) => (await pushes()).map(({ title }) => title);
    expect(await titles(shown)).toEqual([
      "builder has a question",
      "Your answer was refused",
      "Your answer was not passed",
    ]);
    expect(await titles(admin.shown)).toEqual([
      "A question needs review",
      "builder has a question",
      "An answer needs review",
      "An answer needs review",
    ]);
  });
});

describe("a subscription", () => {
  it.each([404, 410])("is dropped on a %i", async (status) => {
    const { ben, agent, courier } = await subscribed({ reply: () => status });
    await handOver(await agent.ask(shipIt), courier);
    expect(ok(await ben.get("/v1/push/subscriptions")).items).toEqual([]);
  });

  it("can be repeated, tested and ended, and passes to whoever uses the browser next", async () => {
    const { ada, ben, browser, device, shown } = await subscribed();
    expect(ok(await ben.post("/v1/push/subscriptions", browser.subscription))).toEqual(device);
    expect(ok(await ben.post(`/v1/push/subscriptions/${device.id}/test`)).ok).toBe(true);
    expect(await shown()).toMatchObject([{ tag: "test", silent: false }]);
    const cy = await ada.addMember("Cy");
    const taken = ok(await cy.post("/v1/push/subscriptions", browser.subscription));
    expect(ok(await ben.get("/v1/push/subscriptions")).items).toEqual([]);
    expect((await ben.delete(`/v1/push/subscriptions/${taken.id}`)).status).toBe(404);
    ok(await cy.delete(`/v1/push/subscriptions/${taken.id}`));
    expect(ok(await cy.get("/v1/push/subscriptions")).items).toEqual([]);
  });

  it("leaves nothing stored when it is ended during a push", async () => {
    const { ben, agent, service, device, courier } = await subscribed();
    service.reply = async () => {
      await env.DB.prepare("delete from destinations where id = ?").bind(device.id).run();
      await runInDurableObject(courierObject(device.id), (object) => object.review(device.id));
      return 201;
    };
    await handOver(await agent.ask(shipIt), courier);
    await settle(courier);
    expect(service.requests).toHaveLength(1);
    expect(ok(await ben.get("/v1/push/subscriptions")).items).toEqual([]);
    expect(await runInDurableObject(courier, ({ store }) => store.exists)).toBe(false);
  });

  it.each([
    [
      "is revoked from another device",
      async ({ ben, signIn }) => ok(await ben.delete(`/v1/me/credentials/${signIn.id}`)),
    ],
    [
      "signs in afresh, subscribes again and signs out",
      async ({ ben, phone, turnOn }) => {
        await phone.post(await signInPath(ben));
        await turnOn();
        await phone.post("/sign-out");
      },
    ],
    [
      "lets its sign-in lapse",
      ({ signIn }) =>
        env.DB.prepare("update credentials set expires_at = 1 where id = ?").bind(signIn.id).run(),
    ],
  ])("ends when its browser %s", async (_name, leave) => {
    const { ben, agent, service, browser, courier } = await subscribed();
    const phone = await visitorFor(ben);
    const turnOn = () =>
      phone.send("POST", "/settings/push/subscribe", JSON.stringify(browser.subscription), {
        Origin: phone.origin,
      });
    await turnOn();
    await handOver(await agent.ask(shipIt), courier);
    const signIn = ok(await ben.get("/v1/me/credentials")).items.find(({ kind }) => kind === "browser");
    await leave({ ben, phone, signIn, turnOn });
    await handOver(await agent.ask(shipIt), courier);
    expect(service.requests).toHaveLength(1);
    expect(ok(await ben.get("/v1/push/subscriptions")).items).toEqual([]);
  });

  it("is refused with an endpoint that is not public HTTPS, or a key that is none", async () => {
    const {
      ben,
      browser: { subscription },
    } = await subscribed();
    const faults = {
      endpoint: { endpoint: subscription.endpoint.replace("https:", "http:") },
      "keys.p256dh": { keys: { ...subscription.keys, p256dh: "B".repeat(87) } },
      "keys.auth": { keys: { ...subscription.keys, auth: "short" } },
    };
    for (const [path, fault] of Object.entries(faults))
      expect(
        (await ben.post("/v1/push/subscriptions", { ...subscription, ...fault })).body.errors,
      ).toMatchObject([{ path }]);
  });

  it("is offered one key, even when two requests race to make it", async () => {
    const { ada } = await workspace();
    await env.DB.exec("delete from settings where area = 'push'");
    const keys = await Promise.all([1, 2, 3].map(async () => ok(await ada.get("/v1/push/key")).publicKey));
    expect(new Set(keys).size).toBe(1);
  });
});
