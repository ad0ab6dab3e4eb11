import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { failD1 } from "../../support/faults.ts";
import { advanceClock, drain, everythingStored, parked, sessionObject } from "../../support/objects.ts";
import {
  codeOf,
  deployCall,
  ok,
  request,
  shipIt,
  unique,
  verdict,
  workspace,
} from "../../support/workspace.ts";

const signIn = (signInUrl, scope) =>
  request("POST", "/v1/sign-in", { body: { code: codeOf(signInUrl), scope } });

describe("signing in", () => {
  it("recovers the one owner with the setup token, and with no other", async () => {
    const { ada } = await workspace();
    const setUp = (token) => request("POST", "/v1/setup", { body: { token, name: "Eve" } });
    expect(verdict(await setUp("a guess"))).toBe("401 unauthenticated");
    expect(await setUp("test-setup-token")).toMatchObject({
      status: 201,
      body: { member: { id: ada.id, role: "owner" }, token: expect.stringMatching(/^hpm_/) },
    });
  });

  it("survives a mail scanner opening the link, works once, and gives the `answer` scope", async () => {
    const { ada } = await workspace();
    const { signInUrl } = ok(await ada.post("/v1/members", { name: "Ben" }));
    for (const method of ["GET", "HEAD"])
      expect((await request(method, new URL(signInUrl).pathname)).status).toBe(200);
    const replies = await Promise.all([signIn(signInUrl), signIn(signInUrl)]);
    expect(replies.map(verdict).sort()).toEqual(["201", "401 unauthenticated"]);
    const { token } = replies.find(({ status }) => status === 201).body;
    expect(ok(await request("GET", "/v1/me", { token })).scope).toBe("answer");
  });

  it("stores no key, token or link as it is", async () => {
    const { ada, agent } = await workspace();
    const { signInUrl } = ok(await ada.post("/v1/members", { name: "Ben" }));
    const stored = await everythingStored();
    expect(stored).toContain(agent.id);
    for (const secret of [ada.token, agent.token, codeOf(signInUrl)])
      expect(stored).not.toContain(secret.slice(4));
  });
});

describe("taking access away", () => {
  it("stops a responder's answer at once, and a removed member's links", async () => {
    const { ada } = await workspace();
    const ben = await ada.addMember("Ben");
    const agent = await ada.addAgent({ responders: [ben.id] });
    const ask = await ben.read(await agent.ask(shipIt));
    const { signInUrl } = ok(await ada.post(`/v1/members/${ben.id}/sign-in-links`));
    ok(await ada.patch(`/v1/agents/${agent.id}`, { responders: [] }));
    expect((await ben.answer(ask, "Yes")).status).toBe(404);
    ok(await ada.delete(`/v1/members/${ben.id}`));
    expect([(await ben.answer(ask, "Yes")).status, (await signIn(signInUrl)).status]).toEqual([401, 401]);
  });

  it("cannot remove or demote the owner", async () => {
    const { ada } = await workspace();
    const path = `/v1/members/${ada.id}`;
    expect([(await ada.delete(path)).status, (await ada.patch(path, { role: "member" })).status]).toEqual([
      403, 403,
    ]);
  });

  it("closes a revoked agent's asks, ends its sessions and frees its tasks, recorded in D1 or not", async () => {
    const { ada, agent } = await workspace();
    const recorded = await agent.ask({ ...shipIt, session: "a", task: unique() });
    await drain(sessionObject(recorded.session.id));
    const outage = failD1(/insert into "asks"/);
    const unrecorded = await agent.ask({ ...deployCall, session: "b" });
    ok(await ada.delete(`/v1/agents/${agent.id}`));
    outage.mend();
    expect((await agent.get("/v1/me")).status).toBe(401);
    for (const ask of [recorded, unrecorded]) {
      expect(await ada.wait(ask)).toMatchObject({
        outcome: { reason: "agent_revoked" },
        delivery: "interrupted",
      });
      expect((await ada.session(ask.session)).status).toBe("ended");
    }
    await expect.poll(async () => (await ada.task(recorded.task)).status).toBe("open");
  });

  it("stops a key within ten seconds, even if another isolate revoked it", async () => {
    const { agent } = await workspace();
    ok(await agent.get("/v1/me"));
    await env.DB.prepare("delete from credentials where owner_id = ?").bind(agent.id).run();
    advanceClock(10_000);
    expect((await agent.get("/v1/me")).status).toBe(401);
  });

  it("keeps an outcome from a wait that was parked before its key was revoked", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    const waiting = agent.get(`/v1/asks/${ask.id}?wait=50`);
    await parked(ask.session.id);
    ok(await agent.delete("/v1/me/credential"));
    advanceClock(10_000);
    ok(await ada.answer(ask, "Yes"));
    expect((await waiting).status).toBe(401);
  });
});
