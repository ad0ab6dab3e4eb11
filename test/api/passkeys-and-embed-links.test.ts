import { env } from "cloudflare:workers";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { visitOf } from "../../src/actions/context.ts";
import { beginPasskeySignIn, signInByPasskey } from "../../src/actions/passkeys.ts";
import { endpoints } from "../../src/api/routes/index.ts";
import { Authenticator } from "../support/authenticator.ts";
import { deployCall, Member, ORIGIN, ok, request, shipIt, unique, workspace } from "../support/workspace.ts";

afterEach(() => vi.restoreAllMocks());

const later = (seconds) => vi.spyOn(Date, "now").mockReturnValue(Date.now() + seconds * 1000);

describe("passkeys", () => {
  const visit = visitOf(env, "web", ORIGIN);
  const signIn = (assertion) => signInByPasskey(visit, assertion, { kind: "token", scope: "read" });
  const optionsFor = async (member) => ok(await member.post("/v1/me/passkeys/options"));

  async function benWithPasskey() {
    const { ada } = await workspace();
    const ben = await ada.addMember("Ben");
    const device = new Authenticator(ORIGIN);
    const credential = device.create(await optionsFor(ben));
    const passkey = ok(await ben.post("/v1/me/passkeys", { label: "Phone", credential }));
    return { ada, ben, device, passkey };
  }

  it("signs its member in without a name, and leaves a trail", async () => {
    const { ada, ben, device, passkey } = await benWithPasskey();
    expect(passkey).toMatchObject({ label: "Phone", host: "holdpoint.example.com", lastUsedAt: null });
    expect((await optionsFor(ben)).authenticatorSelection.residentKey).toBe("required");

    const { member } = await signIn(device.get(await beginPasskeySignIn(visit)));

    expect(member.id).toBe(ben.id);
    expect(ok(await ben.get("/v1/me/passkeys")).items[0].lastUsedAt).not.toBeNull();
    const { items } = ok(await ada.get(`/v1/audit?actorId=${ben.id}`));
    expect(items).toContainEqual(expect.objectContaining({ type: "passkey.added", subject: passkey.id }));
    expect(items.map(({ data }) => data.method)).toContain("passkey");
  });

  it("takes a signed challenge once, even from two at the same moment", async () => {
    const { device } = await benWithPasskey();
    const assertion = device.get(await beginPasskeySignIn(visit));
    const results = await Promise.allSettled([signIn(assertion), signIn(assertion)]);
    expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  });

  it("refuses another origin, another key, no verification, and a challenge that is foreign or old", async () => {
    const { ben, device } = await benWithPasskey();
    const options = await beginPasskeySignIn(visit);
    const otherKey = Object.assign(new Authenticator(ORIGIN), { rawId: device.rawId });
    for (const assertion of [
      device.get(options, { origin: "https://other.example.com" }),
      device.get(options, { verified: false }),
      otherKey.get(options),
      device.get({ challenge: "bWFkZS11cA" }),
      device.get(await optionsFor(ben)),
    ])
      await expect(signIn(assertion)).rejects.toThrow("could not be checked");
    later(301);
    await expect(signIn(device.get(options))).rejects.toThrow("could not be checked");
    vi.restoreAllMocks();
    expect((await signIn(device.get(options))).member.id).toBe(ben.id);
  });

  it("adds none from another member's challenge, from garbage, or twice", async () => {
    const { ada, ben, device } = await benWithPasskey();
    const fresh = new Authenticator(ORIGIN).create(await optionsFor(ben));
    const garbage = { ...fresh, response: { ...fresh.response, attestationObject: "AAAA" } };
    expect((await ada.post("/v1/me/passkeys", { credential: fresh })).status).toBe(422);
    expect((await ben.post("/v1/me/passkeys", { credential: garbage })).status).toBe(422);
    const again = await ada.post("/v1/me/passkeys", { credential: device.create(await optionsFor(ada)) });
    expect(again.body.detail).toContain("added before");
  });

  it("signs nobody in once it is removed, which only its member can do", async () => {
    const { ada, ben, device, passkey } = await benWithPasskey();
    expect((await ada.delete(`/v1/me/passkeys/${passkey.id}`)).status).toBe(404);
    ok(await ben.delete(`/v1/me/passkeys/${passkey.id}`));
    await expect(signIn(device.get(await beginPasskeySignIn(visit)))).rejects.toThrow("not known here");
  });

  it("signs nobody in once its member is removed", async () => {
    const { ada, ben, device } = await benWithPasskey();
    ok(await ada.delete(`/v1/members/${ben.id}`));
    await expect(signIn(device.get(await beginPasskeySignIn(visit)))).rejects.toThrow("not known here");
  });
});

