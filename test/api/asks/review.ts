import { describe, expect, it } from "vitest";
import { drain, sessionObject, silence, taskObject } from "../../support/objects.ts";
import { ok, taskPath, unique, verdict, workspace } from "../../support/workspace.ts";

async function reviewed(mode, body = {}) {
  const { ada } = await workspace();
  const [ben, cy] = [await ada.addMember("Ben"), await ada.addMember("Cy")];
  const agent = await ada.addAgent({ review: mode, responders: [ben.id, cy.id] });
  const ask = await agent.ask({ question: "Is the walrus ready?", session: "run", task: unique(), ...body });
  const review = (action, admin = ada) => admin.post(`/v1/asks/${ask.id}/review`, { action });
  return { ada, ben, cy, agent, ask, review };
}

/** All that a reader is sent about the ask, its session and its task, refusals included. */
async function everythingSeenBy(reader, { id, session, task }) {
  await drain(sessionObject(session.id));
  await drain(taskObject(task));
  const paths = [
    ...["", `/${id}`, `?task=${task}`, `?sessionId=${session.id}`, "?status=pending"].map(
      (rest) => `/v1/asks${rest}`,
    ),
    ...["", "/events"].map((rest) => `/v1/sessions/${session.id}${rest}`),
    ...["", "/activity", "/brief.md", "/decisions.md"].map((rest) => taskPath(task) + rest),
  ];
  const replies = await Promise.all([
    ...paths.map(reader.get),
    reader.post("/v1/sessions", { task }),
    reader.decide({ id }, { action: "answer", answers: {} }),
  ]);
  return replies.map(({ text }) => text).join("\n");
}

describe("a question under review", () => {
  it("reaches only admins and its author until it is passed", async () => {
    const { ada, ben, agent, ask, review } = await reviewed("questions");
    expect(ask).toMatchObject({ status: "pending", held: "ask" });
    for (const reader of [ada, agent]) expect(await everythingSeenBy(reader, ask)).toContain("walrus");
    for (const reader of [ben, await ada.addAgent()])
      expect(await everythingSeenBy(reader, ask)).not.toContain("walrus");
    expect([(await ben.answer(ask, "Yes")).status, (await ada.answer(ask, "Yes")).status]).toEqual([
      404, 403,
    ]);
    expect(ok(await review("pass"))).toMatchObject({ status: "pending", held: null });
    expect((await ben.events(ask.session)).map(({ type }) => type)).toEqual(["ask.created"]);
    expect(verdict(await ben.answer(ask, "Yes"))).toBe("200");
  });

  it.for([
    ["refused", ({ review }) => review("refuse"), { reason: "review_refused" }],
    ["steered", ({ ada, ask }) => ada.steer(ask.session, "Stop."), { reason: "steered" }],
    ["past its deadline", ({ ask }) => silence(ask.session, 600_000), { by: null }],
  ])("stays hidden once it is %s, and can no longer be passed", async ([, close, outcome]) => {
    const scene = await reviewed("questions", { expiresIn: 600 });
    await close(scene);
    expect(await scene.agent.read(scene.ask)).toMatchObject({ held: null, outcome });
    expect(verdict(await scene.review("pass"))).toBe("409 already_settled");
    expect(await everythingSeenBy(scene.ben, scene.ask)).not.toContain("walrus");
  });
});

describe("an answer under review", () => {
  it("gets 202, keeps others out, and reaches the agent as its author's once it is passed", async () => {
    const { ada, ben, cy, agent, ask, review } = await reviewed("answers");
    const waiting = agent.wait(ask);
    expect(await ben.answer(ask, "Ask the narwhal")).toMatchObject({
      status: 202,
      body: { status: "pending", held: "answer" },
    });
    expect(verdict(await cy.answer(ask, "No"))).toBe("409 answer_held");
    for (const reader of [ada, ben]) expect(await everythingSeenBy(reader, ask)).toContain("narwhal");
    for (const reader of [cy, agent]) expect(await everythingSeenBy(reader, ask)).not.toContain("narwhal");
    ok(await review("pass"));
    expect((await waiting).outcome).toMatchObject({
      by: { name: "Ben" },
      answers: { q1: { text: "Ask the narwhal" } },
    });
    await drain(sessionObject(ask.session.id));
    const log = ok(await ada.get(`/v1/audit?subject=${ask.id}`)).items.map(
      ({ type, by }) => `${type} ${by.name}`,
    );
    expect(log.reverse()).toEqual([
      "ask.created builder",
      "answer.held Ben",
      "answer.passed Ada",
      "ask.settled Ben",
    ]);
  });

  it("leaves the question open when it is refused", async () => {
    const { ben, cy, agent, ask, review } = await reviewed("answers");
    await ben.answer(ask, "Ask the narwhal");
    expect(ok(await review("refuse"))).toMatchObject({ status: "pending", held: null });
    expect((await ben.read(ask)).heldAnswer.state).toBe("refused");
    expect(await everythingSeenBy(agent, ask)).not.toContain("narwhal");
    expect((await cy.answer(ask, "No")).status).toBe(202);
  });

  it.for([
    ["the deadline", ({ ask }) => silence(ask.session, 600_000), "expired"],
    ["a steer", ({ ada, ask }) => ada.steer(ask.session, "Stop."), "cancelled"],
  ])("lapses if %s comes first, and its author is told", async ([, close, status]) => {
    const scene = await reviewed("answers", { expiresIn: 600 });
    await scene.ben.answer(scene.ask, "Ask the narwhal");
    await close(scene);
    expect((await scene.review("pass")).body).toMatchObject({ code: "already_settled", ask: { status } });
    expect((await scene.ben.read(scene.ask)).heldAnswer.state).toBe("lapsed");
    expect(await everythingSeenBy(scene.agent, scene.ask)).not.toContain("narwhal");
  });

  it.for([
    ["removed", ({ ada, ben }) => ada.delete(`/v1/members/${ben.id}`)],
    ["no longer a responder", ({ ada, agent }) => ada.patch(`/v1/agents/${agent.id}`, { responders: [] })],
  ])("cannot be passed once its author is %s", async ([, disentitle]) => {
    const scene = await reviewed("answers");
    await scene.ben.answer(scene.ask, "Yes");
    ok(await disentitle(scene));
    expect(verdict(await scene.review("pass"))).toBe("403 forbidden");
    expect(await scene.agent.read(scene.ask)).toMatchObject({ status: "pending", held: null });
  });

  it.for([
    ["pass", "refuse"],
    ["refuse", "pass"],
    ["pass", "pass"],
  ])("is decided by one of two admins who race to %s and %s", async (actions) => {
    const { ada, ben, agent, ask, review } = await reviewed("answers");
    const admins = [ada, await ada.addMember("Dee", { role: "admin" })];
    await ben.answer(ask, "Yes");
    const replies = await Promise.all(actions.map((action, index) => review(action, admins[index])));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
    const winner = actions[replies.findIndex(({ status }) => status === 200)];
    expect((await agent.read(ask)).status).toBe(winner === "pass" ? "answered" : "pending");
  });

  it("is not passed by a verdict that was meant for the question", async () => {
    const { ada, ben, ask, review } = await reviewed("both");
    ok(await review("pass"));
    await ben.answer(ask, "Yes");
    expect(
      (await ada.post(`/v1/asks/${ask.id}/review`, { action: "pass", version: ask.version })).status,
    ).toBe(409);
  });
});
