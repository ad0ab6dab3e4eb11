import { describe, expect, it } from "vitest";
import { over, refund, team } from "../../support/finance.ts";
import { confirm, formOn, submit } from "../../support/managing.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import { visitorFor } from "../../support/visitor.ts";
import { ok, unique } from "../../support/workspace.ts";

const GROUPS = "/settings/groups";

describe("managing groups", () => {
  it("is for admins, who make one, change it and delete it with no warning while nothing names it", async () => {
    const { ada, fay, lee } = await team();
    const [admin, member] = await Promise.all([ada, fay].map(visitorFor));
    expect((await member.get(GROUPS)).status).toBe(403);
    const name = unique("Leads");
    expect((await submit(admin, GROUPS, { name, members: lee.id })).text).toContain(`${name} 1 member`);
    const { id } = ok(await ada.get("/v1/groups")).items.find((group) => group.name === name);
    const path = `${GROUPS}/${id}`;
    const change = { name: `${name} EU`, members: [fay.id] };
    await submit(admin, path, formOn(await admin.get(path), path).with(change));
    expect(ok(await ada.get(`/v1/groups/${id}`))).toMatchObject(change);
    await submit(admin, `${path}/delete`);
    expect((await ada.get(`/v1/groups/${id}`)).status).toBe(404);
  });

  it("warns before a rename or a deletion that rules, agents or open asks would feel", async () => {
    const { ada, group, agent } = await team();
    const admin = await visitorFor(ada);
    const settings = `/agents/${agent.id}/settings`;
    await submit(admin, settings, formOn(await admin.get(settings), settings).with({ groups: group.name }));
    expect(ok(await ada.get(`/v1/agents/${agent.id}`)).groups).toEqual([group.name]);
    await drain(sessionObject((await agent.ask(refund(50_000))).session.id));

    const path = `${GROUPS}/${group.id}`;
    const name = unique("Money");
    const warned = await admin.post(path, formOn(await admin.get(path), path).with({ name }));
    for (const { text } of [warned, await admin.post(`${path}/delete`)])
      expect(text).toMatch(
        /Rule 2 of the policy of .* may route its own asks to it. 1 open ask names it. Routes name/,
      );
    expect(ok(await ada.get(`/v1/groups/${group.id}`)).name).toBe(group.name);
    expect((await confirm(admin, warned, path)).status).toBe(303);
    expect(ok(await ada.get(`/v1/groups/${group.id}`)).name).toBe(name);
    expect((await admin.get(settings)).text).toContain(`${group.name} Does not exist`);
  });

  it("warns of a route that names nobody or cannot reach its quorum, when a policy is saved", async () => {
    const { ada, fay, lee, finance, agent } = await team();
    const toolPolicy = [
      over(300, { route: { to: ["group:nonesuch"] } }),
      over(200, { route: { to: [finance, fay.id], except: [fay.id], quorum: 3 } }),
      over(100, { route: { to: [finance], quorum: 4, escalate: [{ after: 60, to: [lee.id] }] } }),
    ];
    expect(ok(await ada.patch(`/v1/agents/${agent.id}`, { toolPolicy })).warnings).toEqual([
      expect.stringContaining('Rule 1 names "group:nonesuch"'),
      expect.stringContaining("Rule 1 routes to nobody"),
      expect.stringContaining("Rule 2 needs 3 approvals, but routes to only 2 people"),
    ]);
  });

  it("sets a rule's route with fields, says it in the rule's sentence, and takes it off again", async () => {
    const { ada, fay, lee, group, finance } = await team();
    const [agent, admin] = await Promise.all([ada.addAgent(), visitorFor(ada)]);
    const routeOf = async () => ok(await ada.get(`/v1/agents/${agent.id}`)).toolPolicy[0].route;
    const save = async (path, fields) => admin.post(path, formOn(await admin.get(path), path).with(fields));
    const [policy, to] = [`/agents/${agent.id}/policy`, [finance.toLowerCase()]];
    const fields = { tool: "refund", verdict: "ask", to, except: fay.id, after0: "15", escalate0: lee.id };
    expect((await save(`${policy}/rules/new`, { ...fields, quorum: "4" })).text).toContain(
      "needs 4 approvals",
    );
    expect((await save(`${policy}/rules/new`, { ...fields, after0: "" })).text).toContain(
      "number of minutes",
    );
    expect((await save(`${policy}/rules/new`, { ...fields, quorum: "2" })).status).toBe(303);
    expect(await routeOf()).toEqual({
      to,
      except: [fay.id],
      quorum: 2,
      escalate: [{ after: 900, to: [lee.id] }],
    });

    const { text, html } = await admin.get(policy);
    expect(text).toContain(
      `Route it to ${group.name}, except Fay; 2 must approve; Lee added after 15 minutes.`,
    );
    const [, rule] = /href="([^"]*\/rules\/[^"]*)"/.exec(html);
    expect((await save(rule, { to: [], except: [], quorum: "1", after0: "", escalate0: [] })).status).toBe(
      303,
    );
    expect(await routeOf()).toBeUndefined();
  });

  it("puts groups in the export, with standing approvals", async () => {
    const { ada, ray, group, agent } = await team();
    const ask = await agent.ask(refund(5));
    const { outcome } = ok(
      await ray.decide(ask, { action: "approve", remember: { offer: "exact", for: 60 } }),
    );
    await drain(sessionObject(ask.session.id));
    const { text } = await ada.get("/v1/export");
    const lines = text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual({ type: "group", data: group });
    expect(lines.find(({ data }) => data.id === outcome.remembered).type).toBe("standingApproval");
  });
});
