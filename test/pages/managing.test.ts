import { env } from "cloudflare:workers";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { readArguments, writeArguments } from "../../src/pages/agents/rule-text.ts";
import { workspaceOf } from "../../src/workspace/stub.ts";
import { receiver } from "../support/receiver.ts";
import { Visitor, visitorFor } from "../support/visitor.ts";
import { Agent, Member, ok, shipIt, unique, workspace } from "../support/workspace.ts";

const MARKUP = '<img src=x onerror=alert(1)><a hx-get="/x">';

let ada;
let page;

beforeAll(async () => {
  ({ ada } = await workspace());
  page = await visitorFor(ada);
});

afterEach(() => vi.restoreAllMocks());

/** Posts a form, and opens the page that it leads to. */
async function submit(visitor, path, fields) {
  const reply = await visitor.post(path, fields);
  expect(reply.status, reply.text).toBe(303);
  return { ...(await visitor.get(reply.location)), path: reply.location };
}

const secretOn = ({ html }, prefix) => new RegExp(`${prefix}_[\\w+/=]{30,}`).exec(html)?.[0];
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

  it("adds, edits, moves and removes tool rules, but never from a stale page", async () => {
    const agent = await ada.addAgent();
    const path = `/agents/${agent.id}/policy`;
    const seen = async () => /name="seen" value="(\w+)"/.exec((await page.get(path)).html)[1];
    await submit(page, path, { tool: "Bash", verdict: "deny" });
    await submit(page, path, {
      tool: "Bash",
      arguments: "command = npm test\r\ntimeout = 60",
      verdict: "ask",
    });
    await submit(page, `${path}/1`, {
      seen: await seen(),
      tool: "Bash",
      arguments: "command = npm test",
      verdict: "allow",
    });
    const stale = await seen();
    await submit(page, `${path}/1`, { seen: stale, step: "up" });

    const call = { name: "Bash", arguments: { command: "npm test" } };
    expect(ok(await agent.post("/v1/tools/classify", call)).verdict).toBe("allow");
    expect((await page.post(`${path}/1`, { seen: stale, step: "remove" })).text).toContain("has changed");
    await submit(page, `${path}/0`, { seen: await seen(), step: "remove" });
    expect((await stored(agent)).toolPolicy).toEqual([{ tool: "Bash", verdict: "deny" }]);
    expect((await page.post(path, { tool: "Bash", arguments: "npm test", verdict: "allow" })).text).toContain(
      "Line 1",
    );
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

describe("the settings, without script", () => {
  it("invites a member by a link that is shown once, changes their role, and removes them", async () => {
    const shown = await submit(page, "/settings/members", { name: "Cy", role: "member" });
    expect(shown.html).toContain('aria-label="QR code of the sign-in link"');
    const cy = new Visitor();
    await cy.post(`/sign-in/${secretOn(shown, "hpl")}`);
    expect(secretOn(await page.get(shown.path), "hpl")).toBeUndefined();
    expect((await cy.get("/settings/workspace")).status).toBe(403);

    const [{ id }] = ok(await ada.get("/v1/members")).items;
    await submit(page, `/settings/members/${id}`, { name: "Cy", role: "admin" });
    expect((await cy.get("/settings/workspace")).status).toBe(200);
    await submit(page, `/settings/members/${id}/remove`);
    expect((await cy.get("/settings")).location).toBe("/sign-in");
  });

  it("adds a phone by a link that lasts ten minutes, and signs it out again", async () => {
    const link = async () => `/sign-in/${secretOn(await submit(page, "/settings/phone"), "hpl")}`;
    const [phone, late] = [new Visitor(), await link()];
    await phone.post(await link());
    expect((await phone.get("/settings")).status).toBe(200);

    await submit(page, `/settings/credentials/${ok(await ada.get("/v1/me/credentials")).items[0].id}/revoke`);
    expect((await phone.get("/settings")).location).toBe("/sign-in");
    vi.spyOn(Date, "now").mockReturnValue(Date.now() + 601_000);
    expect((await phone.post(late)).status).toBe(401);
  });

  it("stops pushing to a browser once it is signed out", async () => {
    const ben = await ada.addMember("Ben");
    const [phone, laptop] = [await visitorFor(ben), await visitorFor(ben)];
    const { publicKey } = await crypto.subtle.generateKey({ name: "ECDH", namedCurve: "P-256" }, true, [
      "deriveBits",
    ]);
    const keys = {
      p256dh: Buffer.from(await crypto.subtle.exportKey("raw", publicKey)).toString("base64url"),
      auth: "A".repeat(22),
    };
    for (const [name, browser] of Object.entries({ phone, laptop })) {
      const body = JSON.stringify({ endpoint: `https://push.example.com/${name}`, keys });
      expect(
        (await browser.send("POST", "/settings/push/subscribe", body, { Origin: browser.origin })).status,
      ).toBe(200);
    }
    await phone.post("/sign-out");
    expect((await laptop.get("/settings/push/endpoints")).html).toBe('["https://push.example.com/laptop"]');
    ok(await ada.delete(`/v1/members/${ben.id}`));
  });

  it("makes a token of the chosen scope", async () => {
    const token = secretOn(await submit(page, "/settings/tokens", { label: "", scope: "approve" }), "hpm");
    expect(ok(await new Member(token, ada).get("/v1/me")).scope).toBe("approve");
  });

  it("saves the workspace's settings, taking origins as they are pasted", async () => {
    const form = (fields) => [
      ["questionsEnabled", "on"],
      ["doors", "web"],
      ["doors", "api"],
      ...Object.entries(fields),
    ];
    await submit(
      page,
      "/settings/workspace",
      form({ retentionDays: "90", embedOrigins: "https://App.example.com/\r\nhttp://localhost:3000" }),
    );
    expect(ok(await ada.get("/v1/settings"))).toEqual({
      questionsEnabled: true,
      defaultExpiresIn: null,
      doors: ["web", "api"],
      retentionDays: 90,
      embedOrigins: ["https://app.example.com", "http://localhost:3000"],
    });

    for (const [fields, fault] of [
      [form({ embedOrigins: "https://a.example.com/page" }), "https://a.example.com/page: Give an origin"],
      [form({ retentionDays: "soon" }), "Days to keep settled asks"],
      [{}, "Tick at least one"],
    ]) {
      const refused = await page.post("/settings/workspace", fields);
      expect([refused.status, refused.text]).toEqual([422, expect.stringContaining(fault)]);
    }
  });

  it("adds a webhook, tests it, resends, rotates, shows it failing, and deletes it", async () => {
    const hook = receiver();
    const agent = await ada.addAgent();
    const made = await submit(page, "/settings/webhooks", {
      url: hook.url,
      agentId: agent.id,
      events: "ask.created",
    });
    expect((await submit(page, `${made.path}/test`)).text).toContain("Sent, and accepted.");

    hook.reply = () => 500;
    await agent.ask(shipIt);
    await expect
      .poll(async () => (await page.get("/settings/health")).text)
      .toContain("The receiver answered 500.");
    const [, resend] = /action="([^"]+\/events\/[^"]+)"/.exec((await page.get(made.path)).html);
    expect((await submit(page, resend)).text).toContain("It was not accepted. The receiver answered 500.");

    const rotated = await submit(page, `${made.path}/rotate`, { overlapSeconds: "86400" });
    expect(new Set([secretOn(made, "whsec"), secretOn(rotated, "whsec"), undefined]).size).toBe(3);
    expect(rotated.text).toContain("The old secret stops signing");
    expect((await submit(page, made.path, { url: hook.url, events: "task.resume" })).text).toContain(
      "It is off",
    );
    expect((await submit(page, `${made.path}/delete`)).text).toContain("No webhooks");
    const refused = await page.post("/settings/webhooks", {
      url: "hooks.example.com",
      events: "ask.created",
    });
    expect(refused.text).toContain("Must be a full URL");
    expect(refused.html).toContain('value="hooks.example.com"');
  });

  it("shows admins an outbox that is behind, until it has caught up", async () => {
    const lag = { since: new Date().toISOString(), error: "D1 is unreachable" };
    await workspaceOf(env).noteLag("ses_slow", "records", lag);
    expect((await page.get("/settings/health")).text).toMatch(/ses_slow → records.*D1 is unreachable/);
    await workspaceOf(env).noteLag("ses_slow", "records", null);
    expect((await page.get("/settings/health")).text).toContain("Nothing is behind");
  });

  it("filters, pages and downloads the audit log, and exports the workspace", async () => {
    const agent = await ada.addAgent();
    for (let count = 0; count < 52; count++)
      ok(await ada.patch(`/v1/agents/${agent.id}`, { name: `v${count}` }));
    const query = `type=agent.changed&agentId=${agent.id}&task=`;
    const entries = ({ html }) => html.match(/class="record"/g).length;

    const first = await page.get(`/settings/audit?${query}`);
    const [, older] = /href="([^"]+cursor=[^"]+)"/.exec(first.html);
    expect([entries(first), entries(await page.get(older.replaceAll("&amp;", "&")))]).toEqual([50, 2]);
    expect((await page.get(`/settings/audit.jsonl?${query}`)).html.trim().split("\n")).toHaveLength(52);
    expect((await page.get("/settings/audit?since=yesterday")).text).toContain("From (UTC): Invalid");
    expect(JSON.parse((await page.post("/settings/export")).html.trim().split("\n").at(-1)).type).toBe("end");
  });

  it("says where passkeys lack HTTPS, and how to get it", async () => {
    const onLan = new Visitor("http://laptop.example.com:8787");
    await onLan.post(new URL(ok(await ada.post(`/v1/members/${ada.id}/sign-in-links`)).signInUrl).pathname);
    expect((await onLan.get("/settings")).text).toMatch(/Passkeys need HTTPS.*cloudflared.*--public-url/);
    expect((await page.get("/settings")).text).not.toContain("need HTTPS");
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
      ...["members", `members/${ada.id}`, "workspace", "audit", "audit.jsonl", "health"].map(
        (tab) => `/settings/${tab}`,
      ),
      ...managed,
    ])
      expect((await his.get(path)).status, path).toBe(403);

    const fields = { name: "x", tool: "*", verdict: "allow", doors: "web", review: "both" };
    const posts = ["keys", "policy", "settings", "revoke"].map(
      (action) => `/agents/${answered.id}/${action}`,
    );
    for (const path of [
      ...["members", `members/${ada.id}/link`, "workspace", "export"].map((action) => `/settings/${action}`),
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
    const paths = ["", "/connect", "/policy", "/settings"].map((tab) => `/agents/${agent.id}${tab}`);
    for (const path of [
      ...paths,
      "/agents",
      "/settings/members",
      `/settings/members/${member.id}`,
      "/settings/webhooks",
      "/settings/audit",
    ]) {
      const { html } = await page.get(path);
      expect(html, path).toContain("&lt;img src=x");
      expect(html, path).not.toMatch(/<img src=x|<a hx-get/);
    }
  });
});
