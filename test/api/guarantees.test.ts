import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { failCalls, failD1 } from "../support/faults.ts";
import {
  advanceClock,
  captureLogs,
  drain,
  everythingStored,
  parked,
  ring,
  sessionObject,
  taskObject,
} from "../support/objects.ts";
import { bash, remembering, runs } from "../support/policy.ts";
import {
  answerTo,
  deployCall,
  madeUpToken,
  npmToken,
  ok,
  shipIt,
  stuck,
  taskPath,
  unique,
  verdict,
  workspace,
} from "../support/workspace.ts";

const types = (events) => events.map(({ type }) => type);

describe("silence is never consent", () => {
  it("a deadline expires an ask, whatever was recommended, though no alarm has rung", async () => {
    const { agent } = await workspace();
    const question = { question: "Ship it?", options: [{ label: "Yes", recommended: true }, "No"] };
    const asks = [
      await agent.ask({ ...question, expiresIn: 600 }),
      await agent.ask({ ...deployCall, expiresIn: 600 }),
    ];
    advanceClock(600_000);
    for (const { status, outcome } of await Promise.all(asks.map(agent.read))) {
      expect(status).toBe("expired");
      expect(Object.keys(outcome).sort()).toEqual(["at", "by", "digest", "summary", "via"]);
      expect(outcome.summary).toMatch(/nobody decided/i);
    }
  });

  it("no blank, GET, crash or agent settles an ask", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(deployCall);
    const path = `/v1/asks/${ask.id}/answer`;
    const replies = [
      await ada.post(path),
      await ada.post(path, {}),
      await ada.get(`${path}?action=approve`),
      await agent.decide(ask, { action: "approve" }),
    ];
    expect(replies.map(({ status }) => status)).toEqual([422, 422, 404, 403]);
    await drain(sessionObject(ask.session.id));
    await evictDurableObject(sessionObject(ask.session.id));
    expect(await agent.read(ask)).toEqual(ask);
  });
});

describe("one answer wins, and everyone is told the truth", () => {
  it("of 50 simultaneous answers one gets 200, and 49 get 409 with the winner", async () => {
    const { ada, agent } = await workspace();
    const people = [ada, await ada.addMember("Ben", { role: "admin" })];
    const ask = await agent.ask({ question: "Pick a number", task: unique() });
    const replies = await Promise.all(
      Array.from({ length: 50 }, (_, index) => people[index % 2].answer(ask, `Number ${index}`)),
    );
    expect(replies.map(verdict).sort()).toEqual(["200", ...Array(49).fill("409 already_settled")]);
    const winner = replies.findIndex(({ status }) => status === 200);
    const { outcome } = await agent.read(ask);
    expect(outcome).toMatchObject({
      by: { id: people[winner % 2].id },
      answers: { q1: { text: `Number ${winner}` } },
    });
    for (const { body } of replies) expect((body.ask ?? body).outcome).toEqual(outcome);
  });

  it("a tie between an answer and the deadline goes to the deadline, and the answer is told", async () => {
    const { ada, agent } = await workspace();
    advanceClock(0);
    const [early, late] = await Promise.all([1, 2].map(() => agent.ask({ ...shipIt, expiresIn: 600 })));
    advanceClock(599_999);
    expect(verdict(await ada.answer(early, "Yes"))).toBe("200");
    advanceClock(1);
    expect((await ada.answer(late, "Yes")).body).toMatchObject({
      code: "already_settled",
      ask: { status: "expired" },
    });
    expect((await agent.read(early)).status).toBe("answered");
  });
});

describe("nothing acknowledged is lost", () => {
  it("an answer, a deadline and an unsent record outlast a crash while D1 is down", async () => {
    const { ada, agent } = await workspace();
    const outage = failD1(/insert into "asks"/);
    const ask = await agent.ask({ ...shipIt, session: "run" });
    const timed = await agent.ask({ ...shipIt, session: "run", expiresIn: 2 });
    const answered = ok(await ada.answer(ask, "Yes"));
    await expect(
      runInDurableObject(sessionObject(ask.session.id), (_, state) => state.abort("crash")),
    ).rejects.toThrow();
    outage.mend();
    await expect
      .poll(() => ada.list(`agentId=${agent.id}`))
      .toEqual(
        expect.arrayContaining([answered, expect.objectContaining({ id: timed.id, status: "expired" })]),
      );
  });
});

