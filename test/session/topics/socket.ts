import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { limits } from "../../../src/contract/limits.ts";
import { sessionIdOf } from "../../../src/rules/ids.ts";
import { agentSockets } from "../../../src/storage/capacity.ts";
import { failCalls, failD1 } from "../../support/faults.ts";
import { advanceClock, drain, sessionObject, silence, workspaceObject } from "../../support/objects.ts";
import { openSocket } from "../../support/socket.ts";
import { deployCall, ok, shipIt, unique, verdict, workspace } from "../../support/workspace.ts";

/** An agent with a socket on the session "run", over which it has asked. */
async function asked(input = shipIt, settings = undefined) {
  const { ada, agent } = await workspace(settings);
  const socket = await openSocket(agent, "run");
  const ask = ok(await socket.send({ type: "ask", key: "first", ask: input }));
  return { ada, agent, socket, ask, waiting: { type: "wait", askId: ask.id } };
}

const registered = ({ id }) =>
  runInDurableObject(
    workspaceObject(),
    (_, { storage }) => storage.sql.exec("select * from sockets where agent_id = ?", id).toArray().length,
  );

describe("the agent socket", () => {
  it("asks in its session, is sent the outcome as HTTP shows it, and takes the receipt", async () => {
    const { ada, agent, socket, ask, waiting } = await asked();
    expect(ask).toMatchObject({ status: "pending", session: { name: "run" } });
    const id = await socket.hold(waiting);
    expect(socket.received).toEqual([]);
    ok(await ada.answer(ask, "Yes"));
    const outcome = ok(await socket.replyTo(id));
    expect(outcome).toEqual(await agent.read(ask));
    const receipt = { type: "receipt", askId: ask.id, digest: outcome.outcome.digest };
    expect(verdict(await socket.send({ ...receipt, digest: "other" }))).toBe("409 digest_mismatch");
    expect(ok(await socket.send(receipt)).delivery).toBe("consumed");
  });

  it("keeps a wait while its session sleeps, and answers pings", async () => {
    const { ada, socket, ask, waiting } = await asked();
    const ids = [await socket.hold(waiting), await socket.hold({ type: "events", after: 1 })];
    await drain(sessionObject(ask.session.id));
    await evictDurableObject(sessionObject(ask.session.id));
    socket.raw("ping");
    await socket.replyTo("pong");
    ok(await ada.answer(ask, "Yes"));
    expect(ok(await socket.replyTo(ids[0])).status).toBe("answered");
    expect(ok(await socket.replyTo(ids[1])).items).toMatchObject([{ type: "ask.settled" }]);
  });

  it("loses nothing on a reconnect, by socket or by HTTP", async () => {
    const { ada, agent, socket, ask, waiting } = await asked();
    await socket.hold(waiting);
    socket.close();
    ok(await ada.answer(ask, "Yes"));
    const next = await openSocket(agent, "run");
    const again = await next.send({ type: "ask", key: "first", ask: shipIt });
    expect([again.status, again.body.id]).toEqual([200, ask.id]);
    expect((await agent.ask({ ...shipIt, session: "run" }, "first")).id).toBe(ask.id);
    expect(verdict(await next.send({ type: "ask", key: "first", ask: deployCall }))).toBe("409 key_reused");
    expect(ok(await next.send(waiting)).status).toBe("answered");
    const { items } = ok(await next.send({ type: "events" }));
    expect(items.map(({ type }) => type)).toEqual(["ask.created", "ask.settled"]);
  });

  it("grants an approval to one claim, and applies the policy", async () => {
    const { ada, agent, socket, ask } = await asked(deployCall, {
      toolPolicy: [{ tool: "wipe", verdict: "deny" }],
    });
    const approved = ok(await ada.decide(ask, { action: "approve" }));
    const claim = { type: "receipt", askId: ask.id, digest: approved.outcome.digest };
    const replies = await Promise.all([socket.send({ ...claim, claim: "a" }), agent.consume(approved, "b")]);
    expect(replies.map(verdict).sort()).toEqual(["200", "409 already_consumed"]);
    const wipe = { kind: "approval", tool: { name: "wipe", arguments: {} } };
    expect(ok(await socket.send({ type: "ask", ask: wipe })).status).toBe("rejected");
  });

  it.for([
    ["pushed", "cancelled", "interrupted"],
    ["pushed", "completed", "unconfirmed"],
    ["pushed after a minute's silence", "completed", "interrupted"],
    ["pushed after a minute and a ping", "completed", "unconfirmed"],
    ["aborted", "completed", "interrupted"],
    ["read", "cancelled", "unconfirmed"],
  ])(
    "a push proves nothing: an outcome %s, in a run that ends %s, is %s",
    async ([how, reason, delivery]) => {
      const { ada, agent, socket, ask, waiting } = await asked({ ...shipIt, task: unique() });
      // The platform stamps a ping with the real time, so the minute must end now.
      if (how.includes("minute")) advanceClock(-60_000);
      const id = how === "read" ? null : await socket.hold(waiting);
      if (how === "aborted") await socket.hold({ id, type: "abort" });
      if (how.includes("minute")) advanceClock(60_000);
      if (how.includes("ping")) {
        socket.raw("ping");
        await socket.replyTo("pong");
      }
      ok(await ada.answer(ask, "Yes"));
      if (how !== "aborted") ok(await socket.replyTo(id ?? socket.post(waiting)));
      ok(await agent.end(ask.session, reason));
      expect((await ada.read(ask)).delivery).toBe(delivery);
      expect(socket.received).toEqual([]);
    },
  );

  it("keeps a lease only while it waits and is heard from", async () => {
    const { ada, agent } = await workspace();
    advanceClock(0);
    const session = await agent.start({ name: "run", leaseSeconds: 30 });
    const socket = await openSocket(agent, "run");
    await socket.hold({ type: "events", after: session.lastSeq });
    const endingAfter = (ms) => silence(session, ms).then(async () => (await ada.session(session)).endReason);
    expect([await endingAfter(30_000), await endingAfter(30_000)]).toEqual([null, "lost"]);
  });

  it("does not show a run as heard from because an event woke its silent socket", async () => {
    const { ada, agent } = await workspace();
    const session = await agent.start({ name: "run" });
    const socket = await openSocket(agent, "run");
    const id = await socket.hold({ type: "events", after: session.lastSeq });
    advanceClock(20 * 60_000);
    ok(await ada.steer(session, "Are you there?"));
    ok(await socket.replyTo(id));
    expect((await ada.session(session)).activity).toBe("silent");
  });

  it("repairs an ask as HTTP does, refuses what HTTP refuses, and stays open", async () => {
    const { socket, waiting } = await asked();
    const loose = JSON.stringify({ prompt: "Which?", choices: "['A', 'B']", mood: "calm" });
    expect(ok(await socket.send({ type: "ask", ask: loose }))).toMatchObject({
      session: { name: "run" },
      questions: [{ options: [{ label: "A" }, { label: "B" }] }],
      warnings: [expect.stringContaining("mood")],
    });
    const asking = (ask) => `{"id":900,"type":"ask","ask":${ask}}`;
    for (const [data, id, expected] of [
      ["{", null, "400 malformed_json"],
      ["", null, "422 invalid"],
      [new Uint8Array([0xff, 0x7b]), null, "400 malformed_json"],
      ['{"type":"wait"}', null, "422 invalid"],
      ['{"id":900,"type":"shout"}', 900, "422 invalid"],
      ['{"id":900,"type":"ask"}', 900, "422 invalid"],
      ['{"id":900,"type":"events","after":-1}', 900, "422 invalid"],
      ['{"id":900,"type":"wait","askId":"nonsense"}', 900, "404 not_found"],
      [asking('{"question":"Q?","metadata":{"n":12345678901234567890123}}'), 900, "422 invalid"],
      [asking(`{"question":"Q?","metadata":${"[".repeat(99)}${"]".repeat(99)}}`), 900, "422 invalid"],
      [asking(`"${"é".repeat(limits.bodyBytes / 2)}"`), null, "413 too_large"],
    ]) {
      socket.raw(data);
      expect(verdict(await socket.replyTo(id)), String(data).slice(0, 60)).toBe(expected);
    }
    const unknown = Object.fromEntries(Array.from({ length: limits.fields }, (_, index) => [index, 0]));
    expect((await socket.send({ ...waiting, ...unknown })).body.detail).toContain("Too many fields");
    for (let count = 0; count < limits.socketWaits; count++) socket.post(waiting);
    expect((await socket.send(waiting)).body.detail).toContain(`at most ${limits.socketWaits} waits`);
  });

  it("is held to the agent's rate of asks", async () => {
    const { agent, socket } = await asked();
    // The limiter's minute may turn over, so spend the allowance until a message meets its end.
    const refusal = async () => {
      while ((await env.ASK_RATE.limit({ key: agent.id })).success);
      return socket.send({ type: "ask", ask: shipIt });
    };
    await expect.poll(refusal).toMatchObject({ status: 429, retryAfter: 10 });
  });

  it("reaches nothing of another agent's, and is no member's", async () => {
    const { ada, agent, ask, waiting } = await asked();
    const { outcome } = ok(await ada.answer(ask, "Yes"));
    const other = await openSocket(await ada.addAgent(), "run");
    expect((await other.send(waiting)).body.reason).toBe("other_session");
    expect(verdict(await other.send({ type: "events" }))).toBe("404 not_found");
    const receipt = { type: "receipt", askId: ask.id, digest: outcome.digest };
    expect(verdict(await other.send(receipt))).toBe("404 not_found");
    expect(verdict(await openSocket(ada, "run"))).toBe("403 forbidden");
    expect(verdict(await openSocket(agent, ""))).toBe("422 invalid");
    expect(verdict(await agent.get("/v1/socket?session=run"))).toBe("426 upgrade_required");
    expect((await openSocket(agent, "run", { Origin: "https://app.example.com" })).status).toBe(101);
  });

  it("closes once its replies reach their limit, since nothing shows that they were read", async () => {
    const tool = { name: "write", arguments: { text: "a ".repeat(250_000) } };
    const { ada, socket, ask, waiting } = await asked({ kind: "approval", tool });
    ok(await ada.decide(ask, { action: "reject" }));
    const first = await socket.send(waiting);
    const size = JSON.stringify(first).length;
    await drain(sessionObject(ask.session.id));
    await evictDurableObject(sessionObject(ask.session.id));
    const most = Math.ceil(limits.socketReplyBytes / size);
    for (let count = 0; count < most + 10; count++) socket.post(waiting);
    await expect.poll(() => socket.closed, { timeout: 15_000 }).toBe(1013);
    const sent = JSON.stringify([ask, first, socket.received]).length;
    expect(Math.abs(sent - limits.socketReplyBytes)).toBeLessThan(size);
  });

  it("takes no message after the server has closed it, so counts no outcome as sent", async () => {
    const { ada, agent, ask, waiting } = await asked({ ...shipIt, task: unique() });
    ok(await ada.answer(ask, "Yes"));
    await runInDurableObject(sessionObject(ask.session.id), (session, state) => {
      const [socket] = state.getWebSockets();
      session.sockets.of(socket).closeAsSurplus();
      return session.webSocketMessage(socket, JSON.stringify({ id: 9, ...waiting }));
    });
    ok(await agent.end(ask.session, "completed"));
    expect((await ada.read(ask)).delivery).toBe("interrupted");
  });

  it("no longer counts towards the server's load once its session has been reset", async () => {
    const { agent, ask } = await asked();
    const object = () => sessionObject(ask.session.id);
    const counted = () => agentSockets.held.get(object().id.toString());
    await drain(object());
    expect(counted()).toBe(1);
    await expect(runInDurableObject(object(), (_, state) => state.abort("reset"))).rejects.toThrow("reset");
    await agent.read(ask);
    expect(counted()).toBeUndefined();
  });

  it("closes the quietest when a session has too many", async () => {
    const { agent, socket } = await asked();
    advanceClock(1000);
    const others = [];
    for (let count = 0; count < limits.sessionSockets; count++) others.push(await openSocket(agent, "run"));
    await expect.poll(() => socket.closed).toBe(1013);
    expect(others.filter(({ closed }) => closed)).toEqual([]);
    for (const other of others) other.close();
    await expect.poll(() => registered(agent)).toBe(0);
  });
});

