import { describe, expect, it } from "vitest";
import { refund } from "../../rules/fixtures/refund.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import {
  deployCall,
  madeUpToken,
  ok,
  taskPath,
  unique,
  verdict,
  workspace,
} from "../../support/workspace.ts";

describe("an approval", () => {
  it("makes its session wait, and leaves its task open", async () => {
    const { agent } = await workspace();
    const ask = await agent.ask({ ...deployCall, task: unique() });
    expect(await agent.session(ask.session)).toMatchObject({ status: "waiting", waitingOn: [ask.id] });
    expect((await agent.task(ask.task)).status).toBe("open");
  });

  it("hands the model the comment that came with a yes or a no", async () => {
    const { ada, agent } = await workspace();
    for (const [action, status] of [
      ["approve", "approved"],
      ["reject", "rejected"],
    ]) {
      const ask = ok(await ada.decide(await agent.ask(deployCall), { action, comment: "Mind the cache." }));
      expect(ask).toMatchObject({ status, outcome: { summary: expect.stringContaining("Mind the cache.") } });
      expect(ask.outcome.arguments).toEqual(action === "approve" ? { env: "production" } : undefined);
    }
  });

  it("refuses an edit that breaks its tool's schema, and stays open", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(refund);
    expect(ask.tool).toEqual(refund.tool);
    const edit = (cents) => ({
      action: "approve",
      arguments: { ...refund.tool.arguments, amount: { cents, currency: "EUR" } },
    });
    const refused = await ada.decide(ask, edit(9000));
    expect([verdict(refused), refused.body.errors[0].path]).toEqual([
      "422 invalid",
      "arguments.amount.cents",
    ]);
    expect(ok(await ada.decide(ask, edit(900))).outcome.arguments).toEqual(edit(900).arguments);
  });

  it("says that it was edited, and gives the new arguments", async () => {
    const { ada, agent } = await workspace();
    const edit = { action: "approve", arguments: { env: "staging" } };
    expect(verdict(await ada.decide(await agent.ask(deployCall), edit))).toBe("422 invalid");
    const { tool, outcome } = ok(await ada.decide(await agent.ask({ ...deployCall, allowEdit: true }), edit));
    expect(tool).toEqual(deployCall.tool);
    expect(outcome).toMatchObject({ edited: true, arguments: { env: "staging" } });
    expect(outcome.summary).toMatch(/edited.*"staging"/s);
  });

  it("refuses a credential that an edit adds, but not one that the agent had there", async () => {
    const { ada, agent } = await workspace();
    const given = { token: madeUpToken(), env: "production" };
    const ask = await agent.ask({
      kind: "approval",
      tool: { name: "deploy", arguments: given },
      allowEdit: true,
    });
    const edit = (change) => ada.decide(ask, { action: "approve", arguments: { ...given, ...change } });
    expect(verdict(await edit({ token: madeUpToken() }))).toBe("422 credential_in_text");
    expect(verdict(await edit({ env: "staging" }))).toBe("200");
  });

  it("keeps its arguments out of the task's record", async () => {
    const { ada, agent } = await workspace();
    const ben = await ada.addMember("Ben");
    const { id, task, session } = await agent.ask({ ...deployCall, task: unique(), allowEdit: true });
    ok(await ada.decide({ id }, { action: "approve", arguments: { env: "production-eu" } }));
    await drain(sessionObject(session.id));
    for (const path of ["", "/activity", "/brief.md", "/decisions.md"])
      expect(JSON.stringify(ok(await ben.get(taskPath(task) + path)))).not.toContain("production");
    expect(await ben.list(`task=${task}`)).toEqual([]);
  });

  it("is never given by a tool policy, which only classifies", async () => {
    const { agent } = await workspace({
      toolPolicy: [
        { tool: "deploy", arguments: { env: "staging" }, verdict: "deny" },
        { tool: "dep*", verdict: "allow" },
      ],
    });
    const classify = async (name, given) =>
      ok(await agent.post("/v1/tools/classify", { name, arguments: given })).verdict;
    expect([
      await classify("deploy", { env: "staging" }),
      await classify("deploy", {}),
      await classify("rm", {}),
    ]).toEqual(["deny", "allow", "ask"]);
    expect((await agent.ask(deployCall)).status).toBe("pending");
  });
});
