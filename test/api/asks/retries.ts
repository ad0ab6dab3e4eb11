import { describe, expect, it } from "vitest";
import { ok, shipIt, taskPath, unique, verdict, workspace } from "../../support/workspace.ts";

describe("an idempotency key", () => {
  it("gives one ask to many who send it at once", async () => {
    const { agent } = await workspace();
    const replies = await Promise.all([1, 2, 3, 4, 5].map(() => agent.post("/v1/asks", shipIt, "step-1")));
    expect(replies.map(verdict).sort()).toEqual(["200", "200", "200", "200", "201"]);
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
  });

  it("belongs to one session of one agent", async () => {
    const { ada, agent } = await workspace();
    const other = await ada.addAgent();
    const asks = [];
    for (const [who, session] of [
      [agent, "a"],
      [agent, "b"],
      [other, "a"],
    ])
      asks.push(await who.ask({ ...shipIt, session }, "k"));
    expect(new Set(asks.map(({ id }) => id)).size).toBe(3);
  });

  it("compares the body as parsed and unrepaired", async () => {
    const { agent } = await workspace();
    await agent.ask({ question: "Why?", allowSkip: true }, "k");
    expect(
      verdict(await agent.post("/v1/asks", '{ "allowSkip": true,\n "question": "Why\\u003f" }', "k")),
    ).toBe("200");
    expect(verdict(await agent.post("/v1/asks", { question: "Why?", allow_skip: true }, "k"))).toBe(
      "409 key_reused",
    );
  });

  it("is recognised before an ended session, a closed task and a changed setting", async () => {
    const { ada, agent } = await workspace();
    const body = { ...shipIt, session: "run", task: unique() };
    const ask = await agent.ask(body, "k");
    ok(await agent.end(ask.session));
    ok(await ada.put(taskPath(body.task), { status: "cancelled" }));
    ok(await ada.patch(`/v1/agents/${agent.id}`, { questionsEnabled: false }));
    expect(await agent.post("/v1/asks", body, "k")).toMatchObject({
      status: 200,
      body: { id: ask.id, status: "cancelled" },
    });
  });

  it("replays a start past the gate, and refuses another body under any name", async () => {
    const { agent } = await workspace();
    const body = { name: "run", task: unique() };
    const session = await agent.start(body, "k");
    await agent.ask({ ...shipIt, session: "run" });
    expect(await agent.post("/v1/sessions", body, "k")).toMatchObject({
      status: 200,
      body: { id: session.id, status: "waiting" },
    });
    for (const other of [{ ...body, stage: "test" }, { name: "other" }, {}])
      expect(verdict(await agent.post("/v1/sessions", other, "k"))).toBe("409 key_reused");
  });

  it("starts one session when a key is sent under two names at once", async () => {
    const { agent } = await workspace();
    const replies = await Promise.all(["a", "b"].map((name) => agent.post("/v1/sessions", { name }, "k")));
    expect(replies.map(verdict).sort()).toEqual(["201", "409 key_reused"]);
  });

  it("starts one unnamed session", async () => {
    const { agent } = await workspace();
    const [first, second] = await Promise.all([agent.start({}, "k"), agent.start({}, "k")]);
    expect(second.id).toBe(first.id);
  });

  it("sends one message, which steers nothing that was asked since", async () => {
    const { ada, agent } = await workspace();
    const session = await agent.start({ name: "run" });
    const send = (text) => ada.post(`/v1/sessions/${session.id}/messages`, { text }, "k");
    const first = await send("Stop.");
    const ask = await agent.ask({ ...shipIt, session: "run" });
    expect([first.status, await send("Stop.")]).toMatchObject([201, { status: 200, body: first.body }]);
    expect(verdict(await send("Go."))).toBe("409 key_reused");
    expect((await agent.read(ask)).status).toBe("pending");
  });

  it("does not tell a second person who picks the same one that they won", async () => {
    const { ada, agent } = await workspace();
    const ben = await ada.addMember("Ben", { role: "admin" });
    const ask = await agent.ask(shipIt);
    ok(await ada.answer(ask, "Yes", "k"));
    expect(verdict(await ben.answer(ask, "Yes", "k"))).toBe("409 already_settled");
  });
});
