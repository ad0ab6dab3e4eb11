import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { advanceClock, captureLogs, everythingStored, sessionObject } from "../../support/objects.ts";
import { attachTerminal, joinTerminal } from "../../support/terminal.ts";
import { ok, verdict, withSettings, workspace } from "../../support/workspace.ts";

const type = (member, session, text) => member.post(`/v1/sessions/${session.id}/terminal/input`, { text });
const terminalObject = ({ id }) => env.TERMINALS.getByName(id);

async function typed({ host }) {
  await host.settled();
  return host.all("input").map(({ text }) => text);
}

async function show({ host }, text) {
  await expect.poll(() => host.all("next")).not.toEqual([]);
  const cursor = { x: 0, y: 0, visible: true };
  const frame = { cols: 80, rows: [text], cursor, applicationCursorKeys: false, bracketedPaste: false };
  host.send({ type: "frame", watcher: host.all("next")[0].watcher, frame });
  await host.settled();
}

async function seen(watcher) {
  await watcher.settled();
  return watcher.all("frame").map(({ frame }) => frame.rows[0]);
}

/** Ben, a plain member, watches a terminal of an agent that he answers for. */
async function watched() {
  const { ada } = await workspace();
  const ben = await ada.addMember("Ben");
  const agent = await ada.addAgent({ responders: [ben.id] });
  const session = await attachTerminal(agent);
  return { ada, ben, agent, session, watcher: await joinTerminal(ben, session) };
}

