import { runInDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { advanceClock, drain, parked, sessionObject } from "../../support/objects.ts";
import { deployCall, ORIGIN, ok, shipIt, unique, verdict, workspace } from "../../support/workspace.ts";

const survey = {
  allowSkip: true,
  questions: [
    {
      id: "db",
      question: "Which database?",
      options: [{ id: "pg", label: "Postgres" }, "SQLite"],
      allowOther: false,
    },
    { id: "where", question: "Which regions?", type: "multi", options: ["EU, west", "US", "US"] },
    { id: "name", question: "What is it called?" },
  ],
};
const answers = { db: { selected: ["pg"] }, where: { selected: ["o1", "o3"] }, name: { text: "Ledger" } };

describe("a question", () => {
  it("reads back repaired, with its address, agent and session", async () => {
    const { agent } = await workspace();
    const reply = await agent.post("/v1/asks", { ...shipIt, session: "run-42", metadata: { any_key: [1] } });
    expect(reply.status).toBe(201);
    expect(reply.body).toMatchObject({
      kind: "question",
      url: `${ORIGIN}/asks/${reply.body.id}`,
      status: "pending",
      outcome: null,
      delivery: null,
      expiresAt: null,
      agent: { id: agent.id, name: "builder" },
      session: { name: "run-42", title: null },
      metadata: { any_key: [1] },
      questions: [
        { id: "q1", type: "single", allowOther: true, options: [{ id: "o1", label: "Yes" }, { id: "o2" }] },
      ],
    });
  });

  it("gives back exactly the chosen ids, whatever their labels hold, and the comment", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(survey);
    const answered = ok(await ada.decide(ask, { action: "answer", answers, comment: "Keep it cheap." }));
    expect(answered.version).toBeGreaterThan(ask.version);
    expect(answered.outcome).toMatchObject({
      by: { type: "member", id: ada.id, name: "Ada" },
      via: "api",
      comment: "Keep it cheap.",
    });
    expect(answered.outcome.answers).toEqual({
      db: { selected: ["pg"], labels: ["Postgres"] },
      where: { selected: ["o1", "o3"], labels: ["EU, west", "US"] },
      name: { text: "Ledger" },
    });
    expect(answered.outcome.summary).toMatch(/Postgres.*Ledger.*Keep it cheap/s);
  });

  it("takes Other, a remark and one skipped question, and drops what is blank", async () => {
    const { ada, agent } = await workspace();
    const given = { db: { selected: ["pg"], text: " " }, where: { text: "Mars" }, name: { skipped: true } };
    const { status, outcome } = ok(
      await ada.decide(await agent.ask(survey), { action: "answer", answers: given, comment: "\n" }),
    );
    expect(status).toBe("answered");
    expect(outcome.answers).toMatchObject({ where: { text: "Mars" }, name: { skipped: true } });
    expect([outcome.comment, outcome.answers.db.text]).toEqual([undefined, undefined]);
  });

  it("refuses every doubtful decision, and stays as it was", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...survey, allowSkip: false });
    const doubtful = [
      { name: { text: "" } },
      { name: { text: " \n\u200b" } },
      { name: undefined },
      { name: { skipped: true } },
      { name: { selected: ["o1"] } },
      { db: { selected: ["Postgres"] } },
      { db: { selected: ["pg", "o2"] } },
      { db: { text: "MySQL" } },
      { where: { selected: [] } },
      { where: { selected: ["o1", "o1"] } },
      { extra: { text: "x" } },
      { db: { selected: ["pg"], sure: true } },
    ].map((change) => ({ action: "answer", answers: { ...answers, ...change } }));
    for (const decision of [
      ...doubtful,
      { action: "skip" },
      { action: "approve" },
      { answers },
      { action: "answer", answers, note: "x" },
    ]) {
      const reply = await ada.decide(ask, decision);
      expect(verdict(reply), JSON.stringify(decision)).toBe("422 invalid");
      expect(reply.body.errors[0]).toEqual({ path: expect.any(String), message: expect.any(String) });
    }
    expect(await agent.read(ask)).toEqual(ask);
  });

  it("says that nobody decided when it is skipped, withdrawn or called off", async () => {
    const { ada, agent } = await workspace();
    const closings = [
      [(ask) => ada.decide(ask, { action: "skip" }), "skipped", undefined],
      [agent.cancel, "cancelled", "withdrawn"],
      [ada.cancel, "cancelled", "by_member"],
    ];
    for (const [close, ...expected] of closings) {
      const ask = await agent.ask({ ...shipIt, allowSkip: true, session: "run" });
      const { status, outcome } = ok(await close(ask));
      expect([status, outcome.reason]).toEqual(expected);
      expect(outcome.summary).toMatch(/nobody decided/i);
      expect(verdict(await ada.answer(ask, "Yes"))).toBe("409 already_settled");
    }
  });

  it("expires by its alarm, with no request, and a stale answer leaves the next ask alone", async () => {
    const { ada, agent } = await workspace();
    const first = await agent.ask({ ...shipIt, session: "run", expiresIn: 1 });
    const second = await agent.ask({ ...shipIt, session: "run" });
    await expect.poll(() => ada.list(`agentId=${agent.id}&status=expired`)).toMatchObject([{ id: first.id }]);
    expect((await ada.answer(first, "Yes")).body.ask).toMatchObject({
      status: "expired",
      outcome: { by: null, at: first.expiresAt },
    });
    expect(await agent.read(second)).toEqual(second);
  });

  it("is 403 to answer for a reader who is not entitled, naming who is, and 404 for anyone else", async () => {
    const { ada, agent } = await workspace();
    const [ben, other] = [await ada.addMember("Ben"), await ada.addAgent()];
    const [recorded, unrecorded] = [await agent.ask({ ...shipIt, task: unique() }), await agent.ask(shipIt)];
    expect((await ben.answer(recorded, "Yes")).body).toMatchObject({
      status: 403,
      detail: expect.stringContaining("Ada"),
    });
    const statuses = [];
    for (const [who, ask] of [
      [ben, unrecorded],
      [other, unrecorded],
      [other, recorded],
      [agent, unrecorded],
    ]) {
      statuses.push((await who.answer(ask, "Yes")).status);
    }
    expect(statuses).toEqual([404, 404, 403, 403]);
  });

  it("cannot be withdrawn if it is a human-only blocker", async () => {
    const { agent } = await workspace();
    const human = { ...shipIt, humanOnly: true, task: unique() };
    expect(verdict(await agent.cancel(await agent.ask(human)))).toBe("403 forbidden");
    expect(verdict(await agent.post("/v1/asks", { ...human, bindToSession: true }))).toBe("422 invalid");
  });

  it("holds up neither its task nor its session with `blocking: false`", async () => {
    const { agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, blocking: false, session: "run", task: unique() });
    expect(await agent.task(ask.task)).toMatchObject({ status: "open", blockedBy: [] });
    expect(await agent.session(ask.session)).toMatchObject({ status: "running", waitingOn: [] });
    expect(ok(await agent.end(ask.session)).endReason).toBe("completed");
    expect((await agent.read(ask)).outcome.reason).toBe("session_ended");
  });
});

