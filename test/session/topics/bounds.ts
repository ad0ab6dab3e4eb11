import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { limits } from "../../../src/contract/limits.ts";
import { sessionOf } from "../../../src/stubs.ts";
import { failD1 } from "../../support/faults.ts";
import { advanceClock, drain, sessionObject } from "../../support/objects.ts";
import { ok, unique, verdict, workspace } from "../../support/workspace.ts";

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
