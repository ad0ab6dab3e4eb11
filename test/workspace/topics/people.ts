import { describe, expect, it } from "vitest";
import { webhookFor } from "../../support/couriers.ts";
import { failD1 } from "../../support/faults.ts";
import { advanceClock } from "../../support/objects.ts";
import { codeOf, ok, request, verdict, withSettings, workspace } from "../../support/workspace.ts";

const signIn = (signInUrl) => request("POST", "/v1/sign-in", { body: { code: codeOf(signInUrl) } });

describe("sign-in links", () => {
  it("are listed in pages without their codes, until they are used, revoked or expired", async () => {
    const { ada } = await workspace();
    const { member, signInUrl } = ok(await ada.post("/v1/members", { name: "Ben" }));
    const another = async (body) =>
      ok(await ada.post(`/v1/members/${member.id}/sign-in-links`, body)).signInUrl;
    const list = async (query = "") => ok(await ada.get(`/v1/sign-in-links?memberId=${member.id}&${query}`));
    advanceClock(1000);
    const second = await another();
    const { items } = await list();
    expect(items).toHaveLength(2);
    expect(JSON.stringify(items)).not.toContain("hpl_");
    expect((await list(`cursor=${(await list("limit=1")).next}`)).items).toEqual([items[1]]);

    ok(await ada.delete(`/v1/sign-in-links/${items[1].id}`));
    expect([(await signIn(signInUrl)).status, (await signIn(second)).status]).toEqual([401, 201]);
    const replaced = await another();
    await another({ revokeOthers: true });
    expect([(await signIn(replaced)).status, (await list()).items.length]).toEqual([401, 1]);
    for (const id of [items[0].id, "lnk_", (await list()).items[0].id.slice(0, -1)])
      expect((await ada.delete(`/v1/sign-in-links/${id}`)).status).toBe(404);
    advanceClock(7 * 86_400_000);
    expect((await list()).items).toEqual([]);
  });
});

describe("setting up again", () => {
  it("needs no name, and says when it has not used one", async () => {
    await workspace();
    const setUp = async (name) =>
      ok(await request("POST", "/v1/setup", { body: { token: "test-setup-token", name } }));
    expect(await setUp()).toMatchObject({ member: { name: "Ada" }, warnings: [] });
    expect(await setUp("root")).toMatchObject({
      member: { name: "Ada" },
      warnings: [expect.stringContaining("keeps their name")],
    });
  });
});

describe("a key's last use", () => {
  it("is written once in five minutes, and failing to write it fails no request", async () => {
    const { ada, agent } = await workspace();
    async function use() {
      ok(await agent.get("/v1/me"));
      return ok(await ada.get(`/v1/agents/${agent.id}/keys`)).items[0].lastUsedAt;
    }
    const first = await use();
    advanceClock(240_000);
    expect(await use()).toBe(first);
    advanceClock(60_000);
    const outage = failD1(/^update "credentials"/);
    expect(await use()).toBe(first);
    outage.mend();
    advanceClock(10_000);
    expect(Date.parse(await use()) - Date.parse(first)).toBeGreaterThanOrEqual(310_000);
  });
});

