import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it, vi } from "vitest";
import { limits } from "../../../src/contract/limits.ts";
import { sessionOf } from "../../../src/stubs.ts";
import { failD1 } from "../../support/faults.ts";
import { advanceClock, drain, everythingStored, sessionObject } from "../../support/objects.ts";
import { ok, shipIt, unique, verdict, workspace } from "../../support/workspace.ts";

describe("nothing grows without a bound", () => {
  it("a start's key is forgotten after a week, though its own session still knows it", async () => {
    const { agent } = await workspace();
    const [key, task] = [unique(), unique()];
    const start = (name, given = key) => agent.post("/v1/sessions", { name, task }, given);
    const { id } = ok(await start("first"));
    const kept = () =>
      env.DB.prepare("select count(*) as n from start_keys where session_id = ?").bind(id).first("n");
    expect([verdict(await start("second")), await kept()]).toEqual(["409 key_reused", 1]);
    advanceClock(limits.startKeySeconds * 1000 + 1);
    ok(await start("third", unique()));
    expect([await kept(), verdict(await start("first"))]).toEqual([0, "200"]);
  });

  it("a session forgets its oldest events, but none that the audit log has yet to get", async () => {
    const { ada, agent } = await workspace();
    const outage = failD1(/^insert/);
    const run = await agent.start();
    const object = sessionObject(run.id);
    const message = {
      text: "Hello.",
      by: { type: "member", id: ada.id, name: "Ada" },
      via: "api",
      steer: false,
      cancelled: [],
      mentionedOn: "T",
    };
    const mention = (count) =>
      sessionOf(env, run.id).receive(
        Array.from({ length: count }, () => ({ type: "mention", commentId: unique(), message })),
      );
    const oldest = async () => (await ada.events(run, "limit=1"))[0].seq;
    await runInDurableObject(object, ({ store }) => {
      store.session = { ...store.session, lastSeq: limits.sessionEvents };
    });
    await mention(100);
    expect(await oldest()).toBe(1);
    outage.mend();
    await drain(object);
    await mention(100);
    expect(await oldest()).toBe(limits.sessionEvents + 1);
  });
});

describe("a session's buffer", () => {
  const tablesOf = ({ id }) =>
    runInDurableObject(sessionObject(id), (_, { storage: { sql } }) =>
      sql.exec("select name from sqlite_master where name = 'asks'").toArray(),
    );

  it("holds a whole ask and its answer, with no table", async () => {
    const { ada, agent } = await workspace();
    const ask = ok(await ada.answer(await agent.ask(shipIt), "Yes"));
    await drain(sessionObject(ask.session.id));
    await evictDurableObject(sessionObject(ask.session.id));
    expect([await ada.read(ask), await tablesOf(ask.session)]).toEqual([ask, []]);
  });

  it("keeps nothing in memory of a change that could not be stored", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, session: "run" });
    const object = sessionObject(ask.session.id);
    const memory = () =>
      runInDurableObject(object, ({ store, outbox }) => ({
        content: JSON.stringify(store.buffer.content),
        seenWrittenAt: store.seenWrittenAt,
        destinations: outbox.destinations,
      }));
    await drain(object);
    const before = await memory();
    const save = await runInDurableObject(object, ({ store }) =>
      vi.spyOn(store.buffer, "save").mockImplementation(() => {
        throw new Error("string or blob too big: SQLITE_TOOBIG");
      }),
    );
    expect(verdict(await ada.answer(ask, "Yes"))).toBe("503 unavailable");
    advanceClock(2 * 3_600_000);
    expect(verdict(await agent.get(`/v1/asks/${ask.id}`))).toBe("503 unavailable");
    expect(await memory()).toEqual(before);
    save.mockRestore();
    expect(ok(await ada.answer(ask, "No")).status).toBe("answered");
  });

  it("overflows into tables, and loses, repeats and reorders nothing, while D1 is down", async () => {
    const { ada, agent } = await workspace();
    const run = await agent.start();
    const object = sessionObject(run.id);
    const outage = failD1(/^insert/);
    const asks = [];
    for (let index = 0; index < 14; index++) {
      const ask = await agent.ask({ question: `The axolotl ${index}?`, session: run.name });
      if (index === 9)
        ok(await ada.post(`/v1/sessions/${run.id}/messages`, { text: "Hello.", steer: false }));
      asks.push(ok(await ada.answer(ask, "Yes")));
    }
    await evictDurableObject(object);
    outage.mend();
    await drain(object);
    expect(await tablesOf(run)).toHaveLength(1);
    expect(await ada.list(`agentId=${agent.id}`)).toEqual(asks.toReversed());
    const events = await ada.events(run, "limit=200");
    expect(events.map(({ seq }) => seq)).toEqual(Array.from({ length: 30 }, (_, index) => index + 1));
    for (const after of [3, 20, 28])
      expect(await ada.events(run, `after=${after}&limit=2`)).toEqual(events.slice(after, after + 2));
    const logged = ok(await ada.get(`/v1/audit?agentId=${agent.id}&type=ask.settled`)).items;
    expect(logged.map(({ subject }) => subject)).toEqual(asks.map(({ id }) => id).reverse());

    for (const { id } of asks) ok(await ada.post(`/v1/asks/${id}/redact`));
    expect(await everythingStored(object)).not.toContain("The axolotl");
  });
});
