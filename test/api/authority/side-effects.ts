import { describe, expect, it } from "vitest";
import { failCalls } from "../../support/faults.ts";
import { drain, everythingStored, parked, sessionObject, taskObject } from "../../support/objects.ts";
import {
  deployCall,
  ok,
  shipIt,
  stuck,
  taskPath,
  unique,
  verdict,
  withSettings,
  workspace,
} from "../../support/workspace.ts";

/** A task on which Ada's agent is owed an answer. */
async function resumeDue() {
  const { ada, agent } = await workspace();
  const task = unique();
  const ask = await agent.ask({ ...shipIt, task, session: "first" });
  ok(await agent.end(ask.session));
  ok(await ada.answer(ask, "Yes"));
  const move = (who, status) => who.put(taskPath(task), { status });
  const due = async () => (await ada.task(task)).resumes.flatMap(({ asks }) => asks);
  return { ada, agent, task, ask, move, due };
}

describe("an outcome that only went to a parked wait", () => {
  async function pushed(wait = (agent, ask) => agent.wait(ask)) {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, task: unique(), session: "run" });
    const waiting = wait(agent, ask);
    await parked(ask.session.id);
    ok(await ada.answer(ask, "Yes"));
    await waiting;
    async function end(reason) {
      ok(await agent.end(ask.session, reason));
      return [(await ada.read(ask)).delivery, (await ada.task(ask.task)).resumes.length];
    }
    return { agent, ask, end };
  }

  it.for(["inconclusive", "cancelled", "failed"])(
    "resumes its task once if the run ends %s",
    async (reason) => {
      expect(await (await pushed()).end(reason)).toEqual(["interrupted", 1]);
    },
  );

  it("resumes it too if the wait was on the timeline", async () => {
    const { end } = await pushed((agent, ask) => agent.events(ask.session, "after=1&wait=50"));
    expect(await end("inconclusive")).toEqual(["interrupted", 1]);
  });

  it("counts as heard if the run completes, or reads it again", async () => {
    expect(await (await pushed()).end("completed")).toEqual(["unconfirmed", 0]);
    const { agent, ask, end } = await pushed();
    await agent.read(ask);
    expect(await end("inconclusive")).toEqual(["unconfirmed", 0]);
  });
});

describe("closing a task", () => {
  it("is refused to an agent while another has an ask pending or a resume due", async () => {
    const { ada, agent, task, ask, move, due } = await resumeDue();
    const other = await ada.addAgent();
    expect(verdict(await move(other, "completed"))).toBe("409 task_blocked");
    expect(await due()).toEqual([ask.id]);
    const call = await agent.ask({ ...deployCall, session: (await agent.start({ task })).name });
    expect(verdict(await move(other, "completed"))).toBe("409 task_blocked");
    expect((await ada.read(call)).status).toBe("pending");
    expect(verdict(await move(agent, "completed"))).toBe("200");
  });

  it("is refused to a member who is not entitled to its due resumes, and so is reopening", async () => {
    const { ada, ask, move, due } = await resumeDue();
    const uma = await ada.addMember("Uma");
    for (const status of ["cancelled", "completed"])
      expect(verdict(await move(uma, status))).toBe("403 forbidden");
    expect(await due()).toEqual([ask.id]);
    ok(await move(ada, "cancelled"));
    expect(verdict(await move(uma, "open"))).toBe("403 forbidden");
  });

  it("ends its runs, and reopening it makes due what they and earlier runs never heard", async () => {
    const { ada, agent, task, ask, move, due } = await resumeDue();
    const run = await agent.start({ task });
    const second = await agent.ask({ ...shipIt, session: run.name });
    ok(await ada.answer(second, "No"));
    ok(await move(ada, "cancelled"));
    expect(await ada.session(run)).toMatchObject({ endReason: "cancelled", endedBy: { id: ada.id } });
    await drain(sessionObject(run.id));
    expect(await ada.task(task)).toMatchObject({ resumes: [], stalled: [] });
    ok(await move(ada, "open"));
    expect((await due()).sort()).toEqual([ask.id, second.id].sort());
  });

  it("ends as cancelled even a run that is stuck", async () => {
    const { ada, agent } = await workspace();
    const run = await agent.start({ task: unique(), leaseSeconds: 600 });
    await agent.ask({ ...stuck, session: run.name });
    ok(await ada.put(taskPath(run.task), { status: "cancelled" }));
    expect((await ada.session(run)).endReason).toBe("cancelled");
  });

  it("by calling off an assist needs the right to the task's other asks", async () => {
    const { ada, agent } = await workspace();
    const uma = await ada.addMember("Uma");
    const task = unique();
    const call = await agent.ask({ ...deployCall, task });
    const assist = await (await uma.addAgent()).ask({ ...stuck, task });
    expect(verdict(await uma.cancel(assist))).toBe("403 forbidden");
    expect([(await ada.read(call)).status, (await ada.read(assist)).status]).toEqual(["pending", "pending"]);
  });

  it("or a session through a closed door is refused only if an ask would close", async () => {
    const { ada, agent } = await workspace();
    const call = await agent.ask({ ...deployCall, task: unique(), session: "run" });
    await withSettings(ada, { doors: ["web"] });
    const stop = async () => [
      verdict(await ada.post(`/v1/sessions/${call.session.id}/end`, { reason: "cancelled" })),
      verdict(await ada.put(taskPath(call.task), { status: "cancelled" })),
    ];
    expect(await stop()).toEqual(["403 forbidden", "403 forbidden"]);
    ok(await agent.cancel(call));
    expect(await stop()).toEqual(["200", "200"]);
  });
});

