import { describe, expect, it } from "vitest";
import { modelOf } from "../../mcp/client.ts";
import { failCalls } from "../../support/faults.ts";
import { refund, team } from "../../support/finance.ts";
import { advanceClock, drain, sessionObject, taskObject } from "../../support/objects.ts";
import { deployCall, ok, taskPath, unique, verdict, workspace } from "../../support/workspace.ts";

const approve = { action: "approve" };

/** An approval with `blocksTask`, whose run has ended. */
async function left(people, call = deployCall) {
  const { ada, agent } = people ?? (await workspace());
  const task = unique();
  const ask = await agent.ask({ ...call, session: unique(), task, blocksTask: true });
  expect(ok(await agent.end(ask.session)).endReason).toBe("inconclusive");
  const due = async () => (await ada.task(task)).resumes.flatMap(({ asks }) => asks);
  const brief = async (reader = agent) => (await reader.get(`${taskPath(task)}/brief.md`)).text;
  return { ada, agent, task, ask, due, brief };
}

describe("an approval with blocksTask", () => {
  it("needs a task", async () => {
    const { agent } = await workspace();
    const { body } = await agent.post("/v1/asks", { ...deployCall, blocksTask: true });
    expect(body.errors).toEqual([{ path: "task", message: expect.stringContaining("blocksTask") }]);
  });

  it("outlives its session, holds the gate, resumes the task, and is claimed once", async () => {
    const { ada, agent, task, ask, due, brief } = await left();
    expect((await agent.post("/v1/sessions", { task })).body).toMatchObject({
      code: "task_blocked",
      asks: [{ id: ask.id, tool: { name: "deploy" } }],
    });
    const approved = ok(await ada.decide(ask, approve));
    expect(await due()).toEqual([ask.id]);
    const run = await agent.start({ task });
    expect(run.resume.asks).toEqual([ask.id]);
    expect(run.brief).toContain(
      `> Call deploy\n\n_Ada approved the call._ It has not run. Do not ask again: run \`holdpoint wait ${ask.id}`,
    );
    const claims = await Promise.all(["a", "b"].map((claim) => agent.consume(approved, claim)));
    expect(claims.map(verdict).sort()).toEqual(["200", "409 already_consumed"]);
    expect(await brief()).toContain("the call may have run");
    ok(
      await agent.post(`/v1/asks/${ask.id}/result`, {
        claim: claims[0].status === 200 ? "a" : "b",
        ok: true,
      }),
    );
    expect(await brief()).toContain("the call succeeded");
    ok(await agent.end(run, "failed"));
    expect(await ada.task(task)).toMatchObject({ status: "open", resumes: [], stalled: [] });
  });

  it("is claimed through MCP by the run that it resumes", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    const asked = await modelOf(agent).call("request_approval", {
      tool: deployCall.tool,
      task,
      blocksTask: true,
      wait: 0,
    });
    expect(asked.text).toContain("end your turn");
    ok(await agent.end((await ada.read(asked)).session));
    ok(await ada.decide(asked, approve));
    const next = modelOf(agent);
    expect(await next.call("wait", { id: asked.id })).toMatchObject({
      status: "approved",
      arguments: { env: "production" },
    });
    expect((await next.call("wait", { id: asked.id })).status).toBe("already_used");
  });

  it("shows nothing of its call to another agent on the task", async () => {
    const { ada, task, ask, brief } = await left();
    const other = await ada.addAgent();
    expect((await other.post("/v1/sessions", { task })).body).toMatchObject({
      code: "task_blocked",
      asks: [],
    });
    ok(await ada.decide(ask, approve));
    expect(await brief(other)).toContain("None yet");
    expect((await other.get(`${taskPath(task)}/decisions.md`)).text).not.toContain("deploy");
  });

  it("resumes the task if its run read the approval, and ended without claiming it", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...deployCall, session: "run", task: unique(), blocksTask: true });
    ok(await ada.decide(ask, approve));
    await agent.read(ask);
    ok(await agent.end(ask.session));
    expect((await ada.task(ask.task)).resumes).toMatchObject([{ asks: [ask.id] }]);
  });

  it.for([
    ["rejected", (ada, ask) => ada.decide(ask, { action: "reject" }), 1],
    ["steered", (ada, ask) => ada.steer(ask.session, "Use staging"), 1],
    ["called off", (ada, ask) => ada.cancel(ask), 0],
  ])("opens the gate once it is %s, and the brief says not to run it", async ([, act, resumes]) => {
    const { ada, task, ask, due, brief } = await left();
    ok(await act(ada, ask));
    expect([(await ada.task(task)).status, (await due()).length]).toEqual(["open", resumes]);
    expect(await brief()).toContain("Do not run the call.");
  });

  it("holds the gate until its quorum is reached, and its time to undo is over", async () => {
    const people = await team();
    const { ada, task, ask, due } = await left(people, refund(50_000));
    ok(await people.fay.decide(ask, approve));
    ok(await people.finn.decide(ask, { ...approve, undoSeconds: 5 }));
    expect([(await ada.task(task)).status, await due()]).toEqual(["blocked", []]);
    advanceClock(6000);
    await ada.read(ask);
    await drain(sessionObject(ask.session.id));
    expect(await due()).toEqual([ask.id]);
  });

  it.for([
    ["takes it back", ({ ada, ask }) => ada.post(`/v1/asks/${ask.id}/revoke`)],
    ["cancels the task", ({ ada, task }) => ada.put(taskPath(task), { status: "cancelled" })],
    [
      "stops the resumed run",
      ({ ada }, run) => ada.post(`/v1/sessions/${run.id}/end`, { reason: "cancelled" }),
    ],
    ["steers the resumed run", ({ ada }, run) => ada.steer(run, "Wait for Monday")],
  ])("cannot be claimed once a person %s", async ([, stop]) => {
    const scene = await left();
    const { ada, agent, task, ask, due, brief } = scene;
    const approved = ok(await ada.decide(ask, approve));
    ok(await stop(scene, await agent.start({ task })));
    expect(verdict(await agent.consume(approved, "run"))).toBe("409 approval_revoked");
    await drain(sessionObject(ask.session.id));
    expect(await brief()).toContain("revoked. Do not run the call.");
    expect(await due()).toEqual([]);
    expect((await ada.task(task)).stalled).toEqual([]);
  });

  it.for([
    [
      "its task is reopened",
      async ({ ada, task, approve }) => {
        await approve();
        for (const status of ["cancelled", "open"]) ok(await ada.put(taskPath(task), { status }));
      },
    ],
    [
      "the task's other blocker is called off",
      async ({ ada, agent, task, ask, approve }) => {
        const other = await agent.ask({ ...deployCall, session: unique(), task, blocksTask: true });
        await approve();
        ok(await ada.post(`/v1/asks/${ask.id}/revoke`));
        ok(await ada.cancel(other));
      },
    ],
    [
      "the run that it resumed has failed",
      async ({ ada, agent, task, ask, approve }) => {
        await approve();
        const run = await agent.start({ task });
        ok(await ada.post(`/v1/asks/${ask.id}/revoke`));
        ok(await agent.end(run, "failed"));
      },
    ],
  ])("is owed to no run once it is revoked, though %s", async ([, play]) => {
    const scene = await left();
    const { ada, task, ask } = scene;
    await play({ ...scene, approve: async () => ok(await ada.decide(ask, approve)) });
    await drain(sessionObject(ask.session.id));
    expect(await ada.task(task)).toMatchObject({ status: "open", resumes: [], stalled: [] });
  });

  it.for([
    ["report", ({ task }) => task],
    ["receive", ({ ask }) => ask.session.id],
  ])(
    "has a stop of the resumed run confirmed only once it is revoked, when %s fails",
    async ([method, nameOf]) => {
      const scene = await left();
      const { ada, agent, task, ask } = scene;
      const approved = ok(await ada.decide(ask, approve));
      const run = await agent.start({ task });
      const stop = () => ada.post(`/v1/sessions/${run.id}/end`, { reason: "cancelled" });
      const fault = failCalls(nameOf(scene), method);
      expect(verdict(await stop())).toBe("503 unavailable");
      fault.mend();
      ok(await stop());
      expect(verdict(await agent.consume(approved, "run"))).toBe("409 approval_revoked");
    },
  );

  it("is not revoked by a stop that came before the approval, or of another agent's run", async () => {
    const { ada, agent } = await workspace();
    const [task, other] = [unique(), await ada.addAgent()];
    const [sibling, stranger] = [await agent.start({ task }), await other.start({ task })];
    const [late, ask] = await Promise.all(
      [sibling.name, "asker"].map((session) => agent.ask({ ...deployCall, session, task, blocksTask: true })),
    );
    ok(await agent.end(ask.session));
    ok(await ada.post(`/v1/sessions/${sibling.id}/end`, { reason: "cancelled" }));
    advanceClock(10);
    const approved = [ok(await ada.decide(ask, approve)), ok(await ada.decide(late, approve))];
    ok(await ada.steer(stranger, "Hurry up"));
    await drain(taskObject(task));
    for (const each of approved) expect(verdict(await agent.consume(each, "run"))).toBe("200");
  });

  it("starts no new run once a stop of its own run has revoked it", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...deployCall, session: "run", task: unique(), blocksTask: true });
    ok(await ada.decide(ask, approve));
    ok(await ada.post(`/v1/sessions/${ask.session.id}/end`, { reason: "cancelled" }));
    expect(await ada.task(ask.task)).toMatchObject({ status: "open", resumes: [] });
  });
});
