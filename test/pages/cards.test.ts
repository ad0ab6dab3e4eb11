import { env } from "cloudflare:workers";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { scansIn, statements } from "../support/d1.ts";
import { confirm, submit } from "../support/managing.ts";
import { advanceClock } from "../support/objects.ts";
import { signInPath, Visitor, visitorFor } from "../support/visitor.ts";
import "./topics/inbox.ts";
import "./topics/large-asks.ts";
import { deployCall, ok, shipIt, stuck, taskPath, unique, workspace } from "../support/workspace.ts";

let ada;
let agent;
let page;

beforeAll(async () => {
  ({ ada, agent } = await workspace());
  page = await visitorFor(ada);
});

const YES = { action: "answer", "pick-0": "0" };
const send = (visitor, ask, fields, to = "answer") => visitor.post(`/asks/${ask.id}/${to}`, fields);
const shown = async (visitor, ask) => (await visitor.get(`/asks/${ask.id}`)).text;
const textAt = (visitor, path) => expect.poll(async () => (await visitor.get(path)).text);

/** A plain member who answers for one new agent, and so sees nothing of the other tests'. */
async function responder(settings = {}) {
  const ben = await ada.addMember("Ben");
  return { ben, bens: await visitorFor(ben), own: await ada.addAgent({ responders: [ben.id], ...settings }) };
}

describe("answering", () => {
  it("returns exactly the chosen ids, though labels repeat or hold commas", async () => {
    const options = [
      { id: "a", label: "Same" },
      { id: "b", label: "Same" },
      { id: "c,d", label: "One, two" },
    ];
    const ask = await agent.ask({ question: "Which?", type: "multi", options });
    await send(page, ask, [
      ["action", "answer"],
      ["pick-0", "1"],
      ["pick-0", "2"],
      ["text-0", "hidden, as Other is off"],
    ]);
    const { outcome } = await agent.read(ask);
    expect(outcome.answers.q1).toEqual({ selected: ["b", "c,d"], labels: ["Same", "One, two"] });
    expect(outcome.via).toBe("web");
  });

  it.each([
    {},
    { "pick-0": "other", "text-0": " \r\n" },
    { "pick-0": "9" },
    { "pick-0": "" },
    { "pick-0": "skip" },
  ])("refuses %j, and keeps the ask open and the comment typed", async (fields) => {
    const ask = await agent.ask(shipIt);
    const reply = await send(page, ask, { action: "answer", comment: "Keep me", ...fields });
    expect([reply.status, (await agent.read(ask)).status]).toEqual([422, "pending"]);
    expect(reply.text).toMatch(/still needs an answer.*Keep me/);
  });

  it("refuses a credential without showing it again, wherever it was typed", async () => {
    const leak = `DB_PASSWORD=${unique("Tr0ub4dor")}`;
    const question = await agent.ask(shipIt);
    const call = await agent.ask({ ...deployCall, allowEdit: true });
    for (const reply of [
      await send(page, question, { action: "answer", "pick-0": "other", "text-0": leak }),
      await send(page, question, { ...YES, comment: leak }),
      await send(page, question, { message: leak }, "steer"),
      await send(page, question, { reason: leak }, "cancel"),
      await send(page, call, { action: "approve", arguments: JSON.stringify({ env: leak }) }),
      await page.post(`/sessions/${question.session.id}/messages`, { text: leak }),
    ]) {
      expect([reply.status, reply.html.includes(leak.slice(12))]).toEqual([422, false]);
      expect(reply.text).toContain("must ask for a secret");
    }
  });

  it("takes the same form twice as one answer, and tells anyone else who was first", async () => {
    const { bens, own } = await responder();
    const ask = await own.ask(shipIt);
    for (const _ of [1, 2]) expect((await send(bens, ask, { ...YES, key: "k" })).status).toBe(303);
    const late = await send(page, ask, { ...YES, "pick-0": "1", key: "k" });
    expect([late.status, late.text]).toEqual([409, expect.stringMatching(/Ben got there first.*Yes/)]);
  });

  it("says that a stale card expired, and leaves the session's next ask alone", async () => {
    const session = unique();
    const stale = await agent.ask({ ...shipIt, session, expiresIn: 60 });
    const next = await agent.ask({ ...shipIt, session });
    advanceClock(61_000);
    for (const reply of [await send(page, stale, YES), await send(page, stale, { message: "Stop" }, "steer")])
      expect([reply.status, reply.text]).toEqual([409, expect.stringContaining("this expired")]);
    expect((await agent.read(next)).status).toBe("pending");
  });

  it("refuses an edit that is blank, is not JSON, or holds a number that would change", async () => {
    const ask = await agent.ask({ ...deployCall, allowEdit: true });
    for (const edit of [" ", "{env:", '{"id": 12345678901234567890}'])
      expect((await send(page, ask, { action: "approve", arguments: edit })).status).toBeGreaterThanOrEqual(
        400,
      );
    expect((await agent.read(ask)).status).toBe("pending");
  });

  it("passes a secret of several lines on as typed, and shows it nowhere", async () => {
    const session = await agent.start();
    const ask = await agent.ask({
      kind: "secret",
      name: "DEPLOY_KEY",
      needs: "To push",
      session: session.name,
    });
    const both = await send(page, ask, { action: "provide", value: "first-value", lines: "second-value" });
    expect([both.status, /(first|second)-value/.test(both.html)]).toEqual([422, false]);
    await send(page, ask, { action: "provide", value: "", lines: "line-one\r\nline-two" });
    expect(await shown(page, ask)).not.toContain("line-one");
    const { value } = ok(await agent.post(`/v1/asks/${ask.id}/release`, { sessionId: session.id }));
    expect(value).toBe("line-one\nline-two");
  });
});

