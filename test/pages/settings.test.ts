import { env } from "cloudflare:workers";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { workspaceOf } from "../../src/stubs.ts";
import { confirm, secretOn, submit } from "../support/managing.ts";
import { receiver } from "../support/receiver.ts";
import { Visitor, visitorFor } from "../support/visitor.ts";
import { Member, ok, shipIt, workspace } from "../support/workspace.ts";
import "./topics/administering.ts";
import "./topics/audit.ts";
import "./topics/groups.ts";
import "./topics/routing.ts";

let ada;
let page;

beforeAll(async () => {
  ({ ada } = await workspace());
  page = await visitorFor(ada);
});

afterEach(() => vi.restoreAllMocks());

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
    const unconfirmed = await page.post(
      "/settings/workspace",
      form({ retentionDays: "90", embedOrigins: "https://App.example.com/\r\nhttp://localhost:3000" }),
    );
    await confirm(page, unconfirmed, "/settings/workspace");
    expect(ok(await ada.get("/v1/settings"))).toEqual({
      questionsEnabled: true,
      defaultExpiresIn: null,
      doors: ["web", "api"],
      retentionDays: 90,
      embedOrigins: ["https://app.example.com", "http://localhost:3000"],
      toolPolicy: [],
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
    await confirm(page, await page.post(made.path, { url: hook.url, events: "task.resume" }), made.path);
    expect((await page.get(made.path)).text).toContain("It is off");
    expect((await submit(page, `${made.path}/delete`)).text).toContain("No webhooks");
    const refused = await page.post("/settings/webhooks", {
      url: "hooks.example.com",
      events: "ask.created",
    });
    expect(refused.text).toContain("Must be a full URL");
    expect(refused.html).toContain('value="hooks.example.com"');
  });

  it("takes a webhook's format and headers, and keeps the headers without showing them", async () => {
    const hook = receiver();
    const fields = {
      url: hook.url,
      agentId: (await ada.addAgent()).id,
      events: "task.resume",
      format: "github",
    };
    expect((await page.post("/settings/webhooks", { ...fields, headers: "Bearer abc" })).text).toContain(
      "needs a name",
    );
    const made = await submit(page, "/settings/webhooks", {
      ...fields,
      headers: "Authorization: Bearer a:b:c\r\n\r\nX-Team: ops\r\n",
    });
    expect(made.text).toContain("keep authorization, x-team");
    expect(made.html).not.toContain("a:b:c");
    for (const more of [{}, { noHeaders: "on" }]) {
      await submit(page, made.path, { ...fields, enabled: "on", headers: "", ...more });
      await submit(page, `${made.path}/test`);
    }
    expect(hook.requests.map(({ headers, event }) => [headers.authorization, event.event_type])).toEqual([
      ["Bearer a:b:c", "webhook.test"],
      [undefined, "webhook.test"],
    ]);
    // Someone moves it while the form is open, and the headers go only to the URL that the form showed.
    const route = made.path.replace("/settings", "/v1").split(/[?#]/)[0];
    ok(await ada.patch(route, { url: "https://elsewhere.example.com/" }));
    const opened = JSON.stringify({ url: hook.url });
    const stale = await page.post(made.path, { ...fields, opened, enabled: "on", headers: "X-Key: new" });
    expect([stale.text.includes("Reload it before"), ok(await ada.get(route)).headerNames]).toEqual([
      true,
      [],
    ]);
    await submit(page, `${made.path}/delete`);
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
    expect((await page.get("/settings/audit?since=yesterday")).text).toContain(
      "From (UTC): Must be a time such as",
    );
    expect(JSON.parse((await page.post("/settings/export")).html.trim().split("\n").at(-1)).type).toBe("end");
  });

  it("says where passkeys lack HTTPS, and how to get it", async () => {
    const onLan = new Visitor("http://laptop.example.com:8787");
    await onLan.post(new URL(ok(await ada.post(`/v1/members/${ada.id}/sign-in-links`)).signInUrl).pathname);
    expect((await onLan.get("/settings")).text).toMatch(/Passkeys need HTTPS.*cloudflared.*--public-url/);
    expect((await page.get("/settings")).text).not.toContain("need HTTPS");
  });
});