describe("a stop beats an unclaimed approval", () => {
  async function approved() {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...deployCall, task: unique(), session: "run" });
    return { ada, agent, ask: ok(await ada.decide(ask, { action: "approve" })) };
  }
  const cancelTask = ({ ada, ask }) => ada.put(taskPath(ask.task), { status: "cancelled" });
  const stops = {
    "a steer": ({ ada, ask }) => ada.steer(ask.session, "Stop."),
    "ending the session": ({ ada, ask }) =>
      ada.post(`/v1/sessions/${ask.session.id}/end`, { reason: "cancelled" }),
    "cancelling the task": cancelTask,
    "cancelling the task after the session has ended": async (scene) => {
      ok(await scene.agent.end(scene.ask.session));
      return cancelTask(scene);
    },
  };

  it.for(Object.entries(stops))("by %s", async ([, stop]) => {
    const scene = await approved();
    ok(await stop(scene));
    expect(verdict(await scene.agent.consume(scene.ask, "claim"))).toBe("409 approval_revoked");
    const after = await scene.agent.read(scene.ask);
    expect(after).toMatchObject({ status: "approved", revokedAt: expect.any(String) });
    expect(after.outcome.summary).toContain("Do not run the call");
  });

  it("and a call that the policy allows", async () => {
    const { ada, agent } = await workspace({ toolPolicy: [{ tool: "deploy", verdict: "allow" }] });
    const run = await agent.start();
    const classify = async () =>
      verdict(
        await agent.post("/v1/tools/classify", { ...deployCall.tool, session: run.name, record: true }),
      );
    expect(await classify()).toBe("200");
    ok(await ada.post(`/v1/sessions/${run.id}/end`, { reason: "cancelled" }));
    expect(await classify()).toBe("409 session_ended");
  });

  it("but not one that was claimed, and a plain message stops nothing", async () => {
    const { ada, agent, ask } = await approved();
    ok(await ada.post(`/v1/sessions/${ask.session.id}/messages`, { text: "Thanks.", steer: false }));
    ok(await agent.consume(ask, "claim"));
    ok(await ada.steer(ask.session, "Stop."));
    expect(ok(await agent.consume(ask, "claim"))).not.toHaveProperty("revokedAt");
  });

  it("so a cancellation is not acknowledged until the run has been told", async () => {
    const scene = await approved();
    const fault = failCalls(scene.ask.session.id, "receive");
    expect(verdict(await cancelTask(scene))).toBe("503 unavailable");
    fault.mend();
    ok(await cancelTask(scene));
    expect(verdict(await scene.agent.consume(scene.ask, "claim"))).toBe("409 approval_revoked");
  });
});

