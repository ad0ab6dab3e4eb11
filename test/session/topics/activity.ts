import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { recordsOf } from "../../../src/records/database.ts";
import { countWaiting } from "../../../src/records/runs.ts";
import { stateOf } from "../../../src/rules/session/board.ts";
import { guestOf, toGuest } from "../../support/guests.ts";
import { advanceClock, drain, sessionObject } from "../../support/objects.ts";
import {
  deployCall,
  madeUpToken,
  ok,
  shipIt,
  taskPath,
  unique,
  verdict,
  workspace,
} from "../../support/workspace.ts";

const MINUTE = 60_000;

async function scene() {
  const { ada, agent } = await workspace();
  const say = async (activity, more) =>
    ok(await agent.post("/v1/sessions/activity", { session: "run", activity, ...more }));
  const run = await say("working");
  /** The run's activity, which its own page and the list that filters by it must agree on. */
  async function shown() {
    const { activity } = await ada.session(run);
    await drain(sessionObject(run.id));
    const listed = async (wanted) =>
      ok(await ada.get(`/v1/sessions?agentId=${agent.id}&activity=${wanted}`)).items;
    expect(await listed(activity)).toMatchObject([{ id: run.id, activity }]);
    expect(await listed(activity === "silent" ? "working" : "silent")).toEqual([]);
    return activity;
  }
  return { ada, agent, run, say, shown, ask: (body) => agent.ask({ ...body, session: "run" }) };
}

describe("the page tells the truth", () => {
  it("a run is shown as working only while it is heard from", async () => {
    const { ada, agent, run, say, shown } = await scene();
    advanceClock(14 * MINUTE);
    await agent.session(run);
    const heard = new Date().toISOString();
    advanceClock(14 * MINUTE);
    expect(await shown()).toBe("working");
    advanceClock(MINUTE);
    expect(await shown()).toBe("silent");
    expect(await ada.session(run)).toMatchObject({ status: "running", lastHeardAt: heard });
    await say("working");
    expect(await shown()).toBe("working");
  });

  it("a run that waits needs you however long, and is silent if nobody takes the answer", async () => {
    const { ada, ask, shown } = await scene();
    const call = await ask(deployCall);
    advanceClock(60 * MINUTE);
    expect(await shown()).toBe("needs_you");
    ok(await ada.decide(call, { action: "approve" }));
    expect(await shown()).toBe("silent");
  });

  it("a run that waits only for a guest does not need you", async () => {
    const { ada, agent, ask, shown } = await scene();
    const change = async (body) => ok(await ada.patch(`/v1/agents/${agent.id}`, body));
    await change({ toolPolicy: [toGuest("deploy")], review: "answers" });
    await ask({ ...shipIt, guest: "cust_42", blocking: false });
    advanceClock(60 * MINUTE);
    expect(await shown()).toBe("silent");
    const call = await ask({ ...deployCall, guest: "cust_42" });
    const question = await ask({ ...shipIt, guest: "cust_42" });
    async function state() {
      expect(await shown()).toBe("needs_you");
      return stateOf(ok(await ada.get(`/v1/sessions/${call.session.id}`)));
    }
    const needed = async () => [await state(), await countWaiting(recordsOf(env), reader, Date.now(), "all")];
    const reader = { type: "member", role: "member", agentIds: [agent.id] };
    expect(await needed()).toEqual(["Waiting for a guest", 0]);
    ok(await ada.post(`/v1/asks/${call.id}/reassign`, { to: [ada.id] }));
    expect(await needed()).toEqual(["Needs you", 1]);
    ok(await ada.decide(call, { action: "approve" }));
    expect(await state()).toBe("Waiting for a guest");
    expect(verdict(await (await guestOf(ada, agent, "cust_42")).answer(question, "Yes"))).toBe("202");
    expect(await state()).toBe("Needs you");
  });

  it("a run that a person stops leaves no card open, and its agent learns of it", async () => {
    const { ada, run, ask, say, shown } = await scene();
    const asks = [await ask(deployCall), await ask({ question: "Anything else?", followUp: true })];
    ok(await ada.post(`/v1/sessions/${run.id}/end`, { reason: "cancelled" }));
    for (const each of asks) expect((await ada.read(each)).status).toBe("cancelled");
    expect(await say("working")).toMatchObject({ activity: "ended", endedBy: { id: ada.id } });
    expect(await shown()).toBe("ended");
  });
});