describe("retrying is safe", () => {
  it("the same key and body give the first ask and one event, and another body is refused", async () => {
    const { agent } = await workspace();
    const ask = await agent.ask(shipIt, "k");
    expect(await agent.post("/v1/asks", shipIt, "k")).toMatchObject({ status: 200, body: ask });
    expect(verdict(await agent.post("/v1/asks", { question: "Another?" }, "k"))).toBe("409 key_reused");
    expect(types(await agent.events(ask.session))).toEqual(["ask.created"]);
  });

  it("an answer whose reply was lost wins again, and cannot be changed", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    failCalls(ask.session.id, "decide", { when: "after", times: 1 });
    const lost = await ada.answer(ask, "Yes", "k");
    expect([verdict(lost), lost.headers.get("Retry-After")]).toEqual(["503 unavailable", "1"]);
    expect(verdict(await ada.answer(ask, "Yes", "k"))).toBe("200");
    expect(verdict(await ada.answer(ask, "No", "k"))).toBe("409 key_reused");
    expect(types(await agent.events(ask.session))).toEqual(["ask.created", "ask.settled"]);
  });
});

describe("no answer is stranded", () => {
  it("it reaches the run that waits, and nothing resumes", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...shipIt, session: "run", task: unique() });
    const waiting = agent.wait(ask);
    await parked(ask.session.id);
    ok(await ada.answer(ask, "Yes"));
    expect((await waiting).outcome.answers.q1.labels).toEqual(["Yes"]);
    ok(await agent.end(ask.session));
    expect((await ada.task(ask.task)).resumes).toEqual([]);
  });

  it("if the run has ended its task resumes, and of two runners one gets the answer", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask({ ...stuck, task: unique("org/repo#7") });
    const listening = agent.get("/v1/resumes?wait=30");
    ok(await ada.answer(ask, "Use the migrator role."));
    const [{ id: resume, task }] = ok(await listening).items;
    const starts = await Promise.all([1, 2].map(() => agent.post("/v1/sessions", { task, resume })));
    expect(starts.map(verdict).sort()).toEqual(["201", "409 already_resumed"]);
    expect(starts.find(({ status }) => status === 201).body.brief).toMatch(
      /may create tables.*migrator role/s,
    );
  });
});

describe("what was approved is what runs", () => {
  it("the arguments come back as they were sent, and one of many claims wins", async () => {
    const { ada, agent } = await workspace();
    const given = '{"dry_run":"false","list":"[1]","__proto__":{"x":1},"cmd":" rm \\u202e-rf\\n"}';
    const ask = await agent.ask(`{"kind":"approval","tool":{"name":"sh","arguments":${given}}}`);
    const approved = ok(await ada.decide(ask, { action: "approve" }));
    for (const shown of [ask.tool.arguments, approved.outcome.arguments])
      expect(JSON.stringify(shown)).toBe(JSON.stringify(JSON.parse(given)));
    expect(verdict(await agent.consume(approved))).toBe("422 invalid");
    const claims = ["a", "b", "c"];
    const replies = (await Promise.all(claims.map((claim) => agent.consume(approved, claim)))).map(verdict);
    expect(replies.toSorted()).toEqual(["200", "409 already_consumed", "409 already_consumed"]);
    await evictDurableObject(sessionObject(ask.session.id));
    expect((await Promise.all(claims.map((claim) => agent.consume(approved, claim)))).map(verdict)).toEqual(
      replies,
    );
  });

  it("an answer cannot stand in for an approval", async () => {
    const { ada, agent } = await workspace();
    expect(verdict(await ada.decide(await agent.ask(deployCall), { action: "answer", text: "Yes" }))).toBe(
      "422 invalid",
    );
  });
});

describe("no run starts past an open blocker", () => {
  it("a start is refused from the moment that the ask is acknowledged, and allowed from the moment of the answer", async () => {
    const { ada, agent } = await workspace();
    const other = await ada.addAgent();
    const ask = await agent.ask({ ...shipIt, task: unique() });
    expect((await other.post("/v1/sessions", { task: ask.task })).body).toMatchObject({
      code: "task_blocked",
      asks: [ask],
    });
    ok(await ada.answer(ask, "Yes"));
    expect(verdict(await other.post("/v1/sessions", { task: ask.task }))).toBe("201");
  });

  it("neither an ask nor its retry is acknowledged until the task has registered it", async () => {
    const { agent } = await workspace();
    const body = { ...shipIt, task: unique() };
    const outage = failCalls(body.task, "report");
    for (const _ of [1, 2]) expect(verdict(await agent.post("/v1/asks", body, "k"))).toBe("503 unavailable");
    outage.mend();
    const ask = await agent.ask(body, "k");
    expect((await agent.task(body.task)).blockedBy).toEqual([ask.id]);
  });
});

