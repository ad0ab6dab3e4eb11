import { evictDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { over, refund, team } from "../../support/finance.ts";
import { advanceClock, drain, sessionObject, silence } from "../../support/objects.ts";
import { ok, shipIt, unique, verdict, withSettings } from "../../support/workspace.ts";

const approve = { action: "approve" };

const reassign = (who, ask, to) => who.post(`/v1/asks/${ask.id}/reassign`, { to });

describe("only the right people decide a routed ask", () => {
  it("its people need no entitlement and see it alone, and the entitled may only read it or call it off", async () => {
    const { ada, fay, lee, ray, agent } = await team(({ finance }) => ({ to: [finance] }));
    const [ask, small] = [await agent.ask(refund(50_000)), await agent.ask(refund(5))];
    expect(ask).toMatchObject({ offers: [], votes: [], route: { quorum: 1, unreachable: false } });
    for (const who of [ada, ray])
      expect((await who.decide(ask, approve)).body).toMatchObject({ status: 403, reason: "not_on_route" });
    expect((await ray.read(ask)).actions).toEqual(["cancel", "steer"]);
    expect((await fay.read(ask)).actions).toEqual(["approve", "reject", "reassign"]);
    const hidden = [
      lee.get(`/v1/asks/${ask.id}`),
      fay.get(`/v1/asks/${small.id}`),
      fay.get(`/v1/sessions/${ask.session.id}`),
      fay.steer(ask.session, "No."),
    ];
    expect((await Promise.all(hidden)).map(({ status }) => status)).toEqual([404, 404, 404, 404]);
    await drain(sessionObject(ask.session.id));
    const mine = async (who) => (await who.list(`agentId=${agent.id}&mine=true`)).map(({ id }) => id);
    expect(await Promise.all([fay, ray, ada, lee].map(mine))).toEqual([[ask.id], [small.id], [small.id], []]);
    expect(ok(await fay.decide(ask, { ...approve, comment: "Fine." })).outcome.approvers).toMatchObject([
      { id: fay.id },
    ]);
  });

  it("a quorum is distinct people, who are still on the route", async () => {
    const { ada, fay, finn, flo, group, agent } = await team();
    const ask = await agent.ask(refund(50_000));
    expect(verdict(await fay.decide(ask, { ...approve, arguments: { cents: 40_000 } }))).toBe("422 invalid");
    const twice = await Promise.all([
      fay.decide(ask, approve),
      (await fay.withScope("approve")).decide(ask, approve),
    ]);
    expect(twice.map(({ status, body }) => [status, body.votes.length])).toEqual([
      [202, 1],
      [202, 1],
    ]);
    ok(await ada.patch(`/v1/groups/${group.id}`, { members: [finn.id, flo.id] }));
    expect(await finn.decide(ask, { ...approve, comment: "Checked." })).toMatchObject({
      status: 202,
      body: { votes: [{ by: { id: finn.id }, via: "api", comment: "Checked." }] },
    });
    const { outcome } = ok(await flo.decide(ask, approve));
    expect(outcome.approvers.map(({ name }) => name)).toEqual(["Finn", "Flo"]);
    expect(outcome.summary).toMatch(/^Finn and Flo approved.*Checked\./s);
  });

  it("any rejection settles it, and nobody who is excepted counts", async () => {
    const { fay, finn, flo, ray, agent } = await team();
    const ask = await agent.ask(refund(50_000, { route: { to: [ray.id], except: [flo.id] } }));
    expect([(await flo.decide(ask, approve)).status, (await ray.decide(ask, approve)).status]).toEqual([
      404, 403,
    ]);
    ok(await fay.decide(ask, approve));
    expect(ok(await finn.decide(ask, { action: "reject" })).status).toBe("rejected");
  });

  it("no edit, odd value or agent's own rule carries a call past its route", async () => {
    const { ada, fay, lee, ray, finance, agent } = await team(({ finance }) => ({ to: [finance] }));
    const edit = (who, ask, cents) => who.decide(ask, { ...approve, arguments: { cents } });
    expect(verdict(await edit(ray, await agent.ask(refund(5)), 50_000))).toBe("403 forbidden");
    expect(verdict(await edit(fay, await agent.ask(refund(50_000)), 20_000))).toBe("200");
    expect((await agent.ask(refund("50000"))).route.to).toEqual([finance.toLowerCase()]);
    await withSettings(ada, { toolPolicy: [over(10_000, { route: { to: [lee.id] } })] });
    expect((await agent.ask(refund(50_000))).route.to).toEqual([lee.id]);
  });
});

it("an agent cannot choose its approvers by joining two commands", async () => {
  const { ada, fay, lee } = await team();
  const rule = (value, { id }) => ({
    tool: "Bash",
    when: [{ path: "command", op: "command", value }],
    verdict: "ask",
    route: { to: [id] },
  });
  const agent = await ada.addAgent({ toolPolicy: [rule("publish *", fay), rule("terraform *", lee)] });
  const run = (command) =>
    agent.post("/v1/asks", { kind: "approval", tool: { name: "Bash", arguments: { command } } });
  expect(verdict(await run("publish docs && terraform apply"))).toBe("422 invalid");
  expect(ok(await run("cd infra && terraform plan && terraform apply")).route.to).toEqual([lee.id]);
});

it("a group that a route excepts keeps its name, and a misspelt one is refused", async () => {
  const { ada, ray, group, finance, agent } = await team(({ lee, finance }) => ({
    to: [lee.id],
    except: [finance],
  }));
  const rename = async () => verdict(await ada.patch(`/v1/groups/${group.id}`, { name: unique() }));
  expect([await rename(), verdict(await ada.delete(`/v1/groups/${group.id}`))]).toEqual([
    "422 invalid",
    "422 invalid",
  ]);
  expect(
    verdict(await agent.post("/v1/asks", refund(5, { route: { to: [ray.id], except: [`${finance}x`] } }))),
  ).toBe("422 invalid");
  const ask = await agent.ask(refund(50_000));
  await drain(sessionObject(ask.session.id));
  ok(await ada.patch(`/v1/agents/${agent.id}`, { toolPolicy: [] }));
  expect(await rename()).toBe("422 invalid");
  ok(await agent.cancel(ask));
  await drain(sessionObject(ask.session.id));
  expect(await rename()).toBe("200");
});

describe("an ask's own route", () => {
  it("may name only the entitled and the agent's groups, and must be able to reach its quorum", async () => {
    const { ada, fay, ray, group, finance, agent } = await team();
    const send = async (route, body = refund(5)) => verdict(await agent.post("/v1/asks", { ...body, route }));
    const refused = [
      await send({ to: [fay.id] }),
      await send({ to: [finance] }),
      await send({ to: [ray.id], escalate: [{ after: 60, to: [fay.id] }] }),
      await send({ to: [ray.id, ada.id], except: [ada.id], quorum: 2 }),
      await send({ to: [ray.id, ada.id], quorum: 2 }, shipIt),
      await send({ to: ["Ray"] }),
    ];
    expect(new Set(refused)).toEqual(new Set(["422 invalid"]));
    ok(await ada.patch(`/v1/agents/${agent.id}`, { groups: [group.name] }));
    expect([await send({ to: [finance, ray.id], quorum: 4 }), await send({ to: [finance] }, shipIt)]).toEqual(
      ["201", "201"],
    );
  });
});

describe("a route", () => {
  it("escalates after an eviction, adds people and decides nothing", async () => {
    const { ada, fay, lee, agent } = await team(({ fay, lee }) => ({
      to: [fay.id],
      quorum: 2,
      escalate: [{ after: 900, to: [lee.id] }],
    }));
    const ask = await agent.ask(refund(50_000));
    expect(Date.parse(ask.route.escalatesAt) - Date.parse(ask.createdAt)).toBe(900_000);
    ok(await fay.decide(ask, approve));
    expect((await lee.decide(ask, approve)).status).toBe(404);
    await drain(sessionObject(ask.session.id));
    await evictDurableObject(sessionObject(ask.session.id));
    await silence(ask.session, 900_000);
    expect(await lee.list(`agentId=${agent.id}`)).toMatchObject([
      { status: "pending", route: { to: [fay.id, lee.id], escalatesAt: null } },
    ]);
    expect(ok(await lee.decide(ask, approve)).status).toBe("approved");
    await drain(sessionObject(ask.session.id));
    const { items } = ok(await ada.get(`/v1/audit?subject=${ask.id}`));
    expect(items.map(({ type }) => type).reverse()).toEqual([
      "ask.created",
      "ask.voted",
      "ask.escalated",
      "ask.settled",
    ]);
  });

  it("that cannot reach its quorum is flagged to admins, who can reassign it but not weaken it", async () => {
    const { ada, fay, finn, flo, lee, ray, agent } = await team(({ fay, flo }) => ({
      to: [fay.id, flo.id],
      except: [flo.id],
      quorum: 2,
    }));
    const ask = await agent.ask(refund(50_000));
    ok(await fay.decide(ask, approve));
    await drain(sessionObject(ask.session.id));
    expect(await ada.list(`agentId=${agent.id}&mine=true`)).toMatchObject([{ route: { unreachable: true } }]);
    expect(verdict(await reassign(ray, ask, [ray.id, lee.id]))).toBe("403 forbidden");
    for (const to of [[lee.id], [lee.id, flo.id], [lee.id, "group:nobody"]])
      expect(verdict(await reassign(ada, ask, to))).toBe("422 invalid");
    expect(ok(await reassign(fay, ask, [finn.id, lee.id]))).toMatchObject({
      votes: [],
      route: { quorum: 2, except: [flo.id], unreachable: false },
    });
    expect([(await finn.decide(ask, approve)).status, (await lee.decide(ask, approve)).status]).toEqual([
      202, 200,
    ]);
    await drain(sessionObject(ask.session.id));
    expect(ok(await ada.get(`/v1/audit?subject=${ask.id}&type=ask.reassigned`)).items).toMatchObject([
      { by: { id: fay.id } },
    ]);
  });

  it("counts a vote with time to undo only once that has passed", async () => {
    const { fay, agent } = await team();
    const ask = await agent.ask(refund(50_000));
    expect(ok(await fay.decide(ask, { ...approve, undoSeconds: 20 })).votes).toEqual([]);
    advanceClock(20_000);
    expect(verdict(await fay.post(`/v1/asks/${ask.id}/undo`))).toBe("409 already_settled");
    expect(await fay.read(ask)).toMatchObject({
      status: "pending",
      votes: [{ by: { id: fay.id } }],
      actions: ["reject", "reassign"],
    });
  });
});

it("a group has a name of its own, and loses a member who is removed", async () => {
  const { ada, fay, finn, flo, group } = await team();
  expect(verdict(await ada.post("/v1/groups", { name: group.name.toUpperCase() }))).toBe("422 invalid");
  expect(verdict(await ada.post("/v1/groups", { name: unique(), members: ["mem_nobody"] }))).toBe(
    "422 invalid",
  );
  ok(await ada.delete(`/v1/members/${fay.id}`));
  expect(ok(await ada.get(`/v1/groups/${group.id}`)).members.sort()).toEqual([finn.id, flo.id].sort());
  ok(await ada.delete(`/v1/groups/${group.id}`));
  expect(ok(await ada.get("/v1/groups")).items.map(({ id }) => id)).not.toContain(group.id);
});
