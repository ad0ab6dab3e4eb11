import { runInDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { advanceClock, parked, sessionObject, silence } from "../../support/objects.ts";
import { ok, shipIt, unique, workspace } from "../../support/workspace.ts";

const MINUTE = 60_000;
const WEEK = 7 * 24 * 60 * MINUTE;

async function started(settings) {
  const { ada, agent } = await workspace();
  advanceClock(0);
  const session = await agent.start({ name: "run", ...settings });
  const endingAfter = (ms) => silence(session, ms).then(async () => (await ada.session(session)).endReason);
  return { ada, agent, session, endingAfter };
}

describe("a lease", () => {
  it("lapses by its alarm, with no request", async () => {
    const { ada, agent } = await workspace();
    const session = await agent.start({ leaseSeconds: 1 });
    await expect.poll(async () => (await ada.session(session)).endReason).toBe("lost");
  });

  it("is renewed by its agent's calls on it or its asks, and by nobody else's", async () => {
    const { ada, agent, session, endingAfter } = await started({ leaseSeconds: 60 });
    const ask = await agent.ask({ ...shipIt, session: "run" });
    for (const call of [() => agent.session(session), () => agent.read(ask), () => agent.events(session)]) {
      expect(await endingAfter(MINUTE - 1)).toBeNull();
      await call();
    }
    expect(await endingAfter(MINUTE - 1)).toBeNull();
    await Promise.all([ada.read(ask), agent.list(), agent.start({ name: "another" })]);
    expect(await endingAfter(1)).toBe("lost");
  });

  it("is renewed by a parked wait, up to the moment that it wakes", async () => {
    const { ada, agent, session, endingAfter } = await started({ leaseSeconds: 10 });
    const ask = await agent.ask({ ...shipIt, session: "run" });
    const waiting = agent.wait(ask);
    await parked(session.id);
    expect([await endingAfter(10_000), await endingAfter(9000)]).toEqual([null, null]);
    ok(await ada.answer(ask, "Yes"));
    await waiting;
    expect([await endingAfter(9999), await endingAfter(1)]).toEqual([null, "lost"]);
  });

  it("starts again if the server was down when it ran out", async () => {
    const { endingAfter } = await started({ leaseSeconds: 60 });
    expect([await endingAfter(10 * MINUTE), await endingAfter(MINUTE - 1), await endingAfter(1)]).toEqual([
      null,
      null,
      "lost",
    ]);
  });

  it("starts again if the server came back just before it ran out", async () => {
    const { session, endingAfter } = await started({ leaseSeconds: 60 });
    await runInDurableObject(sessionObject(session.id), (object) => {
      object.env = { ...object.env, HOLDPOINT_STARTED_AT: String(Date.now() + MINUTE - 100) };
    });
    expect([await endingAfter(MINUTE), await endingAfter(MINUTE)]).toEqual([null, "lost"]);
  });
});

describe("a session with no lease", () => {
  it("goes idle after a week without a call, and a new ask reopens it", async () => {
    const { agent, session, endingAfter } = await started();
    expect([await endingAfter(WEEK - 1), await endingAfter(1)]).toEqual([null, "idle"]);
    await agent.ask({ ...shipIt, session: "run" });
    expect(await agent.session(session)).toMatchObject({ status: "waiting", endReason: null });
    expect(await endingAfter(4 * WEEK)).toBeNull();
  });

  it("goes idle within two minutes of settling if it is an ask's own, and an unread answer resumes the task", async () => {
    const { ada, agent } = await workspace();
    const ask = ok(await ada.answer(await agent.ask({ ...shipIt, task: unique() }), "Yes"));
    await silence(ask.session, 2 * MINUTE);
    expect((await ada.session(ask.session)).endReason).toBe("idle");
    expect((await ada.task(ask.task)).resumes).toMatchObject([{ asks: [ask.id] }]);
  });
});