describe("a revoked key loses its socket", () => {
  async function withSpareKey() {
    const { ada, agent } = await workspace();
    const { key, credential } = ok(await ada.post(`/v1/agents/${agent.id}/keys`));
    const revoke = () => ada.delete(`/v1/agents/${agent.id}/keys/${credential.id}`);
    return { ada, agent, spare: { token: key }, credential, revoke };
  }

  it("while idle, on a sleeping session that does not exist, and the agent's other keys keep theirs", async () => {
    const { ada, agent, spare, revoke } = await withSpareKey();
    const [kept, lost] = [await openSocket(agent, "idle"), await openSocket(spare, "idle")];
    await evictDurableObject(sessionObject(sessionIdOf(agent.id, "idle")));
    ok(await revoke());
    await expect.poll(() => lost.closed).toBe(1008);
    expect(verdict(await openSocket(spare, "idle"))).toBe("401 unauthenticated");
    expect(verdict(await kept.flush())).toBe("404 not_found");
    ok(await ada.delete(`/v1/agents/${agent.id}`));
    await expect.poll(() => kept.closed).toBe(1008);
    expect(await registered(agent)).toBe(0);
  });

  it("even if the revocation fails halfway", async () => {
    const { agent, spare, revoke } = await withSpareKey();
    const { session } = await agent.ask({ ...shipIt, session: "run" });
    const socket = await openSocket(spare, "run");
    failD1(/delete from "credentials"/, { when: "after", times: 1 });
    const unreachable = failCalls(session.id, "receive", { times: 1 });
    expect(verdict(await revoke())).toBe("503 unavailable");
    await expect.poll(() => socket.closed).toBe(1008);
    expect(unreachable.strikes).toBe(1);
  });

  it("and is sent no outcome, though nothing told its session", async () => {
    const { ada, agent, spare, credential } = await withSpareKey();
    const ask = await agent.ask({ ...shipIt, session: "run" });
    const socket = await openSocket(spare, "run");
    const id = await socket.hold({ type: "wait", askId: ask.id });
    await env.DB.prepare("delete from credentials where id = ?").bind(credential.id).run();
    advanceClock(5000);
    ok(await ada.answer(ask, "Yes"));
    expect(verdict(await socket.replyTo(id))).toBe("401 unauthenticated");
    await expect.poll(() => socket.closed).toBe(1008);
  });

  it("though the Worker still remembers the key as it opens", async () => {
    const { agent, spare, credential } = await withSpareKey();
    await openSocket(spare, "first");
    await env.DB.prepare("delete from credentials where id = ?").bind(credential.id).run();
    expect(verdict(await openSocket(spare, "second"))).toBe("401 unauthenticated");
    await expect.poll(() => registered(agent)).toBe(1);
  });
});