describe("a wait", () => {
  it("returns at once an answer that came before it, as often as it is repeated", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    const { actions: _actions, ...answered } = ok(await ada.answer(ask, "No"));
    expect([await agent.wait(ask), await agent.wait(ask)]).toEqual([answered, answered]);
  });

  it("returns the pending ask when its time is up", async () => {
    const { agent } = await workspace();
    expect(await agent.post("/v1/asks?wait=0.05", shipIt)).toMatchObject({
      status: 201,
      body: { status: "pending" },
    });
  });

  it("can be part of the request that asks, and may be longer than the limit", async () => {
    const { ada, agent } = await workspace();
    const session = await agent.start();
    const asking = agent.post("/v1/asks?wait=3600", { ...shipIt, session: session.name });
    await parked(session.id);
    const [id] = (await ada.session(session)).waitingOn;
    ok(await ada.answer(await ada.read({ id }), "Yes"));
    expect(await asking).toMatchObject({ status: 201, body: { id, status: "answered" } });
  });

  it("wakes two parallel asks, each with its own answer", async () => {
    const { ada, agent } = await workspace();
    const asks = await Promise.all([1, 2].map(() => agent.ask({ ...shipIt, session: "run" })));
    const waits = asks.map(agent.wait);
    await parked(asks[0].session.id, 2);
    await Promise.all([ada.answer(asks[0], "Yes"), ada.answer(asks[1], "No")]);
    expect((await Promise.all(waits)).map(({ outcome }) => outcome.answers.q1.labels)).toEqual([
      ["Yes"],
      ["No"],
    ]);
  });

  it("reads again when its socket drops", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    const waiting = agent.wait(ask);
    await parked(ask.session.id);
    await runInDurableObject(sessionObject(ask.session.id), (_, state) =>
      state.getWebSockets()[0].close(1012),
    );
    ok(await ada.answer(ask, "Yes"));
    expect((await waiting).status).toBe("answered");
  });
});

describe("a receipt", () => {
  it("needs the outcome's digest, and may be repeated", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    const wrong = { ...ask, outcome: { digest: "another" } };
    expect(verdict(await agent.consume(wrong))).toBe("409 digest_mismatch");
    const answered = ok(await ada.answer(ask, "Yes"));
    expect(answered.delivery).toBe("unconfirmed");
    expect(verdict(await agent.consume(wrong))).toBe("409 digest_mismatch");
    const consumed = ok(await agent.consume(answered));
    expect(consumed).toMatchObject({ delivery: "consumed", version: answered.version + 1 });
    expect(ok(await agent.consume(answered))).toEqual(consumed);
  });
});

describe("a list of asks", () => {
  it("is filtered and paged, newest first, with `next` null on its last page", async () => {
    const { ada, agent } = await workspace();
    const ids = [];
    for (const body of [shipIt, deployCall, shipIt, shipIt, shipIt]) {
      advanceClock(1);
      ids.unshift((await agent.ask({ ...body, session: "run" })).id);
    }
    const { session } = ok(await agent.cancel({ id: ids[0] }));
    await drain(sessionObject(session.id));
    const page = async (query) => ok(await ada.get(`/v1/asks?sessionId=${session.id}&${query}`));
    const first = await page("limit=3");
    const last = await page(`limit=2&cursor=${first.next}`);
    expect([...first.items, ...last.items].map(({ id }) => id)).toEqual(ids);
    expect(last.next).toBeNull();
    expect((await page("kind=approval")).items).toMatchObject([{ id: ids[3] }]);
    expect((await page("status=cancelled")).items).toMatchObject([{ id: ids[0] }]);
    expect(await (await ada.addAgent()).list(`sessionId=${session.id}`)).toEqual([]);
    expect(await (await ada.addMember("Ben")).list(`agentId=${agent.id}`)).toEqual([]);
  });
});