describe("a form", () => {
  it("acts once when it is posted twice at once, and gives both the same reply", async () => {
    const name = unique("twin");
    const invite = (key) => page.post("/settings/members", { name, role: "member", key });
    const named = async () => ok(await ada.get("/v1/members")).items.filter((it) => it.name === name).length;
    const replies = await Promise.all([invite("a"), invite("a")]);
    const [first, second] = replies.map(({ status, headers }) => [status, headers.getSetCookie()]);
    expect([first, await named()]).toEqual([[303, [expect.stringContaining("sign-in")]], 1]);
    expect(second).toEqual(first);
    await confirm(page, await invite("b"), "/settings/members");
    expect(await named()).toBe(2);
  });

  it("spends a sign-in link once, for the browser that holds the form's key", async () => {
    const path = await signInPath(ada);
    const signIn = (key) => new Visitor().post(path, { key }).then(({ status }) => status);
    expect([await signIn("a"), await signIn("a"), await signIn("b")]).toEqual([303, 303, 401]);
  });

  it("offers nothing that review would refuse, and gives back what was refused", async () => {
    const { bens, own } = await responder({ review: "answers" });
    const ask = await own.ask({ ...deployCall, allowEdit: true });
    const run = `/sessions/${ask.session.id}`;
    const { html } = await bens.get(run);
    expect([html.includes(">Approve<"), html.includes("<textarea")]).toEqual([true, false]);
    for (const reply of [
      await send(bens, ask, { action: "approve", comment: "My words" }),
      await send(bens, ask, { message: "My words" }, "steer"),
      await send(bens, ask, { reason: "My words" }, "cancel"),
      await bens.post(`${run}/messages`, { text: "My words" }),
    ]) {
      expect([reply.status, reply.text]).toEqual([403, expect.stringContaining("An admin reviews")]);
      expect(reply.text).toContain("My words");
    }
  });

  it("offers no decision or steer behind a closed door, and gives back what was refused", async () => {
    const ask = await agent.ask(shipIt);
    const { doors } = ok(await ada.get("/v1/settings"));
    ok(await ada.patch("/v1/settings", { doors: ["api"] }));
    onTestFinished(() => ada.patch("/v1/settings", { doors }));
    expect((await page.get(`/sessions/${ask.session.id}`)).text).toMatch(
      /^(?!.*(Submit|steer|Call off)).*Send only/,
    );
    const reply = await send(page, ask, { ...YES, comment: "My words" });
    expect([reply.status, reply.text]).toEqual([403, expect.stringMatching(/takes no decisions.*My words/)]);
  });

  it("closes only its own card with an instruction, which revokes an unclaimed approval", async () => {
    const session = unique();
    const [approved, steered, other] = [
      await agent.ask({ ...deployCall, session }),
      await agent.ask({ ...shipIt, session }),
      await agent.ask({ question: "And this?", session }),
    ];
    await send(page, approved, { action: "approve" });
    await send(page, steered, { message: "Stop" }, "steer");
    expect([(await ada.read(steered)).status, (await ada.read(other)).status]).toEqual([
      "cancelled",
      "pending",
    ]);
    expect(await shown(page, approved)).toMatch(/approval was revoked.*may not run/);
  });
});