describe("a removed member's agents", () => {
  it("go only to a member who is present, or nothing happens", async () => {
    const { ada } = await workspace();
    const ben = await ada.addMember("Ben");
    const agent = await ben.addAgent();
    const remove = (query) => ada.delete(`/v1/members/${ben.id}?${query}`);
    for (const query of [
      "agents=transfer",
      `agents=transfer&to=${ben.id}`,
      "agents=transfer&to=mem_x",
      `to=${ada.id}`,
      "agents=drop",
    ])
      expect(verdict(await remove(query)), query).toBe("422 invalid");
    expect(verdict(await ada.patch(`/v1/agents/${agent.id}`, { operatorId: "mem_x" }))).toBe("422 invalid");
    expect(ok(await ben.get(`/v1/agents?operatorId=${ben.id}`)).items).toMatchObject([{ id: agent.id }]);

    ok(await remove(`agents=transfer&to=${ada.id}`));
    expect(ok(await agent.get("/v1/me")).agent.operatorId).toBe(ada.id);
    expect(ok(await ada.get(`/v1/audit?agentId=${agent.id}`)).items[0].data.changes).toEqual({
      operatorId: { from: ben.id, to: ada.id },
    });
  });

  it("are in the export once revoked, marked, as the member is", async () => {
    const { ada } = await workspace();
    const ben = await ada.addMember("Ben");
    const agent = await ben.addAgent();
    const { removedAt } = ok(await ada.delete(`/v1/members/${ben.id}?agents=revoke`));
    const lines = (await ada.get("/v1/export")).text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const exported = ({ id }) => lines.find(({ data }) => data.id === id).data;
    expect([ben, ada, agent].map(exported)).toMatchObject([
      { removedAt },
      { removedAt: null },
      { revokedAt: expect.any(String) },
    ]);
    expect(Date.parse(removedAt)).toBeGreaterThan(0);
    expect((await ada.get("/v1/members")).text).not.toContain(ben.id);
  });
});

describe("a webhook's warning", () => {
  it("follows what its maker may see, and its agent", async () => {
    const { ada, agent } = await workspace();
    const ann = await ada.addMember("Ann", { role: "admin" });
    const add = (agentId) => webhookFor(ann, { events: ["task.completed"], agentId }, ada);
    const hooks = [await add(agent.id), await add()];
    const warnings = async () => {
      const { items } = ok(await ada.get("/v1/webhooks"));
      return hooks.map(({ id }) => items.find((item) => item.id === id).warning);
    };
    const saying = (...words) => words.map((said) => said && expect.stringContaining(said));
    expect(await warnings()).toEqual([null, null]);
    ok(await ada.patch(`/v1/members/${ann.id}`, { role: "member" }));
    expect(await warnings()).toEqual(
      saying("can no longer see its agent", "no longer an admin, so it hears nothing"),
    );
    ok(await ada.patch(`/v1/agents/${agent.id}`, { responders: [ann.id] }));
    expect(await warnings()).toEqual(saying(null, "hears only the agents"));
    ok(await ada.delete(`/v1/agents/${agent.id}`));
    expect((await warnings())[0]).toContain("has been revoked");
    ok(await ada.delete(`/v1/members/${ann.id}`));
    expect(await warnings()).toEqual(saying("has been removed", "has been removed"));
  });
});

describe("a change in the audit log", () => {
  it("has each changed field's old and new value, but of a webhook's URL only the host", async () => {
    const { ada, agent } = await workspace();
    const ben = await ada.addMember("Ben");
    const url = "https://hooks.example.com/pangolin";
    const webhook = await webhookFor(ada, { url, agentId: agent.id });
    await withSettings(ada, { questionsEnabled: true, defaultExpiresIn: null });
    const host = "hooks.example.com/…";
    for (const [path, change, changes] of [
      [
        "settings",
        { questionsEnabled: true, defaultExpiresIn: 60 },
        { defaultExpiresIn: { from: null, to: 60 } },
      ],
      [`agents/${agent.id}`, { name: "builder", review: "both" }, { review: { from: "none", to: "both" } }],
      [`members/${ben.id}`, { name: "Ben", role: "admin" }, { role: { from: "member", to: "admin" } }],
      [
        `webhooks/${webhook.id}`,
        { url: `${url}2`, enabled: false },
        { url: { from: host, to: host }, enabled: { from: true, to: false } },
      ],
    ]) {
      advanceClock(1000);
      const since = new Date(Date.now()).toISOString();
      ok(await ada.patch(`/v1/${path}`, change));
      const until = new Date(Date.now() + 1).toISOString();
      const { items } = ok(
        await ada.get(`/v1/audit?subject=${path.split("/")[1] ?? "workspace"}&since=${since}&until=${until}`),
      );
      expect(items[0].data.changes).toEqual(changes);
      expect(JSON.stringify(items)).not.toContain("pangolin");
    }
  });
});
