import { describe, expect, it } from "vitest";
import { interceptCalls } from "../../support/faults.ts";
import { drain, everythingStored, sessionObject, silence } from "../../support/objects.ts";
import { npmToken, ok, unique, verdict, workspace } from "../../support/workspace.ts";

const DAY = 86_400_000;

async function provided() {
  const { ada, agent } = await workspace();
  const ask = ok(
    await ada.decide(await agent.ask({ ...npmToken, session: "run", task: unique() }), {
      action: "provide",
      value: "s3cret ✓\n",
    }),
  );
  const release = (session) => agent.post(`/v1/asks/${ask.id}/release`, { sessionId: session.id });
  const isKept = async () => /sealed\\":\\"/.test(await everythingStored(sessionObject(ask.session.id)));
  return { ada, agent, ask, release, isKept };
}

describe("a secret", () => {
  it("blocks its task, and cannot be released before it is provided", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...npmToken, task: unique() });
    expect((await agent.task(ask.task)).blockedBy).toEqual([ask.id]);
    expect((await agent.post(`/v1/asks/${ask.id}/release`, { sessionId: ask.session.id })).status).toBe(422);
    expect(verdict(await ada.decide(ask, { action: "provide", value: " " }))).toBe("422 invalid");
  });

  it.for(["PATH", "LD_PRELOAD", "NODE_OPTIONS", "HOLDPOINT_KEY", "two words"])(
    "cannot be named %s",
    async (name) => {
      const { agent } = await workspace();
      expect((await agent.post("/v1/asks", { ...npmToken, name })).body).toMatchObject({
        status: 422,
        errors: [{ path: "name" }],
      });
    },
  );

  it("is released to its owner again and again, until the receipt erases it", async () => {
    const { agent, ask, release, isKept } = await provided();
    expect(ask.status).toBe("answered");
    for (const _ of [1, 2])
      expect(ok(await release(ask.session))).toEqual({ name: "NPM_TOKEN", value: "s3cret ✓\n" });
    expect(await isKept()).toBe(true);
    ok(await agent.consume(ask));
    expect(verdict(await release(ask.session))).toBe("409 already_released");
    expect(await isKept()).toBe(false);
  });

  it("goes to a later run on its task, and is erased when that run ends", async () => {
    const { agent, ask, release, isKept } = await provided();
    ok(await agent.end(ask.session));
    expect(verdict(await release(ask.session))).toBe("409 session_ended");
    expect(verdict(await release(await agent.start({ task: unique() })))).toBe("403 forbidden");
    const later = await agent.start({ task: ask.task });
    ok(await release(later));
    ok(await agent.end(later));
    await expect.poll(isKept).toBe(false);
  });

  it("is erased if its run ends in the middle of the release", async () => {
    const { agent, ask, release, isKept } = await provided();
    const later = await agent.start({ task: ask.task });
    const gate = { open: false, reached: false };
    interceptCalls(ask.session.id, "release", async (run) => {
      gate.reached = true;
      while (!gate.open) await scheduler.wait(5);
      return run();
    });
    const releasing = release(later);
    await expect.poll(() => gate.reached).toBe(true);
    ok(await agent.end(later));
    await drain(sessionObject(later.id));
    gate.open = true;
    expect(verdict(await releasing)).toBe("409 session_ended");
    expect(await isKept()).toBe(false);
  });

  it("is erased after seven days if no run takes it", async () => {
    const { ask, isKept } = await provided();
    await silence(ask.session, 6 * DAY);
    expect(await isKept()).toBe(true);
    await silence(ask.session, DAY);
    expect(await isKept()).toBe(false);
  });

  it("cannot be repeated in the comment, which everyone reads", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(npmToken);
    const reply = await ada.decide(ask, {
      action: "provide",
      value: "blue-heron-42\n",
      comment: "Try blue-heron-42 first.",
    });
    expect(verdict(reply)).toBe("422 credential_in_text");
    expect(reply.text).not.toContain("heron");
  });
});