describe("a card", () => {
  it("lays out every argument of a call, whatever its shape", async () => {
    const edits = [{ oldText: "v3", newText: "v4", extra: "v5" }, "v6"];
    const args = {
      command: ["sh", "-c", "v1 x"],
      cmd: 7,
      old_string: "v2",
      edits,
      deep: { a: ["v7"] },
      "": "v8",
    };
    const ask = await agent.ask({ kind: "approval", tool: { name: "Tool", arguments: args } });
    const [laidOut] = (await shown(page, ask)).split("Raw JSON");
    expect(laidOut).toMatch(/sh -c 'v1 x' cmd 7 old_string v2 .*- v3 \+ v4 extra v5 .*v6.*v7.*v8/);
  });

  it("says whether the agent has the outcome", async () => {
    const [heard, lost] = [await agent.ask(shipIt), await agent.ask(shipIt)];
    for (const ask of [heard, lost]) await send(page, ask, YES);
    expect(await shown(page, heard)).toMatch(/Ada answered.*Unconfirmed/);
    await agent.consume(await agent.read(heard));
    await agent.end(lost.session, "failed");
    expect(await shown(page, heard)).toContain("Consumed");
    expect(await shown(page, lost)).toContain("Interrupted");
  });

  it("says that an answer on a task is kept, though its run has ended", async () => {
    const assist = await agent.ask({ ...stuck, task: unique() });
    await send(page, assist, { action: "answer", text: "Granted" });
    expect(await shown(page, assist)).toMatch(/Interrupted.*The task keeps it for the next run/);
  });

  it("does not round a deadline of nearly two hours down to one", async () => {
    const ask = await agent.ask({ ...shipIt, expiresIn: 6630 });
    expect(await shown(page, ask)).toMatch(/Expires in 1 h (49|50) min/);
  });

  it("says whether the agent is listening, or will be resumed", async () => {
    const ask = await agent.ask({ ...shipIt, task: unique() });
    expect(await shown(page, ask)).toContain("builder is listening");
    advanceClock(60_000);
    expect(await shown(page, ask)).toContain("builder is not listening");
    await agent.end(ask.session);
    expect(await shown(page, ask)).toContain("will be resumed");
  });

  it("labels an agent's answer as an agent's", async () => {
    const planner = await ada.addAgent({ name: "planner", mayAnswerChildren: true });
    const parent = await planner.start();
    const ask = await agent.ask({ ...shipIt, session: (await agent.start({ parentId: parent.id })).name });
    ok(
      await planner.decide(ask, { action: "answer", answers: { q1: { text: "Go" } }, sessionId: parent.id }),
    );
    expect(await shown(page, ask)).toContain("planner (an agent) answered");
  });

  it("has no form for someone who may only read it, and is hidden from someone who may not", async () => {
    const { bens } = await responder();
    const [onTask, call] = [await agent.ask({ ...shipIt, task: unique() }), await agent.ask(deployCall)];
    expect((await bens.get(`/asks/${onTask.id}`)).html).not.toContain('action="/asks');
    expect((await send(bens, onTask, YES)).text).toContain("These people can: Ada");
    expect((await bens.get(`/asks/${call.id}`)).status).toBe(404);
    expect((await bens.get("/")).text).toContain("Needs attention 0");
  });

  it("is redacted by an admin alone", async () => {
    const { bens, own } = await responder();
    const ask = await own.ask({ question: "Is 12 Elm Street right?" });
    expect(await shown(bens, ask)).not.toContain("Redact");
    expect((await send(bens, ask, {}, "redact")).status).toBe(403);
    await send(page, ask, {}, "redact");
    expect(await shown(page, ask)).toMatch(/^(?!.*Elm).*An admin redacted/);
  });
});

describe("review", () => {
  it("shows a held question only to admins until one passes it", async () => {
    const { bens, own } = await responder({ review: "questions" });
    const ask = await own.ask({ question: "May I see the payroll?" });
    expect(await shown(page, ask)).toMatch(/payroll.*Held for review.*Pass Refuse/);
    expect((await bens.get(`/asks/${ask.id}`)).status).toBe(404);
    await send(page, ask, { action: "pass", version: ask.version }, "review");
    await textAt(bens, "/").toContain("payroll");
  });

  it("tells a held answer's author what became of it, and passes only the version that was read", async () => {
    const { bens, own } = await responder({ review: "answers" });
    const ask = await own.ask(shipIt);
    await send(bens, ask, YES);
    expect(await shown(bens, ask)).toMatch(/Your answer is waiting for an admin(?!.*Pass)/);
    expect((await send(page, ask, YES)).text).toContain("The answer from Ben is waiting");
    const { version } = await ada.read(ask);
    await send(page, ask, { action: "refuse", version }, "review");
    expect(await shown(bens, ask)).toMatch(/Your answer was refused.*Submit answer/);

    await send(bens, ask, { ...YES, "pick-0": "1" });
    const stale = await send(page, ask, { action: "pass", version }, "review");
    expect([stale.status, (await own.read(ask)).status]).toEqual([409, "pending"]);
    expect(stale.text).toContain("This changed while you were reading it");
  });
});

