import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { asInvocation, breaches, scansIn } from "../../support/d1.ts";
import { failD1 } from "../../support/faults.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import { ok, shipIt, unique, verdict, workspace } from "../../support/workspace.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe("D1's production limits", () => {
  it.for([
    ["bound parameters", `select ${times(101, () => "?").join()}`, times(101, Number)],
    ["2 MB", "select ?", ["é".repeat(1_000_001)]],
    ["100 KB of SQL", `select '${"x".repeat(100_000)}'`, []],
    ["LIKE", "select ? like ?", ["x", "x".repeat(51)]],
  ])("are enforced in every test: %s", async ([limit, sql, values]) => {
    await expect(
      asInvocation(() =>
        env.DB.prepare(sql)
          .bind(...values)
          .all(),
      ),
    ).rejects.toThrow(limit);
    expect(breaches.splice(0)).toHaveLength(1);
  });

  it("are enforced in every test: 50 queries, and no scan", async () => {
    const many = () => env.DB.batch(times(51, () => env.DB.prepare("select 1")));
    await expect(asInvocation(many)).rejects.toThrow("50 queries");
    expect(breaches.splice(0)).toHaveLength(1);
    expect(await scansIn(env.DB, "select id from asks where kind = ?", ["note"])).toEqual(["SCAN asks"]);
  });

  it("hold for a full session that closes in one step, and its lists", async () => {
    const { ada, agent } = await workspace();
    const outage = failD1(/insert into "asks"/);
    const body = { ...shipIt, session: "run", task: unique() };
    const [{ session }] = await Promise.all(times(100, () => agent.ask(body)));
    const refused = await agent.post("/v1/asks", body);
    expect([verdict(refused), refused.headers.has("Retry-After")]).toEqual(["429 too_many_pending", true]);
    expect((await agent.post("/v1/sessions", { task: body.task })).body.asks).toHaveLength(100);
    ok(await ada.steer(session, "Stop."));
    outage.mend();
    await expect.poll(() => ada.list(`sessionId=${session.id}&status=cancelled&limit=200`)).toHaveLength(100);
  });

  it("hold for the largest asks with the largest answers, which are listed in shorter pages", async () => {
    const { ada, agent } = await workspace();
    const options = times(50, (index) => ({ label: `${index}`, description: "語".repeat(250) }));
    const questions = times(20, () => ({ question: "é".repeat(4096), options }));
    const answers = Object.fromEntries(
      times(20, (index) => [`q${index + 1}`, { text: "答".repeat(13_000) }]),
    );
    const call = (letter) => ({ text: letter.repeat(512 * 1024 - 20) });
    const edited = [
      { kind: "approval", tool: { name: "write", arguments: call(".") }, allowEdit: true },
      { action: "approve", arguments: call(",") },
    ];
    const task = unique();
    const asks = [];
    for (const [body, decision] of [
      [{ questions }, { action: "answer", answers }],
      ...times(4, () => edited),
    ])
      asks.unshift(ok(await ada.decide(await agent.ask({ ...body, session: "run", task }), decision)));
    await expect
      .poll(async () => (await ada.list(`agentId=${agent.id}&limit=1`))[0]?.status)
      .toBe("approved");
    await drain(sessionObject(asks[0].session.id));
    const first = ok(await ada.get(`/v1/asks?agentId=${agent.id}`));
    expect([...first.items, ...(await ada.list(`agentId=${agent.id}&cursor=${first.next}`))]).toEqual(asks);
  });

  it("refuse an answer that would not fit in a row beside its ask", async () => {
    const { ada, agent } = await workspace();
    const options = times(50, (index) => ({ label: `${index}`, description: "語".repeat(320) }));
    const ask = await agent.ask({ questions: times(20, () => ({ question: "Which?", options })) });
    const answers = Object.fromEntries(
      times(20, (index) => [`q${index + 1}`, { text: "答".repeat(16_384) }]),
    );
    expect(verdict(await ada.decide(ask, { action: "answer", answers }))).toBe("422 invalid");
    expect((await ada.read(ask)).status).toBe("pending");
  });

  it("hold for an agent with fifty responders, and for a member with every filter", async () => {
    const { ada, agent } = await workspace();
    const members = await Promise.all(
      times(50, async (index) => ok(await ada.post("/v1/members", { name: `M${index}` })).member.id),
    );
    expect(ok(await ada.patch(`/v1/agents/${agent.id}`, { responders: members })).responders).toHaveLength(
      50,
    );
    const filters = {
      asks: ["status=pending", "kind=note", "task=T", "sessionId=s", "agentId=a"],
      sessions: ["task=T", "agentId=a"],
      tasks: ["status=open"],
    };
    for (const reader of [ada, agent, await ada.addMember("Ben")]) {
      for (const [list, own] of Object.entries(filters)) {
        const subsets = times(2 ** own.length, (bits) => own.filter((_, index) => bits & (1 << index)));
        for (const subset of subsets) ok(await reader.get(`/v1/${list}?limit=1&${subset.join("&")}`));
      }
    }
  });
});
