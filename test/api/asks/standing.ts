import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { failD1 } from "../../support/faults.ts";
import { advanceClock, drain, sessionObject, silence } from "../../support/objects.ts";
import { bash, remembering, runs } from "../../support/policy.ts";
import { ok, verdict, workspace } from "../../support/workspace.ts";

const listed = async (member, agent) =>
  ok(await member.get(`/v1/standing-approvals?agentId=${agent.id}`)).items;
const statusOf = async (agent, line, more = {}) => (await agent.ask({ ...bash(line), ...more })).status;

async function remembered(duration?) {
  const { ada, agent } = await workspace();
  const ben = await ada.addMember("Ben");
  ok(await ada.patch(`/v1/agents/${agent.id}`, { responders: [ben.id] }));
  const ask = ok(await ben.decide(await agent.ask(bash("npm test")), remembering("command", duration)));
  return { ada, ben, agent, ask, id: ask.outcome.remembered };
}

describe("a standing approval", () => {
  it("approves a later call in its maker's name, to be claimed once, and counts the use", async () => {
    const { ada, ben, agent, ask, id } = await remembered();
    const { status, body: covered } = await agent.post("/v1/asks", bash("npm test -- --run"));
    expect([status, covered.status]).toEqual([201, "approved"]);
    expect(covered.outcome).toMatchObject({
      by: { id: ben.id },
      standing: id,
      arguments: covered.tool.arguments,
    });
    await drain(sessionObject(ask.session.id));
    expect([verdict(await agent.consume(covered, "a")), verdict(await agent.consume(covered, "b"))]).toEqual([
      "200",
      "409 already_consumed",
    ]);
    await drain(sessionObject(ask.session.id));
    expect(await listed(ada, agent)).toMatchObject([
      { id, uses: 1, expiresAt: null, label: "Any command like “npm test *”" },
    ]);
    expect(await listed(await ada.addMember("Cy"), agent)).toEqual([]);
  });

  it("covers no more than its label said, though the policy has changed since", async () => {
    const toolPolicy = [
      { tool: "Bash", when: [{ path: "command", op: "command", value: "git push *" }], verdict: "allow" },
    ];
    const { ada, agent } = await workspace({ toolPolicy });
    const ask = await agent.ask(bash("npm test && git push"));
    expect(ask.offers).toContainEqual({ id: "command", label: "Any command like “npm test *”" });
    ok(await ada.patch(`/v1/agents/${agent.id}`, { toolPolicy: [] }));
    expect(verdict(await ada.decide(ask, remembering("command")))).toBe("422 invalid");
  });

  it("approves the open calls that it covers, in its own session alone", async () => {
    const { ada, agent } = await workspace();
    const asks = [];
    for (const body of [
      bash("npm test"),
      bash("npm test a"),
      bash("npm publish"),
      { ...bash("npm test b"), allowRemember: false },
      { ...bash("npm test c"), session: "other" },
    ])
      asks.push(await agent.ask(body));
    expect(asks.map(({ offers }) => offers.length)).toEqual([2, 2, 2, 0, 2]);
    ok(await ada.decide(asks[0], remembering("command", 60)));
    const statuses = await Promise.all(asks.map(async (ask) => (await agent.read(ask)).status));
    expect(statuses).toEqual(["approved", "approved", "pending", "pending", "pending"]);
  });

  it("covers the call that an agent makes the moment it wakes", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(bash("npm test"));
    const next = agent.wait(ask).then(() => statusOf(agent, "npm test a"));
    ok(await ada.decide(ask, remembering("command")));
    expect(await next).toBe("approved");
  });

  it("reaches one session, or all of one agent's until it expires", async () => {
    const one = await remembered();
    expect(await statusOf(one.agent, "npm test", { session: "other" })).toBe("pending");
    ok(await one.agent.end(one.ask.session));
    await drain(sessionObject(one.ask.session.id));
    expect(await listed(one.ada, one.agent)).toEqual([]);

    const { ada, agent } = await remembered(60);
    expect(await statusOf(agent, "npm test", { session: "other" })).toBe("approved");
    expect(await statusOf(await ada.addAgent(), "npm test")).toBe("pending");
    advanceClock(60_000);
    expect([await statusOf(agent, "npm test"), await listed(ada, agent)]).toEqual(["pending", []]);
  });

  it.each([
    ["it is revoked", ({ ben, id }) => ben.delete(`/v1/standing-approvals/${id}`)],
    ["its maker is removed", ({ ada, ben }) => ada.delete(`/v1/members/${ben.id}`)],
    [
      "its maker stops responding for the agent",
      ({ ada, agent }) => ada.patch(`/v1/agents/${agent.id}`, { responders: [] }),
    ],
    [
      "a rule asks about the call",
      ({ ada, agent }) => ada.patch(`/v1/agents/${agent.id}`, { toolPolicy: [runs("npm *", "ask")] }),
    ],
    ["the run that made it is steered", ({ ada, ask }) => ada.steer(ask.session, "Stop.")],
    ["the approval that made it is taken back", ({ ada, ask }) => ada.post(`/v1/asks/${ask.id}/revoke`)],
    ["the approval that made it is redacted", ({ ada, ask }) => ada.post(`/v1/asks/${ask.id}/redact`)],
  ])("stops once %s", async (_, stop) => {
    const world = await remembered(3600);
    advanceClock(60_000);
    ok(await stop(world));
    expect(await statusOf(world.agent, "npm test", { session: "other" })).toBe("pending");
  });

  it("stays over when its session ends idle and then opens again", async () => {
    const { ada, agent, ask } = await remembered();
    await silence(ask.session, 8 * 86_400_000);
    expect(ok(await ada.get(`/v1/sessions/${ask.session.id}`)).endReason).toBe("idle");
    await agent.ask(bash("make"));
    await drain(sessionObject(ask.session.id));
    expect([await statusOf(agent, "npm test"), await listed(ada, agent)]).toEqual(["pending", []]);
  });

  it("stays revoked when its approval is written to the records again", async () => {
    const { ada, agent, ask, id } = await remembered();
    ok(await ada.delete(`/v1/standing-approvals/${id}`));
    ok(await agent.consume(ask, "claim"));
    await drain(sessionObject(ask.session.id));
    expect(await listed(ada, agent)).toEqual([]);
  });

  it("is refused whole, with its approval, if it may not be made", async () => {
    const { ada, ben, agent } = await remembered();
    const ask = await agent.ask({ ...bash("rm x"), allowEdit: true });
    const refusals = [
      await ben.decide(ask, remembering("exact", "always")),
      await (await ada.withScope("approve")).decide(ask, remembering("exact", "always")),
      await ada.decide(ask, remembering("command")),
      await ada.decide(ask, remembering("exact", 31 * 86_400)),
      await ada.decide(ask, { ...remembering("exact"), arguments: { command: "rm y" } }),
    ];
    expect(refusals.map(({ status }) => status)).toEqual([403, 403, 422, 422, 422]);
    expect([(await agent.read(ask)).status, (await listed(ada, agent)).length]).toEqual(["pending", 1]);
    expect(verdict(await ada.decide(ask, remembering("exact", "always")))).toBe("200");
  });

  it("is made only by the answer that wins, and once however often that is sent", async () => {
    const { ada, ben, agent } = await remembered();
    const ask = await agent.ask(bash("make build"));
    const answers = () =>
      Promise.all([ada, ben].map((member) => member.decide(ask, remembering("command"), "key")));
    const winner = (await answers()).find(({ status }) => status === 200).body.outcome.by;
    expect((await answers()).map(verdict).sort()).toEqual(["200", "409 already_settled"]);
    expect((await listed(ada, agent)).filter(({ askId }) => askId === ask.id)).toMatchObject([
      { by: winner },
    ]);
  });

  it("outlives a failure of the records and a crash, and calls are asked meanwhile", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(bash("npm test"));
    const { mend } = failD1(/insert into "standing_approvals"/);
    ok(await ada.decide(ask, remembering("command")));
    expect(await statusOf(agent, "npm test a")).toBe("pending");
    await evictDurableObject(sessionObject(ask.session.id));
    mend();
    await drain(sessionObject(ask.session.id));
    expect(await statusOf(agent, "npm test b")).toBe("approved");
  });

  it("is refused past 500 for an agent", async () => {
    const { ada, agent, id } = await remembered(60);
    await env.DB.prepare(
      `insert into standing_approvals select standing_approvals.id || key, agent_id, member_id, ask_id, session_id, coverage, 0,
       created_at, expires_at, null from standing_approvals, json_each(?) where standing_approvals.id = ?`,
    )
      .bind(JSON.stringify(Array(499).fill(0)), id)
      .run();
    const ask = await agent.ask(bash("make build"));
    expect((await ada.decide(ask, remembering("exact"))).body.detail).toContain("500");
    ok(await ada.delete(`/v1/standing-approvals/${id}`));
    expect(verdict(await ada.decide(ask, remembering("exact")))).toBe("200");
  });
});
