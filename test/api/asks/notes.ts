import { describe, expect, it } from "vitest";
import { failCalls } from "../../support/faults.ts";
import { advanceClock, drain, sessionObject } from "../../support/objects.ts";
import { ok, unique, workspace } from "../../support/workspace.ts";

const note = (text, session) => ({ kind: "note", text, session });

describe("a note", () => {
  it("replaces its agent's last one, from whichever session, and no other agent's", async () => {
    const { ada, agent } = await workspace();
    const others = await (await ada.addAgent()).ask(note("Elsewhere"));
    const notes = [];
    for (const session of ["a", "a", "b"]) notes.push(await agent.ask(note("Halfway", session)));
    const now = await Promise.all([...notes, others].map(ada.read));
    expect(now.map(({ outcome }) => outcome?.reason)).toEqual(["replaced", "replaced", undefined, undefined]);
  });

  it("is the only one left open of twenty sent at once", async () => {
    const { agent } = await workspace();
    const notes = await Promise.all(
      Array.from({ length: 20 }, (_, index) => agent.ask(note(`Step ${index}`, `run-${index % 3}`))),
    );
    const open = async () =>
      (await Promise.all(notes.map(agent.read))).filter(({ status }) => status === "pending");
    await expect.poll(open).toHaveLength(1);
  });

  it("stays open when the news of an older one, from the same millisecond, is delivered twice", async () => {
    const { agent } = await workspace();
    advanceClock(0);
    failCalls("workspace", "noteLeft", { when: "after", times: 1 });
    const older = await agent.ask(note("First", "a"));
    const newer = await agent.ask(note("Second", "b"));
    await drain(sessionObject(older.session.id));
    expect([(await agent.read(older)).status, (await agent.read(newer)).status]).toEqual([
      "cancelled",
      "pending",
    ]);
  });

  it("blocks nothing, and its acknowledgement sends no message and causes no resume", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...note("Halfway", "run"), task: unique() });
    expect((await agent.session(ask.session)).status).toBe("running");
    expect(ok(await ada.decide(ask, { action: "acknowledge" })).status).toBe("acknowledged");
    ok(await agent.end(ask.session));
    expect((await agent.events(ask.session)).map(({ type }) => type)).not.toContain("message");
    expect(await agent.task(ask.task)).toMatchObject({ status: "open", resumes: [] });
  });

  it("closes when it is withdrawn, or its session ends", async () => {
    const { agent } = await workspace();
    expect(ok(await agent.cancel(await agent.ask(note("One", "run")))).outcome.reason).toBe("withdrawn");
    const ask = await agent.ask(note("Two", "run"));
    ok(await agent.end(ask.session));
    expect((await agent.read(ask)).outcome.reason).toBe("session_ended");
  });
});
