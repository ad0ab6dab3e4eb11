import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { deployCall, ok, shipIt, stuck, taskPath, unique, workspace } from "../support/workspace.ts";
import { modelOf, post } from "./client.ts";

const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
const deploy = { tool: deployCall.tool, wait: 0 };

async function setUp(settings) {
  const { ada, agent } = await workspace(settings);
  const model = modelOf(agent);
  const started = await agent.start({ name: model.session });
  const say = (text) => ada.post(`/v1/sessions/${started.id}/messages`, { text, steer: false });
  const sockets = () =>
    runInDurableObject(env.SESSIONS.getByName(started.id), (_object, state) => state.getWebSockets().length);
  const parked = () => expect.poll(sockets, { timeout: 20_000 }).toBe(1);
  return { ada, agent, model, started, say, parked };
}

describe("the door", () => {
  it("takes agent keys only", async () => {
    const { ada, agent } = await workspace();
    expect((await post(undefined, list)).status).toBe(401);
    expect((await post(ada.token, list)).status).toBe(403);
    expect((await post(agent.token, list)).message.result.tools).toHaveLength(10);
  });

  it("refuses a web page, an oversized body, broken JSON and a batch", async () => {
    const { agent } = await workspace();
    expect((await post(agent.token, list, { Origin: "https://elsewhere.example" })).status).toBe(403);
    expect((await post(agent.token, { ...list, pad: "x".repeat(1024 * 1024) })).status).toBe(413);
    expect((await post(agent.token, '{"jsonrpc":')).message.error.code).toBe(-32700);
    expect((await post(agent.token, [list])).message.error.code).toBe(-32600);
  });
});

describe("input", () => {
  it("is repaired as on the API, and the model is told what was ignored", async () => {
    const { ada, model } = await setUp();
    const sent = {
      question: "Which?",
      choices: '["A (Recommended)", "B"]',
      allow_skip: "true",
      mood: 1,
      wait: "0",
    };
    const asked = await model.call("ask_question", JSON.stringify(JSON.stringify(sent)));
    expect(asked).toMatchObject({ status: "pending", isError: false, text: expect.stringContaining("mood") });
    expect(await ada.read(asked)).toMatchObject({
      allowSkip: true,
      questions: [{ options: [{ label: "A", recommended: true }, { label: "B" }] }],
    });
  });

  it("is refused in words that the model can act on", async () => {
    const { model } = await setUp();
    expect(await model.call("ask_question", { options: ["A"] })).toMatchObject({
      isError: true,
      code: "invalid",
    });
    expect(await model.call("wait", { id: "ask_x" })).toMatchObject({ isError: true, code: "not_found" });
  });

  it("is refused, and not changed, if it holds a number that parsing would round", async () => {
    const { model } = await setUp();
    const refused = await model.call(
      "request_approval",
      '{"tool":{"name":"pay","arguments":{"to":12345678901234567890}}}',
    );
    expect(refused).toMatchObject({ isError: true, errors: [{ path: "tool.arguments.to" }] });
  });
});

describe("a question", () => {
  it("is pending, and then answered by a later wait, as often as that is repeated", async () => {
    const { ada, model } = await setUp();
    const asked = await model.call("ask_question", { ...shipIt, wait: 0 });
    expect(asked.text).toContain(`call \`wait\` with {"id":"${asked.id}"}`);
    await ada.answer(await ada.read(asked), "Yes");
    for (const _ of [1, 2])
      expect((await model.call("wait", { id: asked.id })).text).toMatch(/Answer: "Yes"$/);
    expect((await ada.read(asked)).delivery).toBe("consumed");
  });

  it("answered to a call that may have lost its caller is told once more", async () => {
    const { ada, agent, model, started, parked } = await setUp();
    const abandoned = model.call("ask_question", shipIt);
    await parked();
    const ask = await ada.read({ id: (await agent.session(started)).waitingOn[0] });
    await ada.answer(ask, "No");
    await abandoned;
    expect((await ada.read(ask)).delivery).toBe("unconfirmed");
    expect((await model.call("leave_note", { text: "Still here" })).text).toMatch(/repeated.*Answer: "No"/s);
    expect((await model.call("leave_note", { text: "Done" })).text).not.toContain("Answer");
  });

  it("says that nobody decided when it expires or is withdrawn", async () => {
    const { model } = await setUp();
    const expired = await model.call("ask_question", { ...shipIt, expiresIn: 1 });
    const { id } = await model.call("ask_question", { ...shipIt, wait: 0 });
    expect(expired).toMatchObject({ status: "expired", text: expect.stringContaining("Nobody decided") });
    expect(await model.call("withdraw", { id })).toMatchObject({ status: "cancelled", reason: "withdrawn" });
  });

  it("that is answered just before it is withdrawn gives its answer", async () => {
    const { ada, model } = await setUp();
    const { id } = await model.call("ask_question", { ...shipIt, wait: 0 });
    await ada.answer(await ada.read({ id }), "No");
    expect(await model.call("withdraw", { id })).toMatchObject({ status: "answered", isError: false });
    expect((await ada.read({ id })).delivery).toBe("consumed");
  });

  it("gets a session of its own if a default session has ended", async () => {
    const { agent, model, started } = await setUp();
    await agent.end(started);
    const byDefault = modelOf(agent, {
      session: null,
      headers: { "Holdpoint-Default-Session": model.session },
    });
    const asked = await byDefault.call("ask_question", { ...shipIt, blocking: false });
    expect(asked.session).not.toBe(model.session);
    expect(asked.text).toContain(`a later call that gives "session": "${asked.session}"`);
    expect((await model.call("ask_question", { ...shipIt, wait: 0 })).code).toBe("session_ended");
  });
});

