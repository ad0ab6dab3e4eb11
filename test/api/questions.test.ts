import { evictDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { advanceClock, parked, sessionObject } from "../support/objects.ts";
import { ok, request, shipIt, stuck, unique, workspace } from "../support/workspace.ts";

describe("a question", () => {
  it("wakes the agent with a person's answer", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    const waiting = agent.wait(ask);
    await parked(ask.session.id);
    ok(await ada.answer(ask, "Yes"));
    const { status, outcome, delivery } = await waiting;
    expect({ status, delivery }).toEqual({ status: "answered", delivery: "unconfirmed" });
    expect(outcome).toMatchObject({
      by: { type: "member", name: "Ada" },
      via: "api",
      answers: { q1: { selected: ["o1"], labels: ["Yes"] } },
    });
    await expect
      .poll(() => ada.list(`agentId=${agent.id}`))
      .toMatchObject([{ id: ask.id, status: "answered" }]);
  });

  it("wakes a wait whose session was evicted", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    const waiting = agent.wait(ask);
    await parked(ask.session.id);
    await evictDurableObject(sessionObject(ask.session.id));
    await ada.answer(ask, "No");
    expect((await waiting).outcome.answers.q1.labels).toEqual(["No"]);
  });

  it("tells a late answer that the ask expired, though no alarm has rung", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, expiresIn: 600 });
    advanceClock(600_000);
    expect(await ada.answer(ask, "Yes")).toMatchObject({ status: 409, body: { ask: { status: "expired" } } });
  });

  it("blocks its task, which resumes after the answer", async () => {
    const { ada, agent } = await workspace();
    const task = unique("org/repo#7");
    const ask = await agent.ask({ ...stuck, task });
    expect((await agent.post("/v1/sessions", { task })).body).toMatchObject({
      code: "task_blocked",
      asks: [{ id: ask.id }],
    });
    ok(await ada.answer(ask, "Use the migrator role."));
    const [resume] = ok(await agent.get("/v1/resumes?wait=30")).items;
    const run = await agent.start({ task, resume: resume.id });
    expect(run.brief).toContain("Use the migrator role.");
    await expect.poll(async () => ok(await ada.get("/v1/audit?type=task.resumed")).items).toHaveLength(1);
    ok(await ada.delete(`/v1/agents/${agent.id}`));
    expect((await agent.get("/v1/me")).status).toBe(401);
  });
});

it("serves its OpenAPI document to anyone", async () => {
  expect(Object.keys(ok(await request("GET", "/openapi.json")).paths)).toContain("/v1/asks/{id}/answer");
});