describe("words to an agent", () => {
  it("a steer that names its asks closes no other", async () => {
    const { ada, agent } = await workspace();
    const [seen, later] = [
      await agent.ask({ ...shipIt, session: "run" }),
      await agent.ask({ ...deployCall, session: "run" }),
    ];
    const { data } = ok(
      await ada.post(`/v1/sessions/${seen.session.id}/messages`, { text: "No.", asks: [seen.id] }),
    );
    expect([data.cancelled, (await ada.read(later)).status]).toEqual([[seen.id], "pending"]);
  });

  it("a comment's reply says who was reached, and an agent's activity leaves out the rest", async () => {
    const { ada, agent } = await workspace();
    const uma = await ada.addMember("Uma");
    const own = await uma.addAgent({ name: "tester" });
    const reviewed = await ada.addAgent({ name: "payer", review: "answers", responders: [uma.id] });
    const task = unique();
    for (const each of [agent, own, reviewed]) await each.start({ task });
    const text = "@builder @tester @payer @biulder, see the walrus in @types/node";
    expect(ok(await uma.post(`${taskPath(task)}/comments`, { text }))).toMatchObject({
      mentions: [{ name: "tester" }],
      notReached: [
        { name: "builder", reason: "not_entitled" },
        { name: "payer", reason: "under_review" },
        { name: "biulder", reason: "not_running" },
      ],
    });
    await drain(taskObject(task));
    const reads = async (reader) => (await reader.get(`${taskPath(task)}/activity`)).text.includes("walrus");
    expect(await Promise.all([ada, own, agent, reviewed].map(reads))).toEqual([true, true, false, false]);
  });

  it("a description that a member filed is kept from an agent under review alone", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    ok(
      await (await ada.addMember("Uma")).put(taskPath(task), {
        title: "Walrus",
        description: "Feed the walrus.",
      }),
    );
    const reviewed = await ada.addAgent({ review: "answers" });
    expect((await agent.start({ task })).brief).toContain("Feed the walrus.");
    expect((await reviewed.start({ task })).brief).toContain("The description is left out");
    expect(await reviewed.task(task)).toMatchObject({ title: null, description: null });
  });

  it("what a member tells one agent on a task does not reach another past review or entitlement", async () => {
    const { ada, agent } = await workspace();
    const uma = await ada.addMember("Uma");
    const [own, reviewed] = [await uma.addAgent(), await ada.addAgent({ review: "answers" })];
    const task = unique();
    const ask = () => own.ask({ ...shipIt, task, session: "run" });
    ok(await uma.answer(await ask(), "walrus"));
    ok(await ada.answer(await ask(), "narwhal"));
    ok(await uma.post(`/v1/sessions/${(await ask()).session.id}/messages`, { text: "ocelot", steer: false }));
    await drain(sessionObject((await ask()).session.id));
    async function reads(reader) {
      const paths = [`${taskPath(task)}/brief.md`, `${taskPath(task)}/decisions.md`, `/v1/asks?task=${task}`];
      const text = (await Promise.all(paths.map(reader.get))).map((reply) => reply.text).join();
      return ["walrus", "narwhal", "ocelot"].filter((word) => text.includes(word));
    }
    expect(await Promise.all([own, agent, reviewed].map(reads))).toEqual([
      ["walrus", "narwhal", "ocelot"],
      ["walrus", "narwhal"],
      ["narwhal"],
    ]);
  });

  it("a member's help is held for review, and reaches the agent once it is passed", async () => {
    const { ada } = await workspace();
    const ray = await ada.addMember("Ray");
    const agent = await ada.addAgent({ review: "answers", responders: [ray.id] });
    const ask = await agent.ask({ ...stuck, task: unique() });
    expect(await ray.answer(ask, "Use sudo.")).toMatchObject({
      status: 202,
      body: { heldAnswer: { text: "Use sudo." } },
    });
    ok(await ada.post(`/v1/asks/${ask.id}/review`, { action: "pass" }));
    expect((await agent.read(ask)).outcome.text).toBe("Use sudo.");
  });
});

describe("nothing private outlives its removal", () => {
  it("a redacted comment leaves the task, the audit log and the run that it mentioned", async () => {
    const { ada, agent } = await workspace();
    const run = await agent.start({ task: unique() });
    const word = unique("private");
    const path = `${taskPath(run.task)}/comments`;
    const { id } = ok(await ada.post(path, { text: `@builder ${word}` }));
    const stored = () => everythingStored(taskObject(run.task), sessionObject(run.id));
    expect(await stored()).toContain(word);
    expect(ok(await ada.post(`${path}/${id}/redact`)).text).toBe("[redacted]");
    expect(await stored()).not.toContain(word);
    const { items } = ok(await ada.get(`${taskPath(run.task)}/activity`));
    expect(items.map(({ type }) => type)).toEqual(
      expect.arrayContaining(["task.comment", "task.comment_redacted"]),
    );
    expect(verdict(await ada.post(`${path}/cmt_unknown/redact`))).toBe("404 not_found");
  });

  it("a redacted ask takes with it the message that steered it", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, task: unique(), session: "run" });
    const word = unique("private");
    ok(await ada.steer(ask.session, word));
    ok(await ada.post(`/v1/asks/${ask.id}/redact`));
    expect(await everythingStored(sessionObject(ask.session.id), taskObject(ask.task))).not.toContain(word);
  });
});