describe("a coding agent's run", () => {
  it("is turn_over with a follow-up, which blocks no task, until a reply continues it", async () => {
    const { ada, ask, say, shown } = await scene();
    const followUp = { question: "Anything else?", followUp: true, task: unique() };
    const first = await ask(followUp);
    expect([await shown(), (await ada.task(first.task)).status]).toEqual(["turn_over", "open"]);
    ok(await ada.answer(first, "Add tests."));
    expect(await shown()).toBe("working");
    ok(await ada.decide(await ask(followUp), { action: "skip" }));
    expect(await shown()).toBe("turn_over");
    expect(await say("needs_you", { detail: "The terminal is waiting." })).toMatchObject({
      activity: "needs_you",
      activityDetail: "The terminal is waiting.",
    });
  });

  it("says where it works and what was said, masked, and to the entitled alone", async () => {
    const { ada, run, ask } = await scene();
    const token = madeUpToken();
    const asked = await ask({
      ...shipIt,
      task: unique(),
      workplace: { repository: `https://${token}@example.com/shop.git`, branch: "main" },
      conversation: { lastPrompt: `Use ${token} to deploy`, lastMessage: "Done." },
    });
    expect(JSON.stringify([asked, await ada.session(run)])).not.toContain(token);
    expect((await ada.read(asked)).conversation).toEqual({
      lastPrompt: "Use *** to deploy",
      lastMessage: "Done.",
    });
    expect((await ada.session(run)).workplace.branch).toBe("main");
    expect(await (await ada.addMember("Uma")).read(asked)).not.toHaveProperty("conversation");
    expect((await ask({ ...shipIt, conversation: "c-17" })).warnings).toEqual([
      expect.stringContaining("conversation"),
    ]);
  });
});

describe("asking for a run", () => {
  it("makes one resume, which later requests join, and whose brief has their words", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    const request = (text, key) => ada.post(`${taskPath(task)}/runs`, { agentId: agent.id, text }, key);
    const first = await request("Fix the login.", "one");
    expect(first).toMatchObject({ status: 201, body: { task, asks: [], agent: { id: agent.id } } });
    expect(ok(await request("And the logout.")).id).toBe(first.body.id);
    await expect.poll(async () => ok(await agent.get("/v1/resumes")).items).toEqual([first.body]);
    const { brief } = await agent.start({ task, resume: first.body.id });
    expect(brief).toMatch(/Ada.*Fix the login\.[\s\S]*Ada.*And the logout\./);
    expect(await request("Fix the login.", "one")).toMatchObject({ status: 200, body: first.body });
    expect(verdict(await request("Something else.", "one"))).toBe("409 key_reused");
    expect((await ada.task(task)).resumes).toEqual([]);
  });

  it("needs an open gate and an agent that can run", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, task: unique() });
    const request = async (task, agentId = agent.id) =>
      verdict(await ada.post(`${taskPath(task)}/runs`, { agentId }));
    expect(await request(ask.task)).toBe("409 task_blocked");
    ok(await ada.put(taskPath(ask.task), { status: "cancelled" }));
    expect(await request(ask.task)).toBe("409 task_closed");
    expect(await request(unique(), "agt_unknown")).toBe("404 not_found");
    ok(await ada.delete(`/v1/agents/${agent.id}`));
    expect(await request(unique())).toBe("422 invalid");
  });
});