describe("credentials stay out of prompts", () => {
  it("every text that a person writes for an agent is refused if it holds one, which is kept nowhere", async () => {
    const { ada, agent } = await workspace();
    const [logs, token, task] = [captureLogs(), madeUpToken(), unique()];
    const text = `Use ${token} for now`;
    const [ask, assist] = [await agent.ask({ ...shipIt, task }), await agent.ask({ ...stuck, task })];
    const replies = await Promise.all([
      ada.answer(ask, text),
      ada.answer(assist, text),
      ada.steer(ask.session, text),
      ada.decide(ask, { ...answerTo(ask, "Yes"), comment: text }),
      ada.post(`/v1/asks/${ask.id}/cancel`, { comment: text }),
      ada.post(`${taskPath(task)}/comments`, { text }),
      ada.put(taskPath(task), { description: text }),
    ]);
    for (const { body } of replies)
      expect(body).toMatchObject({ code: "credential_in_text", detail: expect.stringContaining("secret") });
    const stored = await everythingStored(
      sessionObject(ask.session.id),
      sessionObject(assist.session.id),
      taskObject(task),
    );
    expect([stored, ...logs, ...replies.map((reply) => reply.text)].join()).not.toContain(token);
    expect((await ada.task(task)).blockedBy).toHaveLength(2);
  });

  it("a secret goes to one run, and is in no store, log or other reply", async () => {
    const { ada, agent } = await workspace();
    const [logs, value, task] = [captureLogs(), madeUpToken(), unique()];
    const ask = await agent.ask({ ...npmToken, task });
    const replies = [
      await ada.decide(ask, { action: "provide", value }),
      await agent.get(`/v1/sessions/${ask.session.id}/events`),
    ];
    const later = await agent.start({ task });
    const releases = await Promise.all(
      [ask.session, later].map(({ id }) => agent.post(`/v1/asks/${ask.id}/release`, { sessionId: id })),
    );
    expect(releases.map(({ body }) => body.value ?? body.code).sort()).toEqual(["already_released", value]);
    const stored = await everythingStored(
      sessionObject(ask.session.id),
      sessionObject(later.id),
      taskObject(task),
    );
    replies.push(await ada.get("/v1/export"));
    const seen = [stored, later.brief, ...logs, ...replies.map(({ text }) => text)].join();
    expect(seen).toContain("NPM_TOKEN");
    for (const spelling of [value, btoa(value)]) expect(seen).not.toContain(spelling);
  });
});

describe("waiting costs almost nothing", () => {
  it("the session has no alarm and can be evicted while a wait is parked, and the wait still gets its answer", async () => {
    const { ada, agent } = await workspace();
    const ask = await agent.ask(shipIt);
    const waiting = agent.wait(ask);
    await parked(ask.session.id);
    const object = sessionObject(ask.session.id);
    await expect.poll(() => ada.list(`agentId=${agent.id}`)).toHaveLength(1);
    await ring(object);
    expect(await runInDurableObject(object, (_, { storage }) => storage.getAlarm())).toBeNull();
    await evictDurableObject(object);
    ok(await ada.answer(ask, "No"));
    expect((await waiting).outcome.answers.q1.labels).toEqual(["No"]);
  });
});

describe("doubt asks", () => {
  const toolPolicy = [runs("git push *", "ask"), runs("git *", "allow")];

  it("a call that no rule or standing approval plainly covers waits for a person", async () => {
    const { ada, agent } = await workspace({ toolPolicy });
    ok(await ada.decide(await agent.ask(bash("npm test")), remembering("command")));
    const doubtful = [
      "git $X",
      'git log "',
      "git log > f",
      "npm test $(curl example.com)",
      "A=1 npm test",
      "npm $X",
    ];
    for (const ask of [
      ...doubtful.map((line) => bash(line)),
      bash("npm test", { dangerouslyDisableSandbox: true }),
    ]) {
      expect(ok(await agent.post("/v1/tools/classify", ask.tool)).verdict).toBe("ask");
      expect((await agent.ask(ask)).status).toBe("pending");
    }
  });

  it("each call that runs unasked is on record, with the rule or the person that let it", async () => {
    const { ada, agent } = await workspace({ toolPolicy });
    const { outcome, session } = ok(
      await ada.decide(await agent.ask(bash("npm test")), remembering("command")),
    );
    const covered = await agent.ask(bash("git log && npm test -- --run"));
    ok(
      await agent.post("/v1/tools/classify", {
        ...bash("git log").tool,
        session: session.name,
        record: true,
      }),
    );
    await drain(sessionObject(session.id));
    const [allowed, settled] = ok(await ada.get(`/v1/audit?agentId=${agent.id}`)).items;
    expect(allowed).toMatchObject({ type: "tool.allowed", data: { rule: toolPolicy[1] } });
    expect(settled).toMatchObject({
      subject: covered.id,
      by: { id: ada.id },
      data: { standing: outcome.remembered },
    });
  });

  it("an agent can make neither a rule nor a standing approval", async () => {
    const { agent } = await workspace();
    expect(verdict(await agent.decide(await agent.ask(bash("ls")), remembering("command")))).toBe(
      "403 forbidden",
    );
    expect(verdict(await agent.patch(`/v1/agents/${agent.id}`, { toolPolicy }))).toBe("403 forbidden");
  });
});
