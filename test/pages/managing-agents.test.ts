import { beforeAll, describe, expect, it } from "vitest";
import { readArguments, writeArguments } from "../../src/rules/policy/argument-text.ts";
import "./topics/policy-editor.ts";
import "./topics/tool-statistics.ts";
import { secretOn, submit } from "../support/managing.ts";
import { visitorFor } from "../support/visitor.ts";
import { Agent, ok, shipIt, unique, workspace } from "../support/workspace.ts";

const MARKUP = '<img src=x onerror=alert(1)><a hx-get="/x">';

let ada;
let page;

beforeAll(async () => {
  ({ ada } = await workspace());
  page = await visitorFor(ada);
});

const stored = async (agent) => ok(await ada.get(`/v1/agents/${agent.id}`));

describe("the agents' pages, without script", () => {
  it("shows a new agent's key once, filled into each set-up", async () => {
    const shown = await submit(page, "/agents", { name: " release-bot " });
    const key = secretOn(shown, "hpa");

    expect((await new Agent(key, {}).ask(shipIt)).agent.name).toBe("release-bot");
    for (const host of ["claude", "codex", "cursor"])
      expect(shown.text).toContain(`HOLDPOINT_KEY=${key} holdpoint connect ${host}`);
    expect((await page.get(shown.path)).html).not.toContain(key);
  });

  it("makes and revokes a key", async () => {
    const agent = await ada.addAgent();
    const key = new Agent(
      secretOn(await submit(page, `/agents/${agent.id}/keys`, { label: "CI" }), "hpa"),
      agent,
    );
    const [{ id, label }] = ok(await ada.get(`/v1/agents/${agent.id}/keys`)).items;
    expect([label, (await key.get("/v1/me")).status]).toEqual(["CI", 200]);

    await submit(page, `/agents/${agent.id}/keys/${id}/revoke`);
    expect((await key.get("/v1/me")).status).toBe(401);
  });

  it("saves an agent's settings, and shows them again", async () => {
    const [agent, ben] = [await ada.addAgent(), await ada.addMember("Ben")];
    const fields = {
      name: "deployer",
      responders: ben.id,
      mayAnswerChildren: "on",
      deadline: "1,5",
      unit: "hours",
      review: "both",
    };
    const { html } = await submit(page, `/agents/${agent.id}/settings`, fields);

    expect(await stored(agent)).toMatchObject({
      name: "deployer",
      responders: [ben.id],
      questionsEnabled: false,
      mayAnswerChildren: true,
      defaultExpiresIn: 5400,
      review: "both",
    });
    expect(html).toContain('value="90"');
    expect(html).toContain('value="minutes" selected');
  });

  it("keeps what was typed when it refuses, and names the field", async () => {
    const agent = await ada.addAgent();
    const refused = await page.post(`/agents/${agent.id}/settings`, {
      name: "half typed",
      deadline: "31",
      unit: "days",
    });

    expect(refused.status).toBe(422);
    expect(refused.text).toContain("Default deadline: Give a number between 1 second and 30 days");
    for (const kept of ['value="half typed"', 'value="31"', 'value="days" selected'])
      expect(refused.html).toContain(kept);
    expect((await stored(agent)).name).toBe("builder");
    expect((await page.post("/agents", { name: " " })).text).toContain("Name: Must not be blank.");
  });

  it("reads back every argument as it was, so saving a rule never changes it", () => {
    for (const value of [
      "npm test",
      "a = b",
      "5",
      5,
      "true",
      null,
      "",
      " x",
      "two\nlines",
      '"quoted"',
      "{",
      [1],
      { a: 1 },
      "x\u2028y",
    ]) {
      for (const name of ["command", "a=b", " ", "__proto__"]) {
        const given = Object.fromEntries([[name, value]]);
        expect(JSON.stringify(readArguments(writeArguments(given)))).toBe(JSON.stringify(given));
      }
    }
  });

  it("revokes an agent, which closes its asks", async () => {
    const agent = await ada.addAgent({ name: "old-bot" });
    const ask = await agent.ask(shipIt);
    expect((await submit(page, `/agents/${agent.id}/revoke`)).text).toContain("old-bot is revoked.");
    expect((await ada.wait(ask)).outcome.reason).toBe("agent_revoked");
    expect((await page.get(`/agents/${agent.id}`)).text).toContain("Revoked");
  });
});

describe("what each person may manage", () => {
  it("shows a plain member only what is theirs, and refuses the rest", async () => {
    const ben = await ada.addMember("Ben");
    const [own, answered, foreign] = [
      await ben.addAgent(),
      await ada.addAgent({ responders: [ben.id] }),
      await ada.addAgent({ name: unique("hidden") }),
    ];
    const his = await visitorFor(ben);

    expect((await his.get("/settings")).text).not.toMatch(/Members|Workspace|Audit|Health/);
    expect((await his.get("/agents")).text).not.toContain(foreign.name);
    expect((await his.get(`/agents/${foreign.id}`)).status).toBe(404);
    expect((await his.get(`/agents/${answered.id}`)).html).not.toContain("/connect");
    expect((await his.get(`/agents/${own.id}/settings`)).text).not.toContain("Hold for review");
    expect((await his.get("/settings/webhooks")).html).not.toMatch(new RegExp(`Every agent|${answered.id}`));
    const managed = ["connect", "policy", "settings"].map((tab) => `/agents/${answered.id}/${tab}`);
    for (const path of [
      ...["members", `members/${ada.id}`, "workspace", "policy", "audit", "audit.jsonl", "health"].map(
        (tab) => `/settings/${tab}`,
      ),
      ...managed,
    ])
      expect((await his.get(path)).status, path).toBe(403);

    const fields = { name: "x", tool: "*", verdict: "allow", doors: "web", review: "both" };
    const posts = [
      "keys",
      "policy/rules/new",
      "policy/json",
      "policy/starter-sets/git",
      "settings",
      "revoke",
    ].map((action) => `/agents/${answered.id}/${action}`);
    for (const path of [
      ...["members", `members/${ada.id}/link`, "workspace", "policy/rules/new", "export"].map(
        (action) => `/settings/${action}`,
      ),
      ...posts,
      `/agents/${own.id}/settings`,
    ])
      expect((await his.post(path, fields)).status, path).toBe(403);
  });

  it("takes no form from another site", async () => {
    for (const path of ["/agents", "/settings/phone", "/settings/passkeys/options", "/sign-in/passkey/check"])
      expect(
        (await page.post(path, { name: "x" }, { Origin: "https://other.example.com" })).status,
        path,
      ).toBe(403);
  });

  it("keeps markup in names inert", async () => {
    const member = await ada.addMember(MARKUP);
    const agent = await ada.addAgent({
      name: MARKUP,
      responders: [member.id],
      toolPolicy: [{ tool: MARKUP, arguments: { [MARKUP]: `</textarea>${MARKUP}` }, verdict: "deny" }],
    });
    const paths = ["", "/connect", "/policy", "/policy/json", "/settings"].map(
      (tab) => `/agents/${agent.id}${tab}`,
    );
    for (const path of [
      ...paths,
      "/agents",
      "/settings/members",
      `/settings/members/${member.id}`,
      "/settings/groups",
      "/settings/webhooks",
      "/settings/audit",
    ]) {
      const { html } = await page.get(path);
      expect(html, path).toContain("&lt;img src=x");
      expect(html, path).not.toMatch(/<img src=x|<a hx-get/);
    }
  });
});
