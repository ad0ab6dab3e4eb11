import { describe, expect, it } from "vitest";
import { failCalls, failD1 } from "../../support/faults.ts";
import { drain, sessionObject, silence } from "../../support/objects.ts";
import { ok, shipIt, stuck, taskPath, unique, workspace } from "../../support/workspace.ts";

const WRITES_ASKS = /insert into "asks"/;

describe("an outbox", () => {
  it("leaves one record and one event when D1 commits and then throws", async () => {
    const { ada, agent } = await workspace();
    const fault = failD1(WRITES_ASKS, { when: "after" });
    const ask = await agent.ask(shipIt);
    for (const _ of [1, 2]) expect(await drain(sessionObject(ask.session.id))).toBe(false);
    fault.mend();
    await drain(sessionObject(ask.session.id));
    expect(await agent.list()).toEqual([ask]);
    expect(ok(await ada.get(`/v1/audit?subject=${ask.id}`)).items).toHaveLength(1);
  });

  it("holds up no wake and no task while D1 takes no writes, and catches up by itself", async () => {
    const { ada, agent } = await workspace();
    const outage = failD1(/^insert/);
    const ask = await agent.ask({ ...shipIt, task: unique() });
    const waiting = agent.wait(ask);
    await expect.poll(() => outage.strikes).toBeGreaterThan(1);
    ok(await ada.answer(ask, "Yes"));
    const answered = await waiting;
    expect((await ada.task(ask.task)).status).toBe("open");
    outage.mend();
    await expect.poll(() => agent.list()).toEqual([answered]);
  });

  it("writes the records while the task fails, and tells the task in the end", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...stuck, task: unique() });
    const outage = failCalls(ask.task, "report");
    const answered = ok(await ada.answer(ask, "Done"));
    await expect.poll(() => ada.list(`agentId=${agent.id}`)).toEqual([answered]);
    outage.mend();
    await expect.poll(async () => (await ada.task(ask.task)).resumes).toHaveLength(1);
  });

  it("closes a task's asks in one session while another session fails", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    const [unreachable, reachable] = [
      await agent.ask({ ...shipIt, task }),
      await agent.ask({ ...shipIt, task }),
    ];
    const outage = failCalls(unreachable.session.id, "receive");
    ok(await ada.put(taskPath(task), { status: "cancelled" }));
    expect([(await agent.read(unreachable)).status, (await agent.read(reachable)).status]).toEqual([
      "pending",
      "cancelled",
    ]);
    outage.mend();
    expect((await agent.wait(unreachable)).status).toBe("cancelled");
  });

  it("is shown to admins while it lags", async () => {
    const { ada, agent } = await workspace();
    const outage = failD1(WRITES_ASKS);
    const { session } = await agent.ask(shipIt);
    const lags = async () =>
      ok(await ada.get("/v1/lags")).items.filter(({ source }) => source === session.id);
    await silence(session, 60_000);
    await expect
      .poll(lags)
      .toMatchObject([{ destination: "records", error: expect.stringContaining("D1_ERROR") }]);
    outage.mend();
    await drain(sessionObject(session.id));
    await expect.poll(lags).toEqual([]);
  });
});
