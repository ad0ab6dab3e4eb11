import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { limits } from "../../../src/contract/limits.ts";
import { bash, copyRow, recorded, runs } from "../../support/approvals.ts";
import { d1 } from "../../support/d1.ts";
import { confirm, formOn, submit } from "../../support/managing.ts";
import { visitorFor } from "../../support/visitor.ts";
import { ok, verdict, withSettings, workspace } from "../../support/workspace.ts";

describe("the policy editor", () => {
  let ada;
  let page;

  beforeAll(async () => {
    ({ ada } = await workspace());
    page = await visitorFor(ada);
  });

  async function editor(toolPolicy = []) {
    const agent = await ada.addAgent({ toolPolicy });
    const path = `/agents/${agent.id}/policy`;
    const api = `/v1/policies/${agent.id}`;
    const rules = async () => ok(await ada.get(api)).rules;
    async function open(index) {
      const action = [...(await page.get(path)).html.matchAll(/href="([^"]*\/rules\/\w+-\d+)"/g)][index][1];
      return { action, form: formOn(await page.get(action), action) };
    }
    return { agent, path, api, rules, open };
  }

  it("adds, edits, moves and removes rules with fields, and reads them as sentences", async () => {
    const { path, rules, open } = await editor([{ tool: "Read", verdict: "allow" }]);
    const fields = { tool: "refund", path0: "amount.cents", op0: "gt", value0: " 500000 ", verdict: "deny" };
    const shown = await submit(page, `${path}/rules/new`, {
      ...fields,
      name: "Large",
      reason: "Finance does these",
    });
    expect(shown.text).toContain("Deny refund when amount.cents is more than 500000.");

    const { action, form } = await open(1);
    await submit(
      page,
      action,
      form.with({ remove0: "on", path1: "currency", op1: "in", value1: 'EUR\r\n"5"\r\n5', name: "" }),
    );
    await submit(page, `${(await open(1)).action}/up`);
    await submit(page, `${(await open(1)).action}/remove`);
    await submit(page, `${path}/rules/new`, { tool: "@read", verdict: "allow" });
    await submit(page, `${path}/rules/new`, { tool: "@shell", op0: "risk:secrets", verdict: "ask" });
    expect(await rules()).toEqual([
      {
        tool: "refund",
        when: [{ path: "currency", op: "in", value: ["EUR", "5", 5] }],
        verdict: "deny",
        reason: "Finance does these",
      },
      { tool: "@read", when: [], verdict: "allow" },
      { tool: "@shell", when: [{ path: "command", op: "risk", value: "secrets" }], verdict: "ask" },
    ]);
  });

  it("names the field at fault, and keeps what was typed", async () => {
    const { path, rules } = await editor();
    for (const [op1, value1, fault] of [
      ["gt", "1,500", "Condition 2, value: Give a number with no commas"],
      ["under", "src", "Condition 2, value: Must be an absolute path"],
      ["glob", "", "Condition 2, value: Give a value"],
    ]) {
      const refused = await page.post(`${path}/rules/new`, {
        tool: "Edit",
        path1: "x",
        op1,
        value1,
        verdict: "allow",
      });
      expect([refused.status, refused.text]).toEqual([422, expect.stringContaining(fault)]);
      expect(Object.fromEntries(formOn(refused, `${path}/rules/new`).with({}))).toMatchObject({
        op1,
        value1,
      });
    }
    const json = formOn(await page.get(`${path}/json`), `${path}/json`);
    const typo = await page.post(
      `${path}/json`,
      json.with({ rules: '[{"tool": "a", "verdict": "allow", "wen": []}]' }),
    );
    expect(typo.text).toContain("Rule 1, wen: Unknown field");
    expect((await page.post(`${path}/json`, json.with({ rules: "" }))).text).toContain("Write [] for none");
    expect(await rules()).toEqual([]);
  });

  it("loses no field of a rule on an edit, not even one that it does not know", async () => {
    const { agent, rules, open } = await editor();
    const rule = {
      name: " padded ",
      tool: "Bash",
      arguments: { "a b": [1], timeout: "60" },
      when: [
        { path: "command", op: "command", value: ["echo 'two\nlines'"] },
        { path: "description", op: "glob", value: " x\r" },
        { path: "mode", op: "eq", value: "" },
        { path: "command", op: "risk", value: "options" },
      ],
      verdict: "ask",
      reason: "\nWhy",
      fromALaterVersion: { to: ["security"] },
    };
    await env.DB.prepare("update agents set tool_policy = ? where id = ?")
      .bind(JSON.stringify([rule]), agent.id)
      .run();
    const { action, form } = await open(0);
    await submit(page, action, form.with({ verdict: "deny" }));
    expect(await rules()).toEqual([{ ...rule, verdict: "deny" }]);
  });

  it("keeps a rule's route, and refuses a verdict that cannot have one", async () => {
    const { rules, open } = await editor([{ tool: "deploy", verdict: "ask", route: { to: [ada.id] } }]);
    const [saved] = await rules();
    const { action, form } = await open(0);
    expect((await page.post(action, form.with({ verdict: "allow" }))).text).toContain(
      "Rule 1, route: Only a rule",
    );
    await submit(page, action, form.with({ name: "Deploys" }));
    expect(await rules()).toEqual([{ ...saved, name: "Deploys" }]);
  });

  it("reverts nothing that a colleague changed meanwhile", async () => {
    const [a, b, c] = ["a", "b", "c"].map((tool) => ({ tool, verdict: "ask" }));
    const { path, api, rules, open } = await editor([a, b]);
    const [first, second] = [await open(0), await open(1)];
    const json = formOn(await page.get(`${path}/json`), `${path}/json`);
    const theirs = { ...a, verdict: "deny" };
    ok(await ada.patch(api, { rules: [c, theirs, b] }));

    await submit(page, second.action, second.form.with({ verdict: "allow" }));
    expect((await submit(page, `${first.action}/remove`)).text).toContain(
      "Someone changed or removed that rule",
    );
    const stale = await page.post(first.action, first.form.with({ tool: "mine" }));
    expect(stale.text).toContain("Saving keeps their change");
    expect((await page.post(`${path}/json`, json.with({}))).text).toContain(
      "Saving undoes their change, and drops “Ask about c.”",
    );
    await confirm(page, stale, first.action);
    expect(await rules()).toEqual([c, theirs, { ...b, verdict: "allow" }, { ...a, tool: "mine" }]);
  });

  it("refuses a stale version, and a change that loses a race between its read and its write", async () => {
    await withSettings(ada, { toolPolicy: [] });
    onTestFinished(() => {
      d1.intercept = null;
    });
    for (const api of [(await editor()).api, "/v1/policies/workspace"]) {
      const { version } = ok(await ada.get(api));
      d1.intercept = async (statements, run) => {
        if (!statements.some((sql) => sql.includes("case when"))) return run();
        d1.intercept = null;
        ok(await ada.patch(api, { rules: [runs("theirs")] }));
        return run();
      };
      expect(verdict(await ada.patch(api, { add: [runs("mine")] }))).toBe("409 policy_changed");
      expect(verdict(await ada.patch(api, { rules: [], version }))).toBe("409 policy_changed");
      expect(ok(await ada.get(api)).rules).toEqual([runs("theirs")]);
    }
  });

  it("replays the last week before it saves, and shows a rejection that would be allowed", async () => {
    const { agent, path, api, rules } = await editor([runs("shred *", "deny")]);
    await recorded(agent, bash("git status"), ada);
    await recorded(agent, bash("git log | less"), ada);
    await recorded(agent, bash("shred x"));
    const pushed = await recorded(agent, bash("git push --force"), ada, "reject");
    const old = await recorded(agent, bash("git gc"), ada, "reject");
    await env.DB.prepare("update asks set created_at = created_at - 8 * 86400000 where id = ?")
      .bind(old.id)
      .run();
    await recorded(await ada.addAgent(), bash("git clean"), ada, "reject");

    expect(ok(await ada.post(`${api}/preview`, { add: [runs("git *")] })).replay).toMatchObject({
      replayed: 3,
      truncated: false,
      saved: { allow: 0, ask: 3, deny: 0 },
      proposed: { allow: 2, ask: 1, deny: 0 },
      rejectedButAllowed: [{ askId: pushed.id, preview: "git push --force", alreadyAllowed: false }],
    });
    const action = `${path}/rules/new`;
    const shown = await page.post(action, {
      tool: "Bash",
      op0: "command",
      value0: "git *",
      verdict: "allow",
    });
    expect(shown.text).toContain("Of 3 approvals in the last week, 2 would not have been asked.");
    expect(shown.text).toContain("It would allow a Bash call that Ada rejected: git push --force");
    expect(await rules()).toHaveLength(1);
    await confirm(page, shown, action);
    expect((await rules())[1]).toEqual(runs("git *"));
  });

  it("says when a replay is cut, and still finds an older rejection", async () => {
    const { agent, path, api } = await editor();
    await recorded(agent, bash("make deploy"), ada, "reject");
    await copyRow(env.DB, await recorded(agent, bash("make"), ada), limits.replayedCalls);
    const { replay } = ok(await ada.post(`${api}/preview`, { rules: [runs("make *")] }));
    expect(replay).toMatchObject({
      replayed: limits.replayedCalls,
      truncated: true,
      rejectedButAllowed: [{ preview: "make deploy" }],
    });
    expect((await page.post(`${path}/rules/new`, { tool: "x", verdict: "deny" })).text).toContain(
      "too many to replay them all",
    );
  });

  it("adds a starter set with one tap, unless there is something to warn of", async () => {
    const { agent, path, rules } = await editor();
    await recorded(agent, bash("npm test"), ada);
    await recorded(agent, bash("git commit -m wip"), ada, "reject");
    expect((await submit(page, `${path}/starter-sets/test`)).text).toContain("1 would not have been asked");
    expect((await page.post(`${path}/starter-sets/git`)).text).toContain("git commit -m wip");
    expect((await rules()).filter((rule) => rule.verdict === "allow").map(({ name }) => name)).toEqual([
      "Run its tests",
    ]);

    const shadowed = await editor([{ tool: "*", verdict: "deny" }]);
    expect((await page.post(`${shadowed.path}/starter-sets/read`)).text).toContain("can never be reached");
    const full = await editor(Array.from({ length: limits.toolRules }, (_, at) => runs(`tool${at}`)));
    expect((await page.post(`${full.path}/starter-sets/read`)).text).toContain("the limit is 200");
  });

  it("edits the workspace's policy, and tries a call against both, piece by piece", async () => {
    await withSettings(ada, { toolPolicy: [] });
    const { agent, path } = await editor([runs("terraform *")]);
    await recorded(agent, bash("terraform destroy"), ada);
    const action = "/settings/policy/rules/new";
    const shown = await page.post(action, {
      tool: "Bash",
      op0: "command",
      value0: "terraform destroy *",
      verdict: "deny",
      reason: "Ask ops.",
    });
    expect(shown.text).toMatch(/and 1 denied/);
    await confirm(page, shown, action);

    const { text } = await page.post(`${path}/try`, {
      tool: "Bash",
      arguments: "terraform plan; terraform destroy; ls",
    });
    expect(text).toMatch(
      /It would be refused\. Allow terraform plan Rule 1: .* Deny terraform destroy The workspace&#39;s rule 1: .*Ask ops\. Ask ls No rule matches it/,
    );
    const [{ data }] = ok(await ada.get("/v1/audit?type=settings.changed&limit=1")).items;
    expect(data.changes.toolPolicy).toMatchObject({ from: [], to: [{ verdict: "deny" }] });
  });
});