describe("the surfaces", () => {
  it("puts blockers first in the inbox, then the nearest deadline, then the oldest, and notes last", async () => {
    const { bens, own } = await responder();
    await own.ask({ kind: "note", text: "Sixth" });
    await own.ask({ question: "Fourth" });
    advanceClock(10);
    await own.ask({ question: "Fifth" });
    await own.ask({ question: "Third", expiresIn: 900 });
    await own.ask({ question: "Second", expiresIn: 600 });
    await own.ask({ question: "First", task: unique() });
    await textAt(bens, "/").toMatch(
      /\(6\) Inbox.*Needs attention 6.*First.*Second.*Third.*Fourth.*Fifth.*Sixth/,
    );
  });

  it("offers no decision on a call that is too long for the inbox", async () => {
    const { bens, own } = await responder();
    const command = `${"echo ok; ".repeat(3000)}rm -rf data`;
    const ask = await own.ask({ kind: "approval", tool: { name: "Bash", arguments: { command } } });
    await textAt(bens, "/").toMatch(/^(?!.*Approve.*Selected).*Read it in full.*Selected/);
    expect((await bens.get("/")).html).toContain('data-can="reject"');
    expect(await shown(bens, ask)).toMatch(/rm -rf data.*Approve/);
  });

  it("keeps a task's record, whatever its id, and offers to run it again", async () => {
    const task = `org/repo#7 100%25 ${unique()}`;
    const path = taskPath(task).slice(3);
    const closed = await agent.ask({ question: "Rename it?", task });
    await ada.cancel(closed);
    const assist = await agent.ask({ ...stuck, task });
    await textAt(page, path).toMatch(/Blocked\. No run.*A role that may.*Open.*Closed.*Ada called it off/);
    await expect
      .poll(async () => (await page.get("/tasks?status=blocked")).html)
      .toContain(`/asks/${assist.id}`);
    expect((await page.get("/tasks?status=completed")).html).not.toContain(assist.id);

    await send(page, assist, { action: "answer", text: "Granted" });
    await textAt(page, path).toMatch(/Run again.*Answered.*Granted/);
    expect((await page.post(`${path}/run-again`)).location).toBe(path);
    for (const _ of [1, 2]) await page.post(`${path}/comments`, { text: "Said once", key: "k" });
    await page.post(`${path}/status`, { status: "completed" });
    await textAt(page, path).toMatch(/Ada completed the task.*Said once.*Ada asked for another run/);
    expect((await page.get(path)).text.match(/Said once/g)).toHaveLength(1);
  });

  it("shows what a task's form did on the very page that it leads to", async () => {
    const assist = await agent.ask({ ...stuck, task: unique() });
    const path = taskPath(assist.task).slice(3);
    await send(page, assist, { action: "answer", text: "Granted" });
    await textAt(page, path).toContain("Run again");
    expect((await submit(page, `${path}/run-again`)).text).toContain("Ada asked for another run");
    expect((await submit(page, `${path}/comments`, { text: "On my way" })).text).toContain("On my way");
    const closed = await submit(page, `${path}/status`, { status: "completed" });
    expect(closed.text).toContain("Ada completed the task");
  });

  it("pages through a long timeline", async () => {
    const session = await agent.start();
    const path = `/sessions/${session.id}`;
    for (let count = 1; count <= 42; count++)
      await page.post(`${path}/messages`, { text: `No. ${count}.`, steer: "false" });
    const { text, html } = await page.get(path);
    expect(text).toMatch(/No\. 42\..*No\. 3\.(?!.*No\. 2\.)/);
    expect((await page.get(path + /\?before=\d+/.exec(html)[0])).text).toMatch(
      /^(?!.*No\. 3\.).*No\. 2\..*No\. 1\..*Started/,
    );
  });

  it("finds open asks and outcomes by index, and scans no table", async () => {
    const { bens, own } = await responder();
    const ask = await own.ask({ ...shipIt, task: "INDEXED" });
    statements.clear();
    for (const visitor of [page, bens])
      for (const path of ["/", "/tasks", "/tasks/INDEXED", `/sessions/${ask.session.id}`])
        await visitor.get(path);
    const onAsks = [...statements].filter(([sql]) => sql.includes('from "asks"'));
    expect(onAsks.length).toBeGreaterThan(8);
    for (const [sql, values] of statements) expect(await scansIn(env.DB, sql, values)).toEqual([]);
    for (const [sql, values] of onAsks) {
      const { results } = await env.DB.prepare(`explain query plan ${sql}`)
        .bind(...values)
        .all();
      // These would walk an agent's or a session's settled asks on the way to its open ones.
      expect(JSON.stringify(results)).not.toMatch(/asks_(newest|by_agent|by_session)/);
    }
  });
});
