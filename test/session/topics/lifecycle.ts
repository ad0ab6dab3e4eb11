import { describe, expect, it } from "vitest";
import { drain, parked, sessionObject } from "../../support/objects.ts";
import { deployCall, npmToken, ok, shipIt, unique, verdict, workspace } from "../../support/workspace.ts";

describe("starting a session", () => {
  it("happens once under a name", async () => {
    const { agent } = await workspace();
    const body = {
      name: "run",
      title: "Fix it",
      task: unique(),
      stage: "build",
      branch: "fix",
      leaseSeconds: 60,
    };
    const replies = await Promise.all([1, 2, 3].map(() => agent.post("/v1/sessions", body)));
    expect(replies.map(verdict).sort()).toEqual(["201", "409 session_exists", "409 session_exists"]);
    const session = replies.find(({ status }) => status === 201).body;
    expect(session).toMatchObject({ ...body, role: "work", status: "running", waitingOn: [] });
    ok(await agent.end(session));
    expect(verdict(await agent.post("/v1/sessions", body))).toBe("409 session_ended");
    expect(verdict(await agent.post("/v1/asks", { ...shipIt, session: "run" }))).toBe("409 session_ended");
  });

  it("meets the gate even if an ask opened it, though no ask is turned away", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    const asks = [await agent.ask({ ...shipIt, task }), await agent.ask({ ...shipIt, task, session: "run" })];
    expect(verdict(await agent.post("/v1/sessions", { name: "run" }))).toBe("409 task_blocked");
    for (const ask of asks) ok(await ada.answer(ask, "Yes"));
    expect(await agent.start({ name: "run" })).toMatchObject({ id: asks[1].session.id, task });
  });

  it("puts it on one task, which its asks inherit", async () => {
    const { agent } = await workspace();
    const [session, task] = [await agent.start({ name: "run" }), unique()];
    await agent.ask({ ...shipIt, session: "run", task });
    expect((await agent.session(session)).task).toBe(task);
    expect((await agent.ask({ ...shipIt, session: "run" })).task).toBe(task);
    expect(verdict(await agent.post("/v1/asks", { ...shipIt, session: "run", task: "another" }))).toBe(
      "422 invalid",
    );
  });
});

describe("ending a session", () => {
  it("is inconclusive with a blocker open, which outlives it, while its other asks close", async () => {
    const { agent } = await workspace();
    const session = await agent.start({ name: "run", task: unique() });
    const asks = [];
    for (const body of [shipIt, npmToken, { ...shipIt, bindToSession: true }, deployCall])
      asks.push(await agent.ask({ ...body, session: "run" }));
    expect(ok(await agent.end(session))).toMatchObject({ status: "ended", endReason: "inconclusive" });
    const reasons = (await Promise.all(asks.map(agent.read))).map(({ outcome }) => outcome?.reason);
    expect(reasons).toEqual([undefined, undefined, "session_ended", "session_ended"]);
    expect((await agent.task(session.task)).blockedBy).toEqual([asks[0].id, asks[1].id]);
    expect([verdict(await agent.end(session)), verdict(await agent.end(session, "failed"))]).toEqual([
      "200",
      "409 session_ended",
    ]);
  });

  it("closes a question that has no task, and wakes its wait", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, session: "run" });
    const waiting = agent.wait(ask);
    await parked(ask.session.id);
    ok(await ada.post(`/v1/sessions/${ask.session.id}/end`, { reason: "cancelled" }));
    expect((await waiting).outcome.reason).toBe("session_ended");
  });

  const readings = {
    "never fetched": () => {},
    "only listed": (agent, ask) => drain(sessionObject(ask.session.id)).then(() => agent.list()),
    read: (agent, ask) => agent.read(ask),
    "read as an event": (agent, ask) => agent.events(ask.session),
    confirmed: (agent, ask) => agent.consume(ask),
  };

  it.for([
    ["never fetched", "completed", "interrupted"],
    ["only listed", "completed", "interrupted"],
    ["read", "completed", "unconfirmed"],
    ["read as an event", "cancelled", "unconfirmed"],
    ["read", "failed", "interrupted"],
    ["confirmed", "failed", "consumed"],
  ])("leaves an answer that was %s, in a run that ends %s, %s", async ([reading, reason, delivery]) => {
    const { ada, agent } = await workspace();
    const ask = ok(await ada.answer(await agent.ask({ ...shipIt, session: "run", task: unique() }), "Yes"));
    await readings[reading](agent, ask);
    ok(await agent.end(ask.session, reason));
    expect((await ada.read(ask)).delivery).toBe(delivery);
    expect((await ada.task(ask.task)).resumes).toHaveLength(delivery === "interrupted" ? 1 : 0);
  });
});

describe("a timeline", () => {
  it("tells a session's story oldest first, from any point", async () => {
    const { ada, agent } = await workspace();
    const session = await agent.start({ name: "run" });
    const ask = await agent.ask({ ...shipIt, session: "run" });
    ok(await agent.consume(ok(await ada.answer(ask, "Yes"))));
    ok(await agent.end(session));
    const events = await ada.events(session);
    expect(events.map(({ type }) => type)).toEqual([
      "session.started",
      "ask.created",
      "ask.settled",
      "ask.consumed",
      "session.ended",
    ]);
    expect(events[1].data).toEqual({ ...ask, actions: ["answer", "cancel", "steer"] });
    expect(await ada.events(session, `after=${events[2].seq}`)).toEqual(events.slice(3));
    expect(await ada.events(session, `after=${events[4].seq}&wait=50`)).toEqual([]);
  });

  it("wakes a long-poll with its next event", async () => {
    const { ada, agent } = await workspace();
    const session = await agent.start();
    const next = agent.events(session, `after=${session.lastSeq}&wait=50`);
    await parked(session.id);
    ok(await ada.steer(session, "Try the other branch."));
    expect(await next).toMatchObject([
      { type: "message", data: { text: "Try the other branch.", by: { name: "Ada" } } },
    ]);
  });
});
