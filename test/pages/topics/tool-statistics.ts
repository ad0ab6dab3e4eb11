import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it } from "vitest";
import { limits } from "../../../src/contract/limits.ts";
import { bash, copyRow, recorded, runs } from "../../support/approvals.ts";
import { statements } from "../../support/d1.ts";
import { confirm, formOn } from "../../support/managing.ts";
import { visitorFor } from "../../support/visitor.ts";
import { ok, shipIt, withSettings, workspace } from "../../support/workspace.ts";

describe("the statistics of tool calls", () => {
  let ada;

  beforeAll(async () => {
    ({ ada } = await workspace());
  });

  const statisticsOf = async (member, query = "") => ok(await member.get(`/v1/tools/statistics?${query}`));

  it("counts each kind of call by day, over only the agents that the reader may see", async () => {
    const ben = await ada.addMember("Ben");
    const toolPolicy = [runs("ls *"), runs("shred *", "deny")];
    const [agent, hidden] = [
      await ada.addAgent({ toolPolicy, responders: [ben.id] }),
      await ada.addAgent({ toolPolicy }),
    ];
    for (const one of [agent, hidden]) {
      for (const command of ["ls", "ls -l", "shred a"])
        ok(await one.post("/v1/tools/classify", { ...bash(command), record: true }));
      await one.ask({ ...shipIt, session: "work" });
      await recorded(one, bash("shred b"));
      await recorded(one, bash("make"), ada, {
        action: "approve",
        remember: { offer: "exact", for: "session" },
      });
      await recorded(one, bash("make"));
      await recorded(one, bash("still open"));
    }
    const earlier = await recorded(agent, bash("make clean"), ada, "reject");
    await env.DB.prepare("update asks set created_at = ?1, settled_at = ?1 + 90000 where id = ?2")
      .bind(Date.now() - 2 * 86_400_000, earlier.id)
      .run();

    const { days, total } = await statisticsOf(ben, "days=4");
    expect(total).toMatchObject({ asked: 3, remembered: 1, allowed: 2, denied: 2, partial: false });
    const date = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10);
    expect(days.find((day) => day.date === date)).toMatchObject({
      asked: 1,
      allowed: 0,
      medianAnswerSeconds: 90,
    });
    expect((await statisticsOf(ada, `agentId=${hidden.id}`)).total).toMatchObject({ asked: 2, allowed: 2 });
    expect((await statisticsOf(ada)).total.allowed).toBeGreaterThanOrEqual(4);
    expect((await statisticsOf(await ada.addMember("Cy"))).total).toMatchObject({
      asked: 0,
      allowed: 0,
      denied: 0,
    });
    expect((await (await visitorFor(ben)).get("/agents/calls")).text).toContain(
      "3 asked 1 remembered 2 allowed 2 denied",
    );
  });

  it("reads each day's events, and the asks, through an index on both whose they are and when", async () => {
    await statisticsOf(ada);
    await statisticsOf(ada, `agentId=${(await ada.addAgent()).id}`);
    const steps = [];
    for (const [sql, values] of statements) {
      if (!/tool\.allowed|"settled_at", "size" from/.test(sql)) continue;
      const { results } = await env.DB.prepare(`explain query plan ${sql}`)
        .bind(...values)
        .all();
      steps.push(
        ...results.flatMap(({ detail }) => /^\w+ (?:events|asks) .*?(\w+ \(.*)/.exec(detail)?.[1] ?? []),
      );
    }
    expect([...new Set(steps)].sort()).toEqual([
      "KEY (rowid=?)",
      "asks_by_status_and_agent (status=? AND agent_id=? AND created_at>? AND (created_at,id)<(?,?))",
      "asks_by_status_and_agent (status=? AND agent_id=? AND created_at>?)",
      "events_by_type_and_agent (type=? AND <expr>=? AND <expr>=? AND id>? AND id<?)",
    ]);
  });

  it("says which days are incomplete, past its bound or past retention", async () => {
    const agent = await ada.addAgent();
    await copyRow(env.DB, await recorded(agent, bash("make"), ada), limits.countedAsks + 50);
    const { total, oftenApprovedTruncated } = await statisticsOf(ada, `agentId=${agent.id}`);
    await env.DB.prepare("delete from asks where agent_id = ?").bind(agent.id).run();
    expect([total.partial, oftenApprovedTruncated, total.asked]).toEqual([
      true,
      true,
      limits.countedAsks + 1,
    ]);

    await withSettings(ada, { retentionDays: 2 });
    const { days } = await statisticsOf(ada, `agentId=${agent.id}&days=4`);
    expect(days.map(({ partial }) => partial)).toEqual([true, true, false, false]);
  });

  it("lists what is most often approved, and adds its rule through the replay", async () => {
    const ben = await ada.addMember("Ben");
    const agent = await ada.addAgent({ responders: [ben.id] });
    for (const command of [
      "cargo test",
      "cargo test -q",
      "cargo test a",
      "rm -rf build",
      "rm -rf build",
      "date",
    ])
      await recorded(agent, bash(command), ada);
    await recorded(agent, bash("cargo test --release"), ada, "reject");
    const query = `agentId=${agent.id}`;
    const listed = async () =>
      (await statisticsOf(ada, query)).oftenApproved.map(({ label, count, rules }) => [
        label,
        count,
        rules.at(-1),
      ]);
    expect(await listed()).toEqual([
      ["Any command like “cargo test *”", 3, runs("cargo test *")],
      ["Bash: rm -rf build", 2, undefined],
    ]);
    expect((await (await visitorFor(ben)).get("/agents/calls")).text).toContain(
      "Its operator can add the rule.",
    );

    const page = await visitorFor(ada);
    const shown = await page.get(`/agents/calls?${query}`);
    const [, action] = /action="(\/agents\/calls\/[^"]+)"/.exec(shown.html);
    const replayed = await page.post(action, formOn(shown, action).with({}));
    expect(replayed.text).toContain("that Ada rejected: cargo test --release");
    expect((await confirm(page, replayed, action)).status).toBe(303);
    expect(await listed()).toEqual([["Bash: rm -rf build", 2, undefined]]);
  });
});
