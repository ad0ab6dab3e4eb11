import { describe, expect, it } from "vitest";
import { courierObject, handOver, settle, webhookFor } from "../../support/couriers.ts";
import { failCalls, failD1 } from "../../support/faults.ts";
import {
  advanceClock,
  drain,
  records,
  ring,
  sessionObject,
  silence,
  taskObject,
  workspaceObject,
} from "../../support/objects.ts";
import { bash, remembering } from "../../support/policy.ts";
import { receiver } from "../../support/receiver.ts";
import { connectSlack, pairInSlack } from "../../support/slack-in-workerd.ts";
import {
  deployCall,
  ok,
  shipIt,
  taskPath,
  unique,
  withSettings,
  workspace,
} from "../../support/workspace.ts";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
/** Each batch from an outbox starts with this. */
const ANY_BATCH = /^select "revoked_at" from "agents"/;

const drained = (object) => expect.poll(() => drain(object)).toBe(true);
const rowOf = async (table, id) => (await records())[table].find((row) => row.id === id);

/** Has retention erase what is two days old, and waits until this row has gone. */
async function sweep(admin, table, id) {
  await withSettings(admin, { retentionDays: 1 });
  await expect.poll(() => ring(workspaceObject()).then(() => rowOf(table, id))).toBeUndefined();
}

describe("a report that reaches its task after a newer one", () => {
  const mentioned = async (member, task) =>
    ok(await member.post(`${taskPath(task)}/comments`, { text: "@builder hello" })).mentions;

  it("does not list an ended run again", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    const slow = failCalls(task, "report", { times: 1 });
    const session = await agent.start({ task, stage: "build" });
    ok(await agent.end(session));
    await drained(sessionObject(session.id));
    await slow.landIn(taskObject(task));
    expect.soft(await mentioned(ada, task)).toEqual([]);
    expect((await ada.task(task)).stages).toMatchObject([{ endReason: "completed" }]);
  });

  it("does not drop a run that has opened again", async () => {
    const { ada, agent } = await workspace();
    const body = { ...shipIt, task: unique(), session: "run" };
    const ask = await agent.ask(body);
    ok(await agent.consume(ok(await ada.answer(ask, "Yes"))));
    const slow = failCalls(body.task, "report");
    await silence(ask.session, 8 * DAY);
    expect((await ada.session(ask.session)).endReason).toBe("idle");
    slow.mend();
    await agent.ask(body);
    await slow.landIn(taskObject(body.task));
    expect(await mentioned(ada, body.task)).toMatchObject([{ id: agent.id }]);
  });
});

describe("a batch that reaches the records after retention", () => {
  it("brings back neither an ask nor the standing approval that it made", async () => {
    const { ada, agent } = await workspace();
    const ask = ok(await ada.decide(await agent.ask(bash("npm test")), remembering("command", "always")));
    const session = sessionObject(ask.session.id);
    ok(await ada.delete(`/v1/standing-approvals/${ask.outcome.remembered}`));
    advanceClock(2 * DAY);
    const slow = failD1(/insert into "standing_approvals"/, { times: 1 });
    ok(await agent.consume(ask, "claim"));
    await drained(session);
    await sweep(ada, "standing_approvals", ask.outcome.remembered);
    await drained(session);
    await slow.landIn(session);
    expect.soft(await rowOf("asks", ask.id)).toBeUndefined();
    expect((await agent.ask({ ...bash("npm test"), session: "other" })).status).toBe("pending");
  });

  /** A session that retention has erased, and the batch that first told the records of it or of its end. */
  async function erasedSession({ ada, agent }, lateNews) {
    const fail = () => failD1(/insert into "sessions"/, { times: 1 });
    let slow = lateNews === "start" && fail();
    const ask = await agent.ask({ ...shipIt, session: "nightly" }, "same key");
    const session = sessionObject(ask.session.id);
    await drained(session);
    slow ||= fail();
    ok(await agent.end(ask.session));
    await drained(session);
    advanceClock(2 * DAY);
    await sweep(ada, "sessions", ask.session.id);
    return { slow, session };
  }

  const listed = async ({ ada, agent }, name) => ok(await ada.get(`/v1/${name}?agentId=${agent.id}`)).items;

  it("does not list an erased session as running, or its ask as pending", async () => {
    const people = await workspace();
    const { slow, session } = await erasedSession(people, "start");
    await slow.landIn(session);
    expect([await listed(people, "sessions"), await listed(people, "asks")]).toEqual([[], []]);
  });

  it("leaves alone a new session of the same name, and a new ask with the same key", async () => {
    const people = await workspace();
    const { slow, session } = await erasedSession(people, "end");
    await people.agent.ask({ ...shipIt, session: "nightly" }, "same key");
    await drained(session);
    await slow.landIn(session);
    expect([await listed(people, "sessions"), await listed(people, "asks")]).toMatchObject([
      [{ status: "waiting" }],
      [{ status: "pending" }],
    ]);
  });
});

