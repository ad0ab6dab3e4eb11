import { describe, expect, it } from "vitest";
import { advanceClock, silence } from "../../support/objects.ts";
import {
  madeUpToken,
  ok,
  shipIt,
  stuck,
  taskPath,
  unique,
  verdict,
  workspace,
} from "../../support/workspace.ts";

describe("an assist", () => {
  it("needs what was tried, what is needed, what that unblocks, and a task", async () => {
    const { agent } = await workspace();
    const whole = { ...stuck, task: unique() };
    for (const change of [{ tried: [] }, { needs: " " }, { unblocks: undefined }, { task: undefined }]) {
      const { body } = await agent.post("/v1/asks", { ...whole, ...change });
      const [field] = Object.keys(change);
      expect(body).toMatchObject({ status: 422, errors: [{ path: field }] });
    }
  });

  it("is refused from a review session", async () => {
    const { agent } = await workspace();
    await agent.start({ name: "run", task: unique(), role: "review" });
    expect(verdict(await agent.post("/v1/asks", { ...stuck, session: "run" }))).toBe("403 forbidden");
  });

  it("ends its session, and blocks its task until it is answered, leaving the description alone", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    ok(await ada.put(taskPath(task), { description: "Add the table." }));
    const ask = await agent.ask({ ...stuck, task });
    expect(await agent.session(ask.session)).toMatchObject({ status: "ended", endReason: "inconclusive" });
    expect(await agent.task(task)).toMatchObject({ status: "blocked", blockedBy: [ask.id] });
    expect(verdict(await ada.answer(ask, " "))).toBe("422 invalid");
    expect(ok(await ada.answer(ask, "Use the migrator role."))).toMatchObject({
      delivery: "interrupted",
      outcome: { text: "Use the migrator role." },
    });
    expect(await agent.task(task)).toMatchObject({
      status: "open",
      description: "Add the table.",
      resumes: [{ asks: [ask.id] }],
    });
  });

  it.for(["its supervisor ends it", "its lease lapses"])(
    "leaves a leased session running until %s",
    async (how) => {
      const { agent } = await workspace();
      advanceClock(0);
      const session = await agent.start({ name: "run", task: unique(), leaseSeconds: 60 });
      await agent.ask({ ...stuck, session: "run" });
      expect((await agent.session(session)).status).toBe("waiting");
      await (how === "its lease lapses" ? silence(session, 60_000) : agent.end(session));
      expect((await agent.session(session)).endReason).toBe("inconclusive");
    },
  );

  it("keeps the tail of a command's output, with credentials masked", async () => {
    const { agent } = await workspace();
    const token = madeUpToken();
    const output = `first line\n${"noise\n".repeat(5000)}using ${token}\nlast line`;
    const { tried } = await agent.ask({
      ...stuck,
      task: unique(),
      tried: [{ command: "make", exitCode: 2, output }],
    });
    expect(tried[0].output).toMatch(/last line$/);
    expect(tried[0].output).not.toMatch(new RegExp(`first line|${token}`));
  });

  it("takes its task with it when a member calls it off, but not when the agent withdraws it", async () => {
    const { ada, agent } = await workspace();
    const task = unique();
    ok(await agent.cancel(await agent.ask({ ...stuck, task })));
    expect(await ada.task(task)).toMatchObject({ status: "open", resumes: [] });
    const question = await agent.ask({ ...shipIt, task });
    ok(await ada.cancel(await agent.ask({ ...stuck, task })));
    expect((await ada.task(task)).status).toBe("cancelled");
    expect((await agent.wait(question)).outcome.reason).toBe("task_cancelled");
  });
});
