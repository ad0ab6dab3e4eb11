import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { failD1 } from "../../support/faults.ts";
import { advanceClock, captureLogs, drain, sessionObject } from "../../support/objects.ts";
import { ok, unique, workspace } from "../../support/workspace.ts";

const linesOf = ({ text }) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

async function history() {
  const { ada, agent } = await workspace();
  const ask = ok(await ada.answer(await agent.ask({ question: "The axolotl?" }), "The pangolin"));
  await drain(sessionObject(ask.session.id));
  const audit = async (query) => ok(await ada.get(`/v1/audit?agentId=${agent.id}&${query}`));
  return { ada, agent, ask, audit };
}

describe("the audit log", () => {
  it("says who did what, when and through which door, and nothing that they wrote", async () => {
    const { ada, agent, ask, audit } = await history();
    const { items } = await audit();
    expect(items).toMatchObject([
      { type: "ask.settled", by: { id: ada.id }, via: "api", subject: ask.id, at: ask.outcome.at },
      { type: "ask.created", by: { id: agent.id }, via: "api", subject: ask.id },
      { type: "agent.created", by: { id: ada.id }, subject: agent.id },
    ]);
    expect(JSON.stringify(items)).not.toMatch(/axolotl|pangolin/);
  });

  it("is filtered, paged and exported as JSON Lines", async () => {
    const { ada, agent, ask, audit } = await history();
    const { items } = await audit();
    expect((await audit(`actorId=${agent.id}`)).items).toEqual([items[1]]);
    expect((await audit(`since=${ask.outcome.at}`)).items).toEqual([items[0]]);
    expect((await audit(`until=${ask.outcome.at}`)).items).toEqual(items.slice(1));
    expect(await audit(`cursor=${(await audit("limit=2")).next}`)).toEqual({ items: [items[2]], next: null });
    expect(linesOf(await ada.get(`/v1/audit.jsonl?agentId=${agent.id}`))).toEqual(items);
  });

  it("cannot be changed or cut, even in SQL", async () => {
    await history();
    for (const sql of ["update events set type = 'x'", "delete from events"])
      await expect(env.DB.prepare(sql).run()).rejects.toThrow(/append/i);
  });
});

describe("the export", () => {
  it("holds every kind of record, says that it is whole, and holds no credential", async () => {
    const { ada, agent, ask } = await history();
    const reply = await ada.get("/v1/export");
    const lines = linesOf(reply);
    expect(lines).toContainEqual({ type: "ask", data: ask });
    expect(lines.map(({ type }) => type)).toEqual(
      expect.arrayContaining(["settings", "member", "agent", "session", "event"]),
    );
    expect(lines.at(-1)).toEqual({ type: "end", data: { lines: lines.length - 1 } });
    for (const { token } of [ada, agent]) expect(reply.text).not.toContain(token);
  });
});

describe("the server's log", () => {
  it("has a line of JSON for each request, by its id, and no text of anyone's even when D1 fails", async () => {
    const logs = captureLogs();
    const { ada, agent } = await workspace();
    const outage = failD1(/^insert/);
    const ask = await agent.ask({ question: "The axolotl?", task: unique() });
    await ada.decide(ask, { action: "answer", answers: { pangolin: { text: "pangolin" } } });
    const answered = await ada.answer(ask, "The pangolin");
    expect((await ada.post("/v1/members", { name: "pangolin" })).status).toBe(503);
    advanceClock(60_000);
    await drain(sessionObject(ask.session.id));
    outage.mend();
    await drain(sessionObject(ask.session.id));
    const lines = logs.map((line) => JSON.parse(line));
    expect(lines).toContainEqual(
      expect.objectContaining({ requestId: answered.headers.get("X-Request-Id"), status: 200 }),
    );
    expect(lines.map(({ event }) => event)).toEqual(
      expect.arrayContaining(["request.failed", "outbox.lagging"]),
    );
    expect(logs.join()).not.toMatch(/axolotl|pangolin|hp[am]_/);
  });
});
