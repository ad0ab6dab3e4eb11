import { evictDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import {
  advanceClock,
  drain,
  everythingStored,
  parked,
  sessionObject,
  silence,
} from "../../support/objects.ts";
import {
  answerTo,
  deployCall,
  npmToken,
  ok,
  shipIt,
  stuck,
  unique,
  verdict,
  workspace,
} from "../../support/workspace.ts";

const act = (who, ask, name, body) => who.post(`/v1/asks/${ask.id}/${name}`, body);

describe("a decision with time to undo", () => {
  async function delayed(body = deployCall, decision = { action: "approve" }) {
    const { ada } = await workspace();
    const ben = await ada.addMember("Ben");
    const agent = await ada.addAgent({ responders: [ben.id] });
    const ask = await agent.ask({ ...body, session: "run" });
    const reply = await ada.decide(ask, { ...decision, undoSeconds: 30 });
    expect(reply).toMatchObject({
      status: 202,
      body: { status: "pending", undoable: { by: { id: ada.id } } },
    });
    return { ada, ben, agent, ask };
  }

  it("takes effect by itself, even after an eviction, and wakes the agent", async () => {
    const { ada, ben, agent, ask } = await delayed();
    expect(verdict(await ben.decide(ask, { action: "reject" }))).toBe("409 answer_held");
    expect(verdict(await act(ben, ask, "undo"))).toBe("403 forbidden");
    await drain(sessionObject(ask.session.id));
    await evictDurableObject(sessionObject(ask.session.id));
    const waiting = agent.wait(ask);
    await parked(ask.session.id);
    await silence(ask.session, 30_000);
    expect(await waiting).toMatchObject({ status: "approved", outcome: { by: { id: ada.id } } });
    expect(verdict(await act(ada, ask, "undo"))).toBe("409 already_settled");
  });

  it("can be undone, and the agent never learns of it", async () => {
    const { ada, ben, agent, ask } = await delayed(
      { ...shipIt, task: unique() },
      answerTo({ questions: [{ id: "q1", options: [] }] }, "walrus"),
    );
    expect((await ada.read(ask)).actions).toEqual(["undo", "cancel", "steer"]);
    expect(await everythingStored(sessionObject(ask.session.id))).toContain("walrus");
    expect(await agent.read(ask)).toEqual({ ...ask, version: expect.any(Number) });
    expect(ok(await act(ada, ask, "undo"))).not.toHaveProperty("undoable");
    await silence(ask.session, 60_000);
    expect((await agent.events(ask.session)).map(({ type }) => type)).toEqual(["ask.created"]);
    expect(await everythingStored(sessionObject(ask.session.id))).not.toContain("walrus");
    expect(verdict(await ben.answer(ask, "No"))).toBe("200");
  });

  it("beats a deadline that comes sooner", async () => {
    const { agent, ask } = await delayed({ ...deployCall, expiresIn: 20 });
    advanceClock(20_000);
    expect((await agent.read(ask)).status).toBe("approved");
  });

  it("keeps a secret from the agent until then", async () => {
    const { agent, ask } = await delayed(npmToken, { action: "provide", value: "the value" });
    const release = () => act(agent, ask, "release", { sessionId: ask.session.id });
    expect(verdict(await release())).toBe("422 invalid");
    advanceClock(30_000);
    expect(ok(await release()).value).toBe("the value");
  });

  it("makes its standing approval only then", async () => {
    const { agent, ask } = await delayed(deployCall, {
      action: "approve",
      remember: { offer: "exact", for: "session" },
    });
    const again = () => agent.ask({ ...deployCall, session: "run" });
    const meanwhile = await again();
    expect(meanwhile.status).toBe("pending");
    advanceClock(30_000);
    const statuses = [await agent.read(ask), await agent.read(meanwhile), await again()].map(
      ({ status }) => status,
    );
    expect(statuses).toEqual(["approved", "approved", "approved"]);
  });

  it("takes effect at once if it is an answer and the run ends", async () => {
    const { agent, ask } = await delayed(
      { ...shipIt, blocking: false },
      { action: "answer", answers: { q1: { text: "Yes" } } },
    );
    ok(await agent.end(ask.session));
    expect(await agent.read(ask)).toMatchObject({ status: "answered", delivery: "interrupted" });
  });

  it("gives way to a steer, even one that closes nothing", async () => {
    const { ben, agent, ask } = await delayed();
    ok(await ben.post(`/v1/sessions/${ask.session.id}/messages`, { text: "Stop.", asks: [] }));
    advanceClock(30_000);
    expect((await agent.read(ask)).status).toBe("pending");
  });
});

describe("revoking an approval", () => {
  it.for([0, 1, 2])("and claiming it cannot both succeed (%i)", async (order) => {
    const { ada, agent } = await workspace();
    const ask = ok(await ada.decide(await agent.ask(deployCall), { action: "approve" }));
    expect(ask.actions).toEqual(["revoke"]);
    const revoke = async () => verdict(await act(ada, ask, "revoke"));
    const claim = async () => verdict(await agent.consume(ask, "claim"));
    const outcomes = [
      ["200", "409 approval_revoked"],
      ["409 already_consumed", "200"],
    ];
    if (order === 2) expect(outcomes).toContainEqual(await Promise.all([revoke(), claim()]));
    else
      expect(
        order === 0 ? [await revoke(), await claim()] : [await claim(), await revoke()].reverse(),
      ).toEqual(outcomes[order]);
  });

  it("takes back the calls that were approved with it", async () => {
    const { ada, agent } = await workspace();
    const [first, second] = [
      await agent.ask({ ...deployCall, session: "run" }),
      await agent.ask({ ...deployCall, session: "run" }),
    ];
    ok(await ada.decide(first, { action: "approve", remember: { offer: "exact", for: "session" } }));
    ok(await act(ada, first, "revoke"));
    expect(verdict(await agent.consume(await agent.read(second), "claim"))).toBe("409 approval_revoked");
  });

  it("is refused for what is not approved", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(deployCall);
    expect(verdict(await act(ada, ask, "revoke"))).toBe("422 invalid");
    ok(await ada.decide(ask, { action: "reject" }));
    expect(verdict(await act(ada, ask, "revoke"))).toBe("409 already_settled");
  });
});

