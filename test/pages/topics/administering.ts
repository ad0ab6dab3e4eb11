import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { courierObject, handOver, webhookFor } from "../../support/couriers.ts";
import { confirm, formOn, secretOn, submit } from "../../support/managing.ts";
import { advanceClock, drain, sessionObject } from "../../support/objects.ts";
import { receiver } from "../../support/receiver.ts";
import { signInPath, Visitor, visitorFor } from "../../support/visitor.ts";
import { ok, shipIt, unique, withSettings, workspace } from "../../support/workspace.ts";

const WORKSPACE = "/settings/workspace";

describe("administering", () => {
  let ada;
  let page;

  beforeAll(async () => {
    ({ ada } = await workspace());
    page = await visitorFor(ada);
  });

  afterEach(() => vi.restoreAllMocks());

  const read = async (path) => ok(await ada.get(`/v1${path}`));
  const open = async (path, action = path) => formOn(await page.get(path), action);
  const defaults = { questionsEnabled: true, retentionDays: null, embedOrigins: [], doors: ["web", "api"] };

  describe("a form that was opened before a colleague's change", () => {
    const forms = {
      workspace: async () => {
        await withSettings(ada, defaults);
        return [
          WORKSPACE,
          "/settings",
          { questionsEnabled: false },
          { deadline: "2" },
          { defaultExpiresIn: 7200 },
        ];
      },
      agent: async () => {
        const { id } = await ada.addAgent();
        return [`/agents/${id}/settings`, `/agents/${id}`, { review: "both" }, { name: "mine" }];
      },
      member: async () => {
        const { id } = await ada.addMember("Ann", { role: "admin" });
        return [`/settings/members/${id}`, `/members/${id}`, { role: "member" }, { name: "Anne" }];
      },
      webhook: async () => {
        const { id } = await webhookFor(ada, { events: ["task.completed"] });
        const url = "https://hooks.example.com/b";
        return [`/settings/webhooks/${id}`, `/webhooks/${id}`, { enabled: false }, { url }];
      },
    };

    it.for(Object.keys(forms))("saves only what was changed in it: %s", async (kind) => {
      const [path, resource, theirs, typed, mine = typed] = await forms[kind]();
      const form = await open(path);
      ok(await ada.patch(`/v1${resource}`, theirs));
      await submit(page, path, form.with(typed));
      expect(ok(await ada.patch(`/v1${resource}`, {}))).toMatchObject({ ...theirs, ...mine });
    });

    it("merges two people's ticks", async () => {
      const [ben, cy, di] = await Promise.all(["Ben", "Cy", "Di"].map((name) => ada.addMember(name)));
      const { id } = await ada.addAgent({ responders: [ben.id] });
      const form = await open(`/agents/${id}/settings`);
      ok(await ada.patch(`/v1/agents/${id}`, { responders: [cy.id] }));
      await submit(page, `/agents/${id}/settings`, form.with({ responders: [ben.id, di.id] }));
      expect((await read(`/agents/${id}`)).responders.sort()).toEqual([cy.id, di.id].sort());
    });

    it("shows a field that both changed, and overwrites only the value that it showed", async () => {
      const { id } = await ada.addAgent();
      const path = `/agents/${id}/settings`;
      const form = (await open(path)).with({ name: "mine" });
      ok(await ada.patch(`/v1/agents/${id}`, { name: "theirs" }));
      const shown = await page.post(path, form);
      expect(shown.text).toContain("Name was changed to “theirs” after you opened this page");

      ok(await ada.patch(`/v1/agents/${id}`, { name: "a third" }));
      const again = await confirm(page, shown, path);
      expect([again.status, (await read(`/agents/${id}`)).name]).toEqual([422, "a third"]);
      await confirm(page, again, path);
      expect((await read(`/agents/${id}`)).name).toBe("mine");
    });
  });

  describe("invitations", () => {
    it("are listed until they are used or revoked, and a new link offers to revoke the old", async () => {
      const name = unique("Cy");
      const link = (shown) => `/sign-in/${secretOn(shown, "hpl")}`;
      const works = async (path) => (await new Visitor().get(path)).status === 200;
      const invited = await submit(page, "/settings/members", { name });
      expect(invited.text).toMatch(new RegExp(`Open invitations.*${name}`));
      expect((await page.post("/settings/members", { name })).text).toContain(
        "has an open invitation already",
      );

      const path = `/settings/members/${(await read("/members")).items[0].id}`;
      expect((await page.get(path)).text).toContain("Revoke their 1 unused link");
      const second = await submit(page, `${path}/link`, (await open(path, `${path}/link`)).with({}));
      expect([await works(link(invited)), await works(link(second))]).toEqual([false, true]);

      const [, revoke] = /action="([^"]+\/links\/[^"]+)"/.exec(second.html);
      expect((await submit(page, revoke)).text).not.toContain("Unused links");
      expect(await works(link(second))).toBe(false);
    });

    it.for(["LINK.", "(LINK)", "<LINK>,", "[LINK](LINK)", "Here: LINK thanks!", "LINK/", "LINK?utm=mail"])(
      "work when pasted as %s",
      async (pasted) => {
        const link = pasted.replaceAll("LINK", page.origin + (await signInPath(ada)));
        expect((await new Visitor().post("/sign-in", { link })).location).toBe("/");
      },
    );

    it("work when opened with a full stop, and say why half of one or two of them do not", async () => {
      const [first, second, visitor] = [await signInPath(ada), await signInPath(ada), new Visitor()];
      expect((await visitor.post("/sign-in", { link: first.slice(0, -3) })).text).toContain("not a whole");
      expect((await visitor.post("/sign-in", { link: `${first} ${second}` })).text).toContain(
        "more than one",
      );
      expect((await visitor.get(`${first}).`)).text).toContain("Welcome, Ada");
      expect((await visitor.post(`${first}).`)).location).toBe("/");
    });
  });

  describe("removing a member", () => {
    it.for([
      ["revoke", 401, "ben"],
      ["transfer", 200, "ada"],
      ["keep", 200, "ben"],
    ])("lists their agents, and can %s them", async ([choice, status, operator]) => {
      const ben = await ada.addMember("Ben");
      const agent = await ben.addAgent({ name: "bens-bot" });
      const path = `/settings/members/${ben.id}`;
      const shown = await page.get(path);
      expect(shown.text).toMatch(/keys, which go on working.*bens-bot/);
      const form = formOn(shown, `${path}/remove`);
      expect((await page.post(`${path}/remove`, form.with({}))).text).toContain("Choose what becomes");

      await submit(page, `${path}/remove`, form.with({ agents: choice }));
      expect([(await ben.get("/v1/me")).status, (await agent.get("/v1/me")).status]).toEqual([401, status]);
      expect((await read(`/agents/${agent.id}`)).operatorId).toBe({ ada, ben }[operator].id);
    });

    it("does nothing if they have an agent that the page did not list", async () => {
      const ben = await ada.addMember("Ben");
      const path = `/settings/members/${ben.id}`;
      const form = await open(path, `${path}/remove`);
      await ben.addAgent();
      expect((await page.post(`${path}/remove`, form.with({}))).text).toContain("Their agents have changed");
      ok(await ben.get("/v1/me"));
    });
  });

  it("hands an agent to another operator, and the audit log names both", async () => {
    const [ben, cy] = [await ada.addMember("Ben"), await ada.addMember("Cyd")];
    const { id } = await ben.addAgent();
    const form = await open(`/agents/${id}/settings`, `/agents/${id}/operator`);
    await submit(page, `/agents/${id}/operator`, form.with({ operatorId: cy.id }));
    expect([
      (await ben.get(`/v1/agents/${id}`)).status,
      (await cy.get(`/v1/agents/${id}/keys`)).status,
    ]).toEqual([404, 200]);
    ok(await ada.delete(`/v1/members/${ben.id}`));
    expect((await page.get(`/settings/audit?agentId=${id}`)).text).toContain("Operator From Ben To Cyd");
  });

  it("says why a webhook hears nothing, wherever it is shown", async () => {
    const ben = await ada.addMember("Ben");
    const agent = await ben.addAgent();
    const { id } = await webhookFor(ben, { agentId: agent.id, events: ["task.completed"] }, ada);
    ok(await ada.patch(`/v1/agents/${agent.id}`, { operatorId: ada.id }));
    for (const path of ["webhooks", `webhooks/${id}`, "health"])
      expect((await page.get(`/settings/${path}`)).text, path).toContain(
        "Ben, who made it, can no longer see its agent",
      );
  });

  it("says how many events pausing or deleting a webhook drops", async () => {
    const [hook, agent] = [receiver(() => 500), await ada.addAgent()];
    const { id } = await webhookFor(ada, { url: hook.url, agentId: agent.id, events: ["ask.created"] });
    for (const session of ["a", "b"])
      await handOver(await agent.ask({ ...shipIt, session }), courierObject(id));
    const path = `/settings/webhooks/${id}`;
    const shown = await page.post(path, (await open(path)).with({ enabled: [] }));
    expect(shown.text).toMatch(/Turning it off drops the 2 events.*This drops the 2 events/);
    expect(await read(`/webhooks/${id}`)).toMatchObject({ enabled: true, waiting: 2 });
    await confirm(page, shown, path);
    expect(await read(`/webhooks/${id}`)).toMatchObject({ enabled: false, waiting: 0 });
  });

  it("says who would be locked out before it leaves only a door that they have not paired", async () => {
    await withSettings(ada, defaults);
    const shown = await page.post(WORKSPACE, (await open(WORKSPACE)).with({ doors: "telegram" }));
    expect(shown.text).toMatch(/will have no way to answer or approve: Ada/);
    expect((await read("/settings")).doors).toEqual(defaults.doors);
    await confirm(page, shown, WORKSPACE);
    expect((await read("/settings")).doors).toEqual(["telegram"]);
  });

  it("does not ask for the owner's name once there is one, and uses one that is given", async () => {
    const visitor = new Visitor();
    expect((await visitor.get("/setup")).text).not.toContain("Your name");
    expect((await visitor.post("/setup", { token: "test-setup-token" })).location).toBe("/");
    for (const name of ["Ada L.", "Ada"]) {
      await visitor.post("/setup", { token: "test-setup-token", name });
      expect((await read("/me")).member.name).toBe(name);
    }
  });

  it("tells an agent's keys apart, and says how to install what its set-ups use", async () => {
    const agent = await ada.addAgent();
    const { key } = ok(await ada.post(`/v1/agents/${agent.id}/keys`, { label: "CI" }));
    ok(await agent.get("/v1/me"));
    const { text } = await page.get(`/agents/${agent.id}/connect`);
    expect(text).toMatch(new RegExp(`CI …${key.slice(-4)} Made [^·]+· Never used`));
    expect(text).toMatch(new RegExp(`First key …${agent.token.slice(-4)} Made [^·]+· Last used`));
    expect(text).toMatch(
      /Claude Code[^:]+: npm pack &amp;&amp; npm install --global \.\/holdpoint-[\d.]+tgz/,
    );
  });

  it("says what a shorter retention erases before it is saved, and asks nothing for a longer one", async () => {
    await withSettings(ada, defaults);
    const agent = await ada.addAgent();
    for (const task of [undefined, unique()]) {
      const ask = await agent.ask({ ...shipIt, task, session: unique() });
      ok(await ada.answer(ask, "Yes"));
      await drain(sessionObject(ask.session.id));
    }
    const save = async (retentionDays) =>
      page.post(WORKSPACE, (await open(WORKSPACE)).with({ retentionDays }));
    advanceClock(2 * 86_400_000);
    expect((await save("1")).text).toContain("This erases 1 settled ask and");
    expect((await read("/settings")).retentionDays).toBeNull();

    const shown = await save("30");
    expect(shown.text).toContain("erased for good 30 days after they settle. Nothing is that old yet.");
    await confirm(page, shown, WORKSPACE);
    expect((await read("/settings")).retentionDays).toBe(30);
    expect((await save("60")).status).toBe(303);
  });
});