describe("an approval", () => {
  it("goes to one claim, which may repeat a lost reply", async () => {
    const { ada, model } = await setUp();
    const { id, claim } = await model.call("request_approval", { ...deploy, allowEdit: true });
    await ada.decide({ id }, { action: "approve", arguments: { env: "staging" }, comment: "Staging first" });
    const taken = await model.call("wait", { id, claim });
    expect(taken).toMatchObject({ status: "approved", arguments: { env: "staging" } });
    expect(taken.text).toContain("Staging first");
    expect((await model.call("wait", { id, claim })).text).toContain("You have taken it before");
    const other = await model.call("wait", { id });
    expect(other.status).toBe("already_used");
    expect(other.arguments).toBeUndefined();
  });

  it("is not spent on a call that may have lost its caller", async () => {
    const { ada, agent, model, started, parked } = await setUp();
    const abandoned = model.call("request_approval", { tool: deploy.tool });
    await parked();
    const [id] = (await agent.session(started)).waitingOn;
    await ada.decide({ id }, { action: "approve" });
    expect((await abandoned).status).toBe("unclaimed");
    expect((await model.call("leave_note", { text: "Back" })).text).toContain(id);
    expect((await model.call("wait", { id })).status).toBe("approved");
  });

  it("that was claimed for a lost reply is still given to the retry of that call", async () => {
    const { ada, agent, model, started, parked } = await setUp();
    const request = () => model.call("request_approval", { tool: deploy.tool }, { "Idempotency-Key": "k" });
    const first = request();
    await parked();
    const [id] = (await agent.session(started)).waitingOn;
    await ada.decide({ id }, { action: "approve" });
    await model.call("wait", { id, claim: (await first).claim });
    expect(await request()).toMatchObject({
      status: "approved",
      text: expect.stringContaining("taken it before"),
    });
  });

  it("that is given just before it is withdrawn is neither spent nor leave to run", async () => {
    const { ada, model } = await setUp();
    const { id } = await model.call("request_approval", deploy);
    await ada.decide({ id }, { action: "approve" });
    const late = await model.call("withdraw", { id });
    expect(late).toMatchObject({ status: "too_late", text: expect.stringContaining("Do not run") });
    expect((await model.call("wait", { id })).status).toBe("approved");
    expect((await model.call("withdraw", { id })).status).toBe("already_used");
  });

  it("is no leave to run once a person has steered, and the model is told why", async () => {
    const { ada, model, started } = await setUp();
    const { id, claim } = await model.call("request_approval", deploy);
    await ada.decide({ id }, { action: "approve" });
    await ada.steer(started, "Fix the tests first");
    const told = await model.call("wait", { id, claim });
    expect(told).toMatchObject({ status: "revoked", isError: false });
    expect(told.text).toMatch(/Do not run it.*Fix the tests first/s);
    expect(told.arguments).toBeUndefined();
    expect((await model.call("withdraw", { id })).status).toBe("revoked");
  });

  it("follows the operator's policy", async () => {
    const { ada, agent, model } = await setUp();
    const toolPolicy = [
      { tool: "read*", verdict: "allow" },
      { tool: "drop", verdict: "deny" },
    ];
    ok(await ada.patch(`/v1/agents/${agent.id}`, { toolPolicy }));
    expect((await model.call("request_approval", { tool: "read_file" })).status).toBe("allowed");
    expect(await model.call("request_approval", { tool: "drop", mood: 1 })).toMatchObject({
      status: "denied",
      text: expect.stringContaining("mood: Ignored"),
    });
  });

  it("cannot be given by any tool", async () => {
    const { ada, model } = await setUp({ mayAnswerChildren: true });
    const { id } = await model.call("request_approval", deploy);
    expect((await model.call("answer_child_question", { id, action: "approve" })).code).toBe("forbidden");
    expect((await ada.read({ id })).status).toBe("pending");
  });
});

