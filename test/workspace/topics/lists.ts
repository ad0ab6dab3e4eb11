import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it } from "vitest";
import { idFrom } from "../../../src/records/audit.ts";
import { statements } from "../../support/d1.ts";
import { drain, sessionObject } from "../../support/objects.ts";
import { ok, workspace } from "../../support/workspace.ts";

const ROWS = 3000;
const LIMIT = 5;

/** The lists are merged from parts of one index, so each is held to plain SQL, and to what it may read. */
describe("a list over a long history", () => {
  let ada;
  let agents;

  beforeAll(async () => {
    const made = await workspace();
    ada = made.ada;
    agents = [made.agent, await ada.addAgent(), await ada.addAgent()];
    const ask = await made.agent.ask({ question: "Ship it?" });
    await drain(sessionObject(ask.session.id));
    const numbers = `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${ROWS})`;
    // The third agent, the expired asks and the rare events are few and old.
    const agent = "iif(i <= 3, ?3, iif(i % 2, ?1, ?2))";
    const ids = agents.map(({ id }) => id);
    await env.DB.batch([
      env.DB.prepare(`${numbers}
        insert into asks (id, version, agent_id, session_id, kind, status, withheld, created_at, urgency, size, record)
        select 'old-' || i, version, ${agent}, session_id, kind, iif(i <= 9, 'expired', iif(i % 3, 'answered', 'skipped')),
          withheld, i / 4, urgency, size, json_set(record, '$.id', 'old-' || i)
        from asks, n where id = ?4`).bind(...ids, ask.id),
      env.DB.prepare(`${numbers}, e(id) as (select printf('${idFrom(1)}%018d', i) from n)
        insert into events (id, type, actor_id, subject, agent_id, event)
        select e.id, iif(i <= 9, 'rare', 'common'), case i % 3 when 0 then ${agent} when 1 then ?4 end, 'old',
          iif(i % 7, ${agent}, null), json_object('id', e.id)
        from (select id, cast(substr(id, -18) as integer) as i from e) as e`).bind(...ids, ada.id),
    ]);
    return () => env.DB.prepare("delete from asks where id glob 'old-*'").run();
  });

  /** The ids on a list's first two pages, and the most rows that one of its statements read. */
  async function listed(path) {
    const before = [...statements];
    statements.clear();
    const first = ok(await ada.get(`${path}&limit=${LIMIT}`));
    const second = first.next ? ok(await ada.get(`${path}&limit=${LIMIT}&cursor=${first.next}`)).items : [];
    const reads = [];
    for (const [sql, values] of statements)
      if (/^select .* from "(asks|events)"/.test(sql))
        reads.push(
          (
            await env.DB.prepare(sql)
              .bind(...values)
              .all()
          ).meta.rows_read,
        );
    expect(reads).not.toEqual([]);
    for (const [sql, values] of before) statements.set(sql, values);
    return { ids: [...first.items, ...second].map(({ id }) => id), read: Math.max(...reads) };
  }

  async function check(path, table, order, columns, filter) {
    const given = Object.entries(filter);
    const where = given.map(([name]) => `and ${columns[name]} = ?`).join(" ");
    const { results } = await env.DB.prepare(
      `select id from ${table} where true ${where} order by ${order} limit ${2 * LIMIT}`,
    )
      .bind(...Object.values(filter))
      .all();
    const { ids, read } = await listed(`${path}?${new URLSearchParams(filter)}`);
    expect(ids, JSON.stringify(filter)).toEqual(results.map(({ id }) => id));
    expect(read, JSON.stringify(filter)).toBeLessThan(ROWS / 6);
  }

  const among = (name, values) => [{}, ...values.map((value) => ({ [name]: value }))];
  const crossed = (left, right) => left.flatMap((one) => right.map((other) => ({ ...one, ...other })));

  it("of asks is in order, and reads little more than its page, whatever the filter", async () => {
    const filters = crossed(
      among("status", ["answered", "expired", "rejected"]),
      among("agentId", [agents[0].id, agents[2].id]),
    );
    for (const filter of filters)
      await check(
        "/v1/asks",
        "asks",
        "created_at desc, id desc",
        { status: "status", agentId: "agent_id" },
        filter,
      );
  });

  it("of events is too", async () => {
    const [busy, , quiet] = agents.map(({ id }) => id);
    const filters = [
      ...crossed(among("type", ["common", "rare", "none"]), among("agentId", [busy, quiet])),
      ...among("actorId", [busy, quiet, ada.id]),
      { actorId: busy, agentId: busy, type: "common" },
      { actorId: quiet, agentId: busy },
    ];
    const columns = { type: "type", agentId: "agent_id", actorId: "actor_id" };
    for (const filter of filters) await check("/v1/audit", "events", "id desc", columns, filter);
  });
});