describe("embed links", () => {
  const allow = (ada, embedOrigins) => ada.patch("/v1/settings", { embedOrigins });
  const mint = (by, ask, body) => by.post(`/v1/sessions/${ask.session.id}/embed-links`, body);
  const holder = async (by, ask, body) => new Member(ok(await mint(by, ask, body)).token, by);

  beforeAll(async () => ok(await allow((await workspace()).ada, ["https://app.example.com"])));

  it("answers as its member, and keeps its secret out of the URL that a server sees", async () => {
    const { ada } = await workspace();
    const ben = await ada.addMember("Ben");
    const ask = await (await ada.addAgent({ responders: [ben.id] })).ask(shipIt);
    const link = ok(await mint(ada, ask, { memberId: ben.id }));

    expect(link.url).toBe(`${ORIGIN}/embed/${ask.session.id}#${link.token}`);
    expect(ok(await new Member(link.token, ben).answer(ask, "Yes")).outcome.by.name).toBe("Ben");
    const audit = await ada.get("/v1/audit?type=session.embedded");
    expect(audit.body.items[0]).toMatchObject({ by: { name: "Ada" }, data: { memberId: ben.id } });
    expect(audit.text).not.toContain(link.token);
  });

  it("is minted for oneself, or by an admin for an entitled member who is not the owner", async () => {
    const { ada } = await workspace();
    const [ben, cy, admin] = [
      await ada.addMember("Ben"),
      await ada.addMember("Cy"),
      await ada.addMember("Dee", { role: "admin" }),
    ];
    const agent = await ada.addAgent({ responders: [ben.id] });
    const ask = await agent.ask(shipIt);

    expect((await mint(ben, ask)).status).toBe(201);
    expect((await mint(admin, ask, { memberId: ben.id })).status).toBe(201);
    expect((await mint(ben, ask, { memberId: admin.id })).status).toBe(403);
    expect((await mint(admin, ask, { memberId: ada.id })).status).toBe(403);
    expect((await mint(admin, ask, { memberId: cy.id })).body.detail).toContain("responder");
    expect((await mint(cy, ask)).status).toBe(404);
    expect((await mint(agent, ask)).status).toBe(403);
    expect((await mint(await ben.withScope("approve"), ask)).status).toBe(403);
    expect((await mint(ben, ask, { scope: "admin" })).status).toBe(422);
  });

  it("reaches its own session and nothing else, even for the owner", async () => {
    const { ada, agent } = await workspace();
    const task = unique("task");
    const mine = await agent.ask({ ...shipIt, task });
    const other = await agent.ask({ ...shipIt, task });
    const embed = await holder(ada, mine);
    await expect.poll(async () => (await ada.list(`task=${task}`)).length).toBe(2);

    for (const query of ["", `task=${task}`])
      expect((await embed.list(query)).map(({ id }) => id)).toEqual([mine.id]);
    expect(await embed.list(`sessionId=${other.session.id}`)).toEqual([]);
    expect((await embed.answer(other, "Yes")).status).toBe(404);
    expect((await embed.cancel(other)).status).toBe(404);
    expect((await embed.steer(other.session, "Stop")).status).toBe(404);
    for (const path of [
      `asks/${other.id}`,
      `sessions/${other.session.id}`,
      `sessions/${other.session.id}/events`,
    ])
      expect((await embed.get(`/v1/${path}`)).status, path).toBe(404);
    for (const { method, path } of endpoints.filter(({ open, embeddable }) => !open && !embeddable))
      expect((await embed.send(method.toUpperCase(), path.replace(/\{\w+\}/g, "x"))).status, path).toBe(401);
  });

  it("follows its session's cards, through a decision that makes no event", async () => {
    const { ada, agent } = await workspace();
    const session = unique("run");
    const [first, second] = [
      await agent.ask({ ...shipIt, session }),
      await agent.ask({ ...deployCall, session }),
    ];
    await agent.ask(shipIt);
    ok(await ada.answer(first, "Yes"));
    const embed = await holder(ada, first);
    const follow = async (seen = "") => ok(await embed.get(`/v1/cards?wait=50&seen=${seen}`));

    const cards = await follow();
    expect(cards).toMatchObject({
      readerId: ada.id,
      session: { id: first.session.id },
      withoutRemarks: false,
    });
    expect(Object.fromEntries(cards.items.map(({ id, status }) => [id, status]))).toEqual({
      [first.id]: "answered",
      [second.id]: "pending",
    });
    const waiting = follow(cards.revision);
    await ada.decide(second, { action: "approve", undoSeconds: 30 });
    expect((await waiting).items.find(({ id }) => id === second.id).actions).toContain("undo");
  });

  it("tells a page on another origin that it is not allowed, and nothing else", async () => {
    const { ada, agent } = await workspace();
    const { token } = await holder(ada, await agent.ask(shipIt));
    const from = (Origin, path) => request("GET", path, { token, headers: { Origin } });
    const readers = ({ headers }) => headers.get("Access-Control-Allow-Origin");

    const refused = await from("https://other.example.com", "/v1/cards");
    expect([refused.status, refused.body.reason, readers(refused)]).toEqual([403, "origin_not_allowed", "*"]);
    expect(readers(await from("https://other.example.com", "/v1/asks"))).toBeNull();
    const allowed = await from("https://app.example.com", "/v1/cards");
    expect([allowed.status, readers(allowed)]).toEqual([200, "https://app.example.com"]);
  });

  it("does no more than its scope", async () => {
    const { ada, agent } = await workspace();
    const call = await agent.ask(deployCall);
    const approve = async (scope) => (await holder(ada, call, { scope })).decide(call, { action: "approve" });
    expect((await approve("answer")).status).toBe(403);
    expect((await approve("approve")).status).toBe(200);
  });

  it("stops when it expires, is revoked, or its member is no longer entitled", async () => {
    const { ada } = await workspace();
    const ben = await ada.addMember("Ben");
    const agent = await ada.addAgent({ responders: [ben.id] });
    const ask = await agent.ask(shipIt);
    const link = ok(await mint(ben, ask));
    const [revoked, short, lasting] = [
      new Member(link.token, ben),
      await holder(ben, ask, { expiresIn: 60 }),
      await holder(ben, ask),
    ];

    ok(await ben.delete(`/v1/me/credentials/${link.id}`));
    expect((await revoked.answer(ask, "Yes")).status).toBe(401);
    later(61);
    expect((await short.answer(ask, "Yes")).body.detail).toContain("expired");
    vi.restoreAllMocks();
    ok(await ada.patch(`/v1/agents/${agent.id}`, { responders: [] }));
    expect((await lasting.answer(ask, "Yes")).status).toBe(404);
  });

  it("is not minted until an admin has allowed an origin", async () => {
    const { ada, agent } = await workspace();
    ok(await allow(ada, []));
    expect((await mint(ada, await agent.ask(shipIt))).body.detail).toContain("embedOrigins");
  });
});