describe("an erasure that arrives after its ask's key was used for another", () => {
  /** `fail` sets the fault that the erasure meets. */
  async function reuseKey({ ada, agent }, fail, first = deployCall) {
    const ask = (body) => agent.ask({ ...body, session: "nightly" }, "same key");
    const old = ok(await agent.cancel(await ask(first)));
    const session = sessionObject(old.session.id);
    await drained(session);
    advanceClock(2 * DAY);
    const fault = await fail();
    await sweep(ada, "asks", old.id);
    await drain(session);
    const fresh = await ask(deployCall);
    fault.mend();
    await drained(session);
    return { fault, fresh, session };
  }

  it.for([
    ["twice", { when: "after", times: 1 }, deployCall],
    ["with the new ask", {}, deployCall],
    ["with a new ask of another kind", {}, shipIt],
  ])("leaves that ask listed, and only its tool in the audit log, if it comes %s", async ([, how, first]) => {
    const people = await workspace();
    const fail = () => failD1(ANY_BATCH, how);
    const { fault, fresh, session } = await reuseKey(people, fail, first);
    await fault.landIn(session);
    expect.soft(await people.agent.list()).toMatchObject([{ id: fresh.id, status: "pending" }]);
    const { items } = ok(await people.ada.get(`/v1/audit?subject=${fresh.id}`));
    expect(items.filter(({ data }) => data.tool)).toMatchObject([
      { type: "ask.created", at: fresh.createdAt },
    ]);
  });

  it("leaves that ask's notice whole", async () => {
    const people = await workspace();
    const hook = receiver();
    const webhook = await webhookFor(people.ada, { url: hook.url, agentId: people.agent.id });
    const courier = courierObject(webhook.id);
    const { fault, fresh } = await reuseKey(people, async () => {
      await settle(courier);
      hook.reply = () => 500;
      return failCalls(webhook.id, "enqueue", { when: "after", times: 1 });
    });
    await handOver(fresh, courier);
    await fault.landIn(courier);
    hook.reply = () => 204;
    hook.requests.length = 0;
    advanceClock(HOUR);
    await settle(courier);
    expect(hook.events("ask.created")).toMatchObject([{ data: { tool: deployCall.tool } }]);
  });

  it("leaves that ask's card in a chat that had none for the old one", async () => {
    const people = await workspace();
    const slack = await connectSlack(people.ada);
    let courier;
    const { fault, fresh } = await reuseKey(people, async () => {
      const { id } = await pairInSlack(people.ada);
      courier = courierObject(id);
      return failCalls(id, "enqueue", { when: "after" });
    });
    const sent = async () => {
      advanceClock(HOUR);
      await settle(courier);
      return slack.requests.map(({ body }) => String(body)).join();
    };
    await expect.poll(sent).toContain(fresh.id);
    await fault.landIn(courier);
    expect(await sent()).not.toContain("erased");
  });
});

describe("a key that is used again after its session has joined a task", () => {
  it("does not keep the second ask's redaction from reaching the brief", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    const ask = (more, key) => agent.ask({ ...shipIt, session: "nightly", ...more }, key);
    const old = ok(await agent.cancel(await ask({}, "same key")));
    const session = sessionObject(old.session.id);
    ok(await agent.cancel(await ask({ task }, "other key")));
    ok(await ada.post(`/v1/asks/${old.id}/redact`));
    await drained(session);
    advanceClock(2 * DAY);
    await sweep(ada, "asks", old.id);
    const fresh = await ask({ task }, "same key");
    ok(await ada.steer(fresh.session, "Call Grace at home."));
    await drained(session);
    const brief = async () => (await agent.get(`${taskPath(task)}/brief.md`)).text;
    expect(await brief()).toContain("Grace");
    ok(await ada.post(`/v1/asks/${fresh.id}/redact`));
    await drained(session);
    expect(await brief()).not.toContain("Grace");
  });
});
