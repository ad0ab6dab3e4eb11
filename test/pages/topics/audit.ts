import { describe, expect, it } from "vitest";
import { csvLine } from "../../../src/http/csv.ts";
import { over, refund, team } from "../../support/finance.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import { visitorFor } from "../../support/visitor.ts";
import { ok, unique } from "../../support/workspace.ts";

const approve = { action: "approve" };

describe("the audit log of decisions", () => {
  it("filters by tool and by person, and shows the rule, route and votes on its page and as CSV", async () => {
    const { ada, fay, finn, group, finance, agent } = await team();
    const name = `=${unique("refund")}`;
    const toolPolicy = [over(1, { tool: name, name: "Large", route: { to: [finance], quorum: 2 } })];
    ok(await ada.patch(`/v1/agents/${agent.id}`, { toolPolicy }));
    const ask = await agent.ask(refund(0, { tool: { name, arguments: { cents: 9 } } }));
    await agent.ask(refund(5));
    await fay.decide(ask, approve);
    ok(await finn.decide(ask, approve));
    await drain(sessionObject(ask.session.id));

    const tool = `tool=${encodeURIComponent(name)}`;
    const types = async (query) => ok(await ada.get(`/v1/audit?${query}`)).items.map(({ type }) => type);
    expect(await types(tool)).toEqual(["ask.settled", "ask.voted", "ask.created"]);
    expect(await types(`${tool}&actorId=${fay.id}`)).toEqual(["ask.voted"]);
    expect(await types(`${tool}&agentId=${agent.id}&until=2020-01-01`)).toEqual([]);

    const admin = await visitorFor(ada);
    const route = `${group.name.toLowerCase()}; 2 must approve`;
    const { text } = await admin.get(`/settings/audit?${tool}`);
    expect(text).toContain(`Rule Large Routed to ${route} Approvals Fay, via api`);
    const { html, headers } = await admin.get(`/settings/audit.csv?${tool}&type=ask.settled`);
    expect(headers.get("Content-Type")).toBe("text/csv; charset=utf-8");
    const [head, row, end] = html.split("\r\n");
    expect([head, end]).toEqual([expect.stringContaining('"tool","rule","standing","route","votes"'), ""]);
    expect(row).toContain(`"'${name}","Large",,"${route}","Fay, via api`);
    expect(row).toContain("\nFinn, via api");
    expect((await (await visitorFor(fay)).get("/settings/audit.csv")).status).toBe(403);
  });

  it.each([
    ["=1+1", `"'=1+1"`],
    ["+1", `"'+1"`],
    ["-1", `"'-1"`],
    ["@SUM(A1)", `"'@SUM(A1)"`],
    ["＝1", `"'＝1"`],
    ["  =1", `"'  =1"`],
    ["\t=1", `"'\t'=1"`],
    ["a;=1", `"a;'=1"`],
    ['a\n"=1', `"a\n'""=1"`],
    ['a",=1', `"a"",=1"`],
    ["2026-01-01", `"2026-01-01"`],
  ])("writes %j as a CSV cell that cannot run", (cell, written) => {
    expect(csvLine([cell])).toBe(`${written}\r\n`);
  });

  it("keeps tools, rules and routes out of a task's activity", async () => {
    const { ada, fay, finn, lee, finance, agent } = await team();
    const task = unique("TASK");
    const ask = await agent.ask(refund(50_000, { task }));
    await agent.ask(refund(1_000_000, { task }));
    const denied = { name: "refund", arguments: { cents: 1_000_000 }, session: "run", record: true };
    ok(await agent.post("/v1/tools/classify", denied));
    ok(await ada.post(`/v1/asks/${ask.id}/reassign`, { to: [finance, ada.id] }));
    await fay.decide(ask, approve);
    ok(await finn.decide(ask, approve));
    await drain(sessionObject(ask.session.id));

    const secrets = /refund|finance|"(tool|rule|route|votes|approvers)/i;
    expect(JSON.stringify(ok(await ada.get(`/v1/audit?task=${task}`)))).toMatch(secrets);
    const { items } = ok(await lee.get(`/v1/tasks/${task}/activity`));
    expect(JSON.stringify(items)).not.toMatch(secrets);
    expect(items.find(({ type }) => type === "ask.settled").data).toEqual({
      kind: "approval",
      status: "approved",
    });
  });
});