it("does not keep a model waiting on a note", async () => {
  const { model } = await setUp();
  const { id } = await model.call("leave_note", { text: "Halfway" });
  expect((await model.call("wait", { id })).status).toBe("sent");
});

it("never shows a secret, and leaves it for the run to take", async () => {
  const { ada, agent, model, started } = await setUp();
  const value = unique("value");
  const { id } = await model.call("request_secret", { name: "DEPLOY_TOKEN", needs: "To deploy" });
  await ada.decide({ id }, { action: "provide", value });
  const release = async () => ok(await agent.post(`/v1/asks/${id}/release`, { sessionId: started.id })).value;
  for (const _ of ["before the release", "after it"]) {
    const told = await model.call("wait", { id });
    expect(told.status).toBe("answered");
    expect(JSON.stringify(told)).not.toContain(value);
    expect(await release()).toBe(value);
  }
});

it("raises an assist, comments once under one key, and reads the task's answers", async () => {
  const { ada, agent } = await workspace();
  const task = unique("org/repo#");
  const model = modelOf(agent, { headers: { "Holdpoint-Task": encodeURIComponent(task) } });
  const comment = () => model.call("comment_on_task", { text: "Halfway" }, { "Idempotency-Key": "k" });
  expect((await comment()).id).toBe((await comment()).id);
  const assist = await model.call("raise_assist", stuck);
  expect(ok(await ada.get(taskPath(task))).blockedBy).toEqual([assist.id]);
  await ada.answer(await ada.read(assist), "Granted the role");
  expect((await model.call("read_task_answers")).text).toContain("Granted the role");
});

describe("news", () => {
  it("brings a message, a mention and a non-blocking answer in the next result, once", async () => {
    const { ada, model, say } = await setUp();
    const task = unique("task");
    const asked = await model.call("ask_question", { ...shipIt, blocking: false, task });
    await say("Use pnpm");
    await ada.post(`${taskPath(task)}/comments`, { text: "@builder mind the tests" });
    await ada.answer(await ada.read(asked), "Yes");
    const { text } = await model.call("leave_note", { text: "Working" });
    expect(text).toMatch(/Ada says: Use pnpm.*Ada mentioned you.*mind the tests.*Answer: "Yes"/s);
    expect((await model.call("leave_note", { text: "Working" })).text).not.toContain("News");
    expect((await ada.read(asked)).delivery).toBe("consumed");
  });

  it("is not lost after a long quiet stretch", async () => {
    const { agent, model, say } = await setUp();
    for (let count = 0; count < 16; count++)
      await agent.cancel(await agent.ask({ ...shipIt, session: model.session }));
    expect((await model.call("wait", { wait: 0 })).status).toBe("quiet");
    await say("Use pnpm");
    expect((await model.call("wait", { wait: 0 })).text).toContain("Use pnpm");
  });

  it("tells a steering message once", async () => {
    const { ada, model, started } = await setUp();
    const { id } = await model.call("request_approval", deploy);
    await ada.steer(started, "Fix the tests first");
    expect((await model.call("wait", { id })).text.match(/Fix the tests first/g)).toHaveLength(1);
    expect((await model.call("wait", { wait: 0 })).status).toBe("quiet");
  });

  it("wakes a parent for its child's question, which it answers as an agent", async () => {
    const { ada, model, started, parked } = await setUp({ mayAnswerChildren: true });
    const child = await ada.addAgent({ name: "child" });
    const { name } = await child.start({ parentId: started.id });
    const waiting = model.call("wait");
    await parked();
    const ask = await child.ask({ ...shipIt, session: name });
    expect((await waiting).text).toMatch(new RegExp(`${ask.id}.*"o2" is "No"`, "s"));
    await model.call("answer_child_question", { id: ask.id, answers: { q1: { selected: ["o2"] } } });
    expect((await child.read(ask)).outcome).toMatchObject({ by: { type: "agent" }, via: "mcp" });
  });

  it("stays until its receipt, and reaches no other agent", async () => {
    const { ada, agent, model, started, say } = await setUp();
    await say("Use pnpm");
    const news = async (reader, wait = 0) =>
      ok(await reader.get(`/v1/news?session=${model.session}&wait=${wait}`));
    expect((await news(await ada.addAgent())).items).toEqual([]);
    const { items, through } = await news(agent);
    expect((await news(agent)).items).toEqual(items);
    ok(await agent.post("/v1/news/heard", { session: model.session, through }));
    await agent.end(started);
    expect((await news(agent, 50)).items).toEqual([]);
  });
});
