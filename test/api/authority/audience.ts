import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { pageOfAsks } from "../../../src/records/asks.ts";
import { recordsOf } from "../../../src/records/database.ts";
import { accessOf, audienceOfAsk } from "../../../src/rules/audience.ts";
import { asManyInvocations } from "../../support/d1.ts";
import { toGuest } from "../../support/guests.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import { deployCall, npmToken, ok, shipIt, unique, workspace } from "../../support/workspace.ts";

it("a list holds exactly the asks that the rule lets its reader see", async () => {
  const { ada, agent } = await workspace();
  const agents = [agent, await ada.addAgent({ review: "questions" }), await ada.addAgent()];
  const task = unique();
  const sessionIds = new Set();
  for (const each of agents) {
    for (const body of [shipIt, deployCall, npmToken]) {
      for (const place of [{ session: "alone" }, { session: "on a task", task }])
        sessionIds.add((await each.ask({ ...body, ...place })).session.id);
    }
  }
  const [ray, rex] = [await ada.addMember("Ray"), await ada.addMember("Rex")];
  const { name } = ok(await ada.post("/v1/groups", { name: unique("team"), members: [ray.id, rex.id] }));
  for (const each of agents) {
    ok(await ada.patch(`/v1/agents/${each.id}`, { groups: [name] }));
    for (const body of [shipIt, deployCall])
      await each.ask({ ...body, session: "on a task", route: { to: [`group:${name}`], except: [rex.id] } });
  }
  for (const each of agents) {
    const toolPolicy = [toGuest("confirm"), toGuest("audit", { to: ["guest", ray.id], except: ["guest"] })];
    ok(await ada.patch(`/v1/agents/${each.id}`, { toolPolicy }));
    const calls = ["deploy", "confirm", "audit"].map((name) => ({
      kind: "approval",
      tool: { name, arguments: {} },
    }));
    for (const body of [shipIt, ...calls]) await each.ask({ ...body, session: "on a task", guest: "cust_1" });
    await each.ask({ ...shipIt, session: "alone", guest: "cust_2" });
  }
  for (const id of sessionIds) await drain(sessionObject(id));

  const agentIds = agents.map(({ id }) => id);
  const list = async (actor, query) =>
    (await asManyInvocations(() => pageOfAsks(recordsOf(env), actor, { limit: 50, ...query }))).items;
  const owner = { type: "member", id: ada.id, role: "owner", agentIds: [] };
  const actor = fc.oneof(
    fc.record({
      type: fc.constant("guest"),
      id: fc.constantFrom("cust_1", "cust_2", "guest"),
      agentId: fc.constantFrom(...agentIds),
    }),
    fc.record({ type: fc.constant("agent"), id: fc.constantFrom(...agentIds) }),
    fc.record({
      type: fc.constant("member"),
      id: fc.constantFrom(ray.id, rex.id),
      groups: fc.subarray([`group:${name}`]),
      role: fc.constantFrom("member", "member", "admin"),
      agentIds: fc.subarray(agentIds),
      onlySession: fc.option(fc.constantFrom(...sessionIds), { nil: undefined, freq: 2 }),
    }),
  );
  const query = fc.constantFrom({ task }, ...agentIds.map((agentId) => ({ agentId })));
  const agrees = fc.asyncProperty(actor, query, async (reader, filter) => {
    // Other agents' parts of a task's record are listed only with that task.
    const listed = filter.task ? ["own", "entitled", "routed", "reader"] : ["own", "entitled", "routed"];
    // A guest is not told which task an ask is on.
    if (filter.task && reader.type === "guest") listed.length = 0;
    const all = await list(owner, filter);
    expect(all.length).toBeGreaterThan(5);
    expect(await list(reader, filter)).toEqual(
      all.filter((ask) => listed.includes(accessOf(reader, audienceOfAsk(ask)))),
    );
  });
  await fc.assert(agrees, { seed: 10, numRuns: 120 });
});