it("asking back closes that ask alone, and the next of its kind shows the exchange until it is redacted", async () => {
  const { ada, agent } = await workspace();
  const ask = (body) => agent.ask({ ...body, session: "run" });
  const [first, other] = [await ask(deployCall), await ask(deployCall)];
  const text = unique("Why");
  const { outcome } = ok(await act(ada, first, "ask-back", { text }));
  expect(outcome).toMatchObject({
    reason: "steered",
    summary: expect.stringMatching(new RegExp(`Do not run[^]*${text}[^]*ask again`)),
  });
  expect(verdict(await act(ada, first, "ask-back", { text }))).toBe("200");
  expect((await ada.read(other)).status).toBe("pending");
  expect(await ask(shipIt)).not.toHaveProperty("follows");
  const next = await ask(deployCall);
  expect(next).toMatchObject({ follows: first.id, askedBack: { by: { id: ada.id }, text } });
  expect(await ask(deployCall)).not.toHaveProperty("follows");
  ok(await act(ada, first, "redact"));
  expect(await everythingStored(sessionObject(first.session.id))).not.toContain(text);
});

it("one answer clears the same blocker in many runs, each on its own", async () => {
  const { ada } = await workspace();
  const ben = await ada.addMember("Ben");
  const [agent, others] = [await ada.addAgent({ responders: [ben.id] }), await ada.addAgent()];
  const blocker = (who, more) => who.ask({ ...stuck, task: unique(), ...more });
  const tried = [{ ...stuck.tried[0], output: "denied, at 09:15" }];
  const asks = [
    await blocker(agent),
    await blocker(agent, { tried }),
    await blocker(agent),
    await blocker(agent, { needs: "Coffee" }),
    await blocker(others),
  ];
  for (const { session } of asks) await drain(sessionObject(session.id));
  const { items } = ok(await ben.get(`/v1/asks/${asks[0].id}/alike`));
  expect(items.map(({ id }) => id).sort()).toEqual([asks[1].id, asks[2].id].sort());

  ok(await ada.answer(asks[2], "Mine."));
  const decision = { action: "answer", text: "Granted." };
  const body = {
    items: asks.map(({ id }, index) => ({
      askId: id,
      decision: index === 3 ? { action: "shrug" } : decision,
    })),
  };
  const send = async () =>
    ok(await ben.post("/v1/decisions", body, "batch")).items.map(
      ({ status, problem, ask }) => `${status} ${problem?.code ?? ask.status}`,
    );
  const results = ["200 answered", "200 answered", "409 already_settled", "422 invalid", "403 forbidden"];
  expect([await send(), await send()]).toEqual([results, results]);
  expect(verdict(await ben.post("/v1/decisions", { items: Array(51).fill(body.items[0]) }))).toBe(
    "422 invalid",
  );
});

it("an agent has one open note for each session that asks for that", async () => {
  const { agent } = await workspace();
  const note = (session, noteScope) => agent.ask({ kind: "note", text: "Halfway.", session, noteScope });
  const notes = [
    await note("a", "session"),
    await note("b", "session"),
    await note("c"),
    await note("a", "session"),
  ];
  const statuses = await Promise.all(
    notes.map(async (each) => (await agent.read(each)).outcome?.reason ?? "open"),
  );
  expect(statuses).toEqual(["replaced", "open", "open", "open"]);
});

it("the audit log names the rule that sent a call to a person", async () => {
  const rule = { name: "Deploys", tool: "deploy", verdict: "ask" };
  const { ada, agent } = await workspace({ toolPolicy: [rule] });
  const ask = ok(await ada.decide(await agent.ask(deployCall), { action: "approve" }));
  await drain(sessionObject(ask.session.id));
  expect(ok(await ada.get(`/v1/audit?subject=${ask.id}&type=ask.settled`)).items).toMatchObject([
    { data: { rule } },
  ]);
});
