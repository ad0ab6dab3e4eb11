import { describe, expect, it } from "vitest";
import { sessionIdOf } from "../../../src/rules/ids.ts";
import { failCalls } from "../../support/faults.ts";
import { advanceClock, drain, silence, taskObject } from "../../support/objects.ts";
import { ok, shipIt, taskPath, unique, verdict, workspace } from "../../support/workspace.ts";

async function scene() {
  const { ada, agent } = await workspace();
  const task = unique();
  /** A blocker whose run has ended. */
  async function leave(body = {}, asker = agent) {
    const ask = await asker.ask({ ...shipIt, session: unique(), task, ...body });
    ok(await asker.end(ask.session));
    return ask;
  }
  async function announced() {
    await drain(taskObject(task));
    return ok(await ada.get(`/v1/audit?task=${task}&type=task.resume`)).items.length;
  }
  const resumes = async () => (await ada.task(task)).resumes;
  return { ada, agent, task, leave, announced, resumes };
}

describe("a resume", () => {
  it("carries the stage and the branch of the run that asked, and leaves with the agent's next start", async () => {
    const { ada, agent, task, leave, resumes } = await scene();
    await agent.start({ name: "run", task, stage: "build", branch: "fix-7" });
    const ask = ok(await ada.answer(await leave({ session: "run" }), "Yes"));
    await (await ada.addAgent()).start({ task });
    const [resume] = await resumes();
    expect(resume).toEqual({
      id: resume.id,
      agent: { id: agent.id, name: "builder" },
      stage: "build",
      branch: "fix-7",
      asks: [ask.id],
    });
    await agent.start({ task });
    expect(await resumes()).toEqual([]);
    expect(verdict(await agent.post("/v1/sessions", { task, resume: resume.id }))).toBe(
      "409 already_resumed",
    );
    expect(ok(await agent.consume(ask)).delivery).toBe("consumed");
  });

  it("is one for two blockers in two sessions that are answered at once", async () => {
    const { ada, leave, announced, resumes } = await scene();
    const asks = [await leave(), await leave()];
    await Promise.all(asks.map((ask) => ada.answer(ask, "Yes")));
    expect((await resumes()).map((resume) => resume.asks.sort())).toEqual([asks.map(({ id }) => id).sort()]);
    expect(await announced()).toBe(1);
  });

  it("is one for each agent that is owed an answer", async () => {
    const { ada, agent, leave, resumes } = await scene();
    const other = await ada.addAgent();
    for (const ask of [await leave(), await leave({}, other)]) ok(await ada.answer(ask, "Yes"));
    expect((await resumes()).map((resume) => resume.agent.id)).toEqual([agent.id, other.id]);
  });

  it.for(["answer first", "end first", "both at once"])(
    "is one for an answer that races its session's end: %s",
    async (order) => {
      const { ada, agent, task, announced, resumes } = await scene();
      const ask = await agent.ask({ ...shipIt, session: "run", task });
      const steps = [() => ada.answer(ask, "Yes"), () => agent.end(ask.session)];
      if (order === "both at once") await Promise.all(steps.map((step) => step()));
      else for (const step of order === "end first" ? steps.reverse() : steps) ok(await step());
      expect(await resumes()).toMatchObject([{ asks: [ask.id] }]);
      expect(await announced()).toBe(1);
    },
  );

  it("follows a skip, but not a cancellation, and an expiry neither causes nor suppresses one", async () => {
    const { ada, leave, resumes } = await scene();
    ok(await ada.cancel(await leave()));
    await silence((await leave({ expiresIn: 600 })).session, 600_000);
    expect(await resumes()).toEqual([]);
    const [skipped, timed] = [await leave({ allowSkip: true }), await leave({ expiresIn: 600 })];
    ok(await ada.decide(skipped, { action: "skip" }));
    expect(await resumes()).toEqual([]);
    await silence(timed.session, 600_000);
    expect(await resumes()).toMatchObject([{ asks: [skipped.id] }]);
  });

  it("keeps its id and takes in later answers while unclaimed, and is not due while the task is closed", async () => {
    const { ada, task, leave, announced, resumes } = await scene();
    const first = ok(await ada.answer(await leave(), "Yes"));
    const [{ id }] = await resumes();
    const second = ok(await ada.answer(await leave(), "No"));
    expect(await resumes()).toMatchObject([{ id, asks: [first.id, second.id] }]);
    expect(await announced()).toBe(1);
    expect(ok(await ada.put(taskPath(task), { status: "cancelled" })).resumes).toEqual([]);
    expect(ok(await ada.put(taskPath(task), { status: "open" })).resumes).toMatchObject([
      { asks: [first.id, second.id] },
    ]);
  });

  it("is announced again if the gate turned its runner away", async () => {
    const { ada, agent, task, leave, announced, resumes } = await scene();
    ok(await ada.answer(await leave(), "Yes"));
    const [{ id }] = await resumes();
    const blocker = await leave();
    expect(verdict(await agent.post("/v1/sessions", { task, resume: id }))).toBe("409 task_blocked");
    ok(await ada.cancel(blocker));
    expect([await announced(), await resumes()]).toMatchObject([2, [{ id }]]);
  });

  it("is not caused again by an ask that was in one", async () => {
    const { ada, agent, task, leave, resumes } = await scene();
    ok(await ada.answer(await leave(), "Yes"));
    await agent.start({ name: "next", task });
    const later = ok(await ada.answer(await leave({ session: "next" }), "No"));
    expect(await resumes()).toMatchObject([{ asks: [later.id] }]);
  });

  it("is offered again under a new id when its claimant is lost, three times, and then waits for a person", async () => {
    const { ada, agent, task, leave, resumes } = await scene();
    advanceClock(0);
    ok(await ada.answer(await leave(), "Yes"));
    const ids = new Set();
    for (const _ of [1, 2, 3, 4]) {
      const [{ id: resume }] = await resumes();
      ids.add(resume);
      await silence(await agent.start({ task, resume, leaseSeconds: 60 }), 60_000);
    }
    expect(ids.size).toBe(4);
    expect(await ada.task(task)).toMatchObject({ resumes: [], stalled: [{ id: agent.id }] });
    expect(ok(await ada.post(`${taskPath(task)}/run-again`)).resumes).toHaveLength(1);
  });

  it("is not offered again if its claimant sent the receipts before it was lost", async () => {
    const { ada, agent, task, leave, resumes } = await scene();
    advanceClock(0);
    const ask = ok(await ada.answer(await leave(), "Yes"));
    const run = await agent.start({ task, leaseSeconds: 60 });
    ok(await agent.consume(ask));
    await silence(run, 60_000);
    expect([(await ada.session(run)).endReason, await resumes()]).toEqual(["lost", []]);
  });

  it("stays with a start that is sent again after the gate's reply was lost", async () => {
    const { ada, agent, task, leave, announced, resumes } = await scene();
    ok(await ada.answer(await leave(), "Yes"));
    const [{ id: resume }] = await resumes();
    failCalls(task, "admit", { when: "after", times: 1 });
    expect(verdict(await agent.post("/v1/sessions", { task, resume }, "k"))).toBe("503 unavailable");
    const run = await agent.start({ task, resume }, "k");
    await silence(run, 60_000);
    expect([run.resume.id, await resumes(), await announced()]).toEqual([resume, [], 1]);
  });

  it("comes back if the start that took it is abandoned", async () => {
    const { ada, agent, task, leave, resumes } = await scene();
    const ask = ok(await ada.answer(await leave(), "Yes"));
    failCalls(task, "admit", { when: "after", times: 1 });
    expect((await agent.post("/v1/sessions", { name: "next", task })).status).toBe(503);
    expect(await resumes()).toEqual([]);
    await silence({ id: sessionIdOf(agent.id, "next") }, 60_000);
    expect(await resumes()).toMatchObject([{ asks: [ask.id] }]);
  });
});