describe("a live terminal", () => {
  it("takes input by the API only while one is attached that is not watch-only", async () => {
    const { ada, agent } = await workspace();
    expect(verdict(await type(ada, await agent.start(), "a"))).toBe("409 no_terminal");
    const watchOnly = await attachTerminal(agent, "?watchOnly=true");
    expect(verdict(await type(ada, watchOnly, "a"))).toBe("403 forbidden");
    const watcher = await joinTerminal(ada, watchOnly);
    watcher.send({ type: "input", text: "a" });
    await watcher.settled();
    expect(watcher.all("status")[0].readOnly).toContain("--watch-only");
    expect(await typed(watchOnly)).toEqual([]);

    const session = await attachTerminal(agent);
    const most = "é".repeat(8192);
    const replies = [];
    for (const text of ["ls\r", most, `${most}a`, ""]) replies.push(verdict(await type(ada, session, text)));
    expect(replies).toEqual(["204", "204", "422 invalid", "422 invalid"]);
    expect(await typed(session)).toEqual(["ls\r", most]);
    session.host.close();
    await expect.poll(async () => verdict(await type(ada, session, "a"))).toBe("409 no_terminal");

    const ended = await attachTerminal(agent);
    ok(await ada.post(`/v1/sessions/${ended.id}/end`, { reason: "cancelled" }));
    expect(verdict(await type(ada, ended, "a"))).toBe("409 no_terminal");
    expect(verdict(await joinTerminal(agent, ended))).toBe("409 session_ended");
  });

  it("lets only its agent attach, and at most 20 entitled members watch", async () => {
    const { ada, ben, session, watcher } = await watched();
    for (const stranger of [await ada.addAgent(), await ada.addMember("Uma")])
      expect(verdict(await joinTerminal(stranger, session))).toBe("404 not_found");
    for (let count = 1; count < 20; count++) expect((await joinTerminal(ben, session)).status).toBe(101);
    expect(verdict(await joinTerminal(ada, session))).toBe("429 too_many_watchers");
    watcher.close();
    await expect.poll(async () => (await joinTerminal(ada, session)).status).toBe(101);
    advanceClock(31_000);
    const afterSilence = ok(await ada.get(`/v1/sessions/${session.id}/terminal`));
    expect(afterSilence).toEqual({ attached: false, watchOnly: false, watchers: 0 });
  });

  it("keeps keys in order, refuses a bad message alone, and goes on after sleeping", async () => {
    const { session, watcher } = await watched();
    await evictDurableObject(terminalObject(session));
    const keys = [..."abcdefghijklmnopqrstuvwxyz"];
    watcher.send({ type: "input", text: "x".repeat(16_385) });
    for (const text of keys) watcher.send({ type: "input", text });
    await watcher.settled();
    expect(await typed(session)).toEqual(keys);
    expect(watcher.all("error")[0].detail).toContain("16");
  });

  it("sends a watcher nothing more until it has acknowledged a frame", async () => {
    const { session, watcher } = await watched();
    await show(session, "one");
    watcher.send({ type: "ack", id: "a guess" });
    await watcher.settled();
    await show(session, "two");
    expect([await seen(watcher), session.host.all("next").length]).toEqual([["one"], 1]);
    watcher.send({ type: "ack", id: watcher.all("frame")[0].id });
    await expect.poll(() => session.host.all("next").length).toBe(2);
    await show(session, "three");
    expect(await seen(watcher)).toEqual(["one", "three"]);
  });

  const changeAgent = (change) => async (it) => ok(await it.ada.patch(`/v1/agents/${it.agent.id}`, change));

  it.for([
    ["the door closes", ({ ada }) => withSettings(ada, { doors: ["web"] }), true],
    ["the agent's answers go under review", changeAgent({ review: "answers" }), true],
    ["the member is no longer entitled", changeAgent({ responders: [] }), false],
    ["the member is removed", async ({ ada, ben }) => ok(await ada.delete(`/v1/members/${ben.id}`)), false],
  ])("stops typing within 5 seconds when %s", async ([_when, change, mayStillWatch]) => {
    const scene = await watched();
    const { ben, session, watcher } = scene;
    watcher.send({ type: "input", text: "before" });
    await watcher.settled();
    await change(scene);
    expect((await type(ben, session, "by the API")).status).toBeOneOf([401, 403, 404]);
    advanceClock(5000);
    watcher.send({ type: "input", text: "after" });
    await watcher.settled();
    await show(session, "later");
    expect(await typed(session)).toEqual(["before"]);
    if (mayStillWatch) expect(await seen(watcher)).toEqual(["later"]);
    else expect([watcher.closed, watcher.all("frame")]).toEqual([4403, []]);
  });

  it("stops showing frames to a silent watcher who has lost entitlement", async () => {
    const scene = await watched();
    await changeAgent({ responders: [] })(scene);
    advanceClock(5000);
    await show(scene.session, "later");
    await expect.poll(() => scene.watcher.closed).toBe(4403);
    expect(scene.watcher.all("frame")).toEqual([]);
  });

  it("lets a token without the approve scope watch, and not type", async () => {
    const { ada, agent } = await workspace();
    const session = await attachTerminal(agent);
    const watcher = await joinTerminal(await ada.withScope("answer"), session);
    watcher.send({ type: "input", text: "a" });
    await show(session, "hello");
    expect([await seen(watcher), await typed(session)]).toEqual([["hello"], []]);
    expect(watcher.all("status")[0].readOnly).toContain("approve");
  });

  it("records who watched and who typed, and no key or screen", async () => {
    const logs = captureLogs();
    const { ada, session, watcher } = await watched();
    for (const text of ["first-keystrokes", "second-keystrokes"]) watcher.send({ type: "input", text });
    watcher.send('{"text": broken-keystrokes');
    await watcher.settled();
    ok(await type(ada, session, "third-keystrokes"));
    await show(session, "on-the-screen");
    expect(await seen(watcher)).toEqual(["on-the-screen"]);
    const { items } = ok(await ada.get(`/v1/audit?subject=${session.id}`));
    const lines = items.map(({ type, by }) => `${type} ${by.name}`).filter((line) => /^terminal/.test(line));
    expect(lines.sort()).toEqual([
      "terminal.attached builder",
      "terminal.typed Ada",
      "terminal.typed Ben",
      "terminal.watched Ben",
    ]);
    expect((await everythingStored(sessionObject(session.id))) + logs).not.toMatch(
      /-keystrokes|on-the-screen/,
    );
    const own = await runInDurableObject(terminalObject(session), async (_, state) => [
      [...(await state.storage.list())],
      [...state.storage.sql.exec("select name from sqlite_master where name not like '\\_%' escape '\\'")],
      JSON.stringify(state.getWebSockets().map((socket) => socket.deserializeAttachment())),
    ]);
    expect(own).toEqual([[], [], expect.not.stringMatching(/-keystrokes|on-the-screen/)]);
  });
});
