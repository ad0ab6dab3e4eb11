import { runInDurableObject } from "cloudflare:test";
import { describe, expect, it } from "vitest";
import { asManyInvocations } from "../../support/d1.ts";
import { failCalls, failD1 } from "../../support/faults.ts";
import {
  advanceClock,
  drain,
  everythingStored,
  records,
  ring,
  sessionObject,
  taskObject,
  workspaceObject,
} from "../../support/objects.ts";
import { bash, remembering } from "../../support/policy.ts";
import {
  deployCall,
  npmToken,
  ok,
  shipIt,
  stuck,
  unique,
  verdict,
  withSettings,
  workspace,
} from "../../support/workspace.ts";

const DAY = 86_400_000;
const secondsLeft = ({ createdAt, expiresAt }) =>
  expiresAt && (Date.parse(expiresAt) - Date.parse(createdAt)) / 1000;

describe("the settings", () => {
  it.for(["agent", "workspace"])("turn questions off for the %s, and leave approvals on", async (whose) => {
    const { ada, agent } = await workspace({ questionsEnabled: whose !== "agent" });
    await withSettings(ada, { questionsEnabled: whose !== "workspace" });
    expect((await agent.post("/v1/asks", shipIt)).body).toMatchObject({
      status: 403,
      detail: expect.stringContaining(whose),
    });
    expect(verdict(await agent.post("/v1/asks", deployCall))).toBe("201");
  });

  it("give questions and approvals a deadline: their own, or the agent's, or the workspace's", async () => {
    const { ada, agent } = await workspace();
    await withSettings(ada, { defaultExpiresIn: 300 });
    const hasty = await ada.addAgent({ defaultExpiresIn: 200 });
    const asks = [
      await agent.ask(shipIt),
      await hasty.ask(deployCall),
      await hasty.ask({ ...shipIt, expiresIn: 900 }),
      await hasty.ask(npmToken),
      await hasty.ask({ ...shipIt, humanOnly: true }),
      await hasty.ask({ ...shipIt, no_deadline: true }),
    ];
    expect(asks.map(secondsLeft)).toEqual([300, 200, 900, null, 200, null]);
  });

  it("close a door to answers, steers and cancellations, but not to a withdrawal", async () => {
    const { ada, agent } = await workspace();
    await withSettings(ada, { doors: ["web"] });
    const ask = await agent.ask(shipIt);
    for (const { body } of [
      await ada.answer(ask, "Yes"),
      await ada.steer(ask.session, "Stop."),
      await ada.cancel(ask),
    ])
      expect(body).toMatchObject({ status: 403, detail: expect.stringContaining("web") });
    expect(ok(await agent.cancel(ask)).outcome.reason).toBe("withdrawn");
  });

  it("erase asks with no task once they are past retention, and then their ended sessions", async () => {
    const { ada, agent } = await workspace();
    const old = ok(await ada.answer(await agent.ask({ question: "The ocelot?", session: "old" }), "Yes"));
    const onTask = ok(await ada.answer(await agent.ask({ ...shipIt, task: unique() }), "Yes"));
    const pending = await agent.ask(shipIt);
    ok(await agent.end(old.session));
    await drain(sessionObject(old.session.id));
    advanceClock(2 * DAY);
    const recent = ok(await ada.answer(await agent.ask(shipIt), "Yes"));
    await withSettings(ada, { retentionDays: 1 });
    const sweep = () => ring(workspaceObject()).then(records);
    await expect
      .poll(async () => (await sweep()).sessions.some(({ id }) => id === old.session.id))
      .toBe(false);
    expect([
      (await ada.get(`/v1/asks/${old.id}`)).status,
      (await ada.get(`/v1/sessions/${old.session.id}`)).status,
    ]).toEqual([404, 404]);
    expect(await everythingStored(sessionObject(old.session.id))).not.toContain("ocelot");
    for (const kept of [onTask, pending, recent]) expect((await ada.read(kept)).status).toBe(kept.status);
  });

  it.for(["eraseAsks", "eraseIfEmpty"])(
    "list a key and a name that are used again just after %s",
    async (method) => {
      const { ada, agent } = await workspace();
      const ask = async () => ok(await agent.post("/v1/asks", { ...shipIt, session: "nightly" }, "same key"));
      const { id, session } = ok(await ada.answer(await ask(), "Yes"));
      if (method === "eraseIfEmpty") ok(await agent.end(session));
      await drain(sessionObject(session.id));
      advanceClock(2 * DAY);
      const fault = failCalls(session.id, method, { when: "after" });
      await withSettings(ada, { retentionDays: 1 });
      await expect.poll(() => ring(workspaceObject()).then(() => fault.strikes)).toBeGreaterThan(0);
      await expect.poll(async () => (await ada.get(`/v1/asks/${id}`)).status).toBe(404);
      expect(await ask()).toMatchObject({ id, status: "pending" });
      await drain(sessionObject(session.id));
      fault.mend();
      await runInDurableObject(workspaceObject(), ({ outbox }) =>
        asManyInvocations(() => outbox.flush("job:retention")),
      );
      const listed = async (name) => ok(await ada.get(`/v1/${name}?agentId=${agent.id}`)).items;
      expect(await listed("asks")).toMatchObject([{ id, status: "pending" }]);
      expect(await listed("sessions")).toMatchObject([{ id: session.id, status: "waiting" }]);
      const row = (await records()).sessions.find((each) => each.id === session.id);
      expect(row.created_at).toBe(Date.parse((await ada.session(session)).createdAt));
    },
  );

  it("erase a standing approval that has ended once it is past retention, or its call is redacted", async () => {
    const { ada, agent } = await workspace();
    const made = [];
    for (const [line, duration] of [
      ["npm test", 60],
      ["npm run lint", "always"],
      ["npm run build", "always"],
    ]) {
      const ask = await agent.ask({ ...bash(line), task: unique(), session: line });
      made.push(ok(await ada.decide(ask, remembering("command", duration))));
    }
    ok(await ada.post(`/v1/asks/${made[1].id}/redact`));
    await drain(sessionObject(made[1].session.id));
    advanceClock(2 * DAY);
    await withSettings(ada, { retentionDays: 1 });
    const kept = async () =>
      (await ring(workspaceObject()).then(records)).standing_approvals.map(({ id }) => id);
    await expect.poll(kept).toEqual([made[2].outcome.remembered]);
  });

  it("erase an approval only once the records know that it was taken back", async () => {
    const { ada, agent } = await workspace();
    const ask = ok(await ada.decide(await agent.ask(bash("npm test")), remembering("command", "always")));
    advanceClock(2 * DAY);
    const fault = failD1(/insert into "standing_approvals"/);
    ok(await ada.post(`/v1/asks/${ask.id}/revoke`));
    const tried = failCalls(ask.session.id, "eraseAsks", { when: "after", times: 1 });
    await withSettings(ada, { retentionDays: 1 });
    await expect.poll(() => ring(workspaceObject()).then(() => tried.strikes)).toBe(1);
    fault.mend();
    await drain(sessionObject(ask.session.id));
    expect((await agent.ask({ ...bash("npm test"), session: "other" })).status).toBe("pending");
  });

  it("leave open a question that has taken the key of an erased note", async () => {
    const { ada, agent } = await workspace();
    const ask = async (body) => ok(await agent.post("/v1/asks", { ...body, session: "nightly" }, "same key"));
    const note = ok(
      await ada.decide(await ask({ kind: "note", text: "Halfway" }), { action: "acknowledge" }),
    );
    await drain(sessionObject(note.session.id));
    advanceClock(2 * DAY);
    await withSettings(ada, { retentionDays: 1 });
    await expect
      .poll(() =>
        ring(workspaceObject())
          .then(() => ada.get(`/v1/asks/${note.id}`))
          .then(verdict),
      )
      .toMatch(/^404/);
    const question = await ask(shipIt);
    await agent.ask({ kind: "note", text: "Done", session: "other" });
    await drain(workspaceObject());
    expect(await ada.read(question)).toMatchObject({ id: note.id, status: "pending" });
  });

  it("keep a revoked standing approval erased when the call that made it is claimed later", async () => {
    const { ada, agent } = await workspace();
    const call = { ...bash("npm test"), task: unique(), session: "run" };
    const { id, session, outcome } = ok(
      await ada.decide(await agent.ask(call), remembering("command", "always")),
    );
    ok(await ada.delete(`/v1/standing-approvals/${outcome.remembered}`));
    advanceClock(2 * DAY);
    await withSettings(ada, { retentionDays: 1 });
    const kept = async () =>
      (await ring(workspaceObject()).then(records)).standing_approvals.map(({ id }) => id);
    await expect.poll(kept).not.toContain(outcome.remembered);

    ok(await agent.post(`/v1/asks/${id}/consumed`, { digest: outcome.digest, claim: "first" }));
    await drain(sessionObject(session.id));
    expect(await kept()).not.toContain(outcome.remembered);
    expect((await agent.ask(call)).status).toBe("pending");
  });
});

describe("redaction", () => {
  const kinds = {
    question: [
      { question: "quokka?", header: "quokka", options: [{ label: "quokka", id: "quokka" }], quokka: 1 },
      { action: "answer", answers: { q1: { selected: ["quokka"], text: "quokka" } } },
    ],
    approval: [
      { kind: "approval", tool: { name: "quokka", arguments: { a: "quokka" } }, allowEdit: true },
      { action: "approve", arguments: { b: "quokka" } },
    ],
    assist: [
      { ...stuck, needs: "quokka", tried: [{ command: "quokka", exitCode: 1, output: "quokka" }] },
      { action: "answer", text: "quokka" },
    ],
    secret: [
      { ...npmToken, needs: "quokka" },
      { action: "provide", value: "a value" },
    ],
    note: [{ kind: "note", text: "quokka" }, { action: "acknowledge" }],
  };

  it.for(Object.entries(kinds))(
    "erases a settled %s from every store, and leaves an audit event",
    async ([, [body, decision]]) => {
      const { ada, agent } = await workspace();
      const ask = await agent.ask({ ...body, task: unique(), context: "quokka", metadata: ["quokka"] });
      const { status } = ok(await ada.decide(ask, { ...decision, comment: "quokka" }));
      const stored = () => everythingStored(sessionObject(ask.session.id), taskObject(ask.task));
      expect(await stored()).toContain("quokka");
      expect(ok(await ada.post(`/v1/asks/${ask.id}/redact`))).toMatchObject({
        status,
        redacted: true,
        outcome: { by: { name: "Ada" } },
      });
      expect(await stored()).not.toMatch(/quokka|sealed\\":\\"/);
      expect(ok(await ada.get(`/v1/audit?subject=${ask.id}&type=ask.redacted`)).items).toHaveLength(1);
    },
  );

  it("calls off a pending ask, and stops an approval from being claimed", async () => {
    const { ada, agent } = await workspace();
    const [pending, approved] = [
      await agent.ask({ ...stuck, task: unique() }),
      ok(await ada.decide(await agent.ask(deployCall), { action: "approve" })),
    ];
    for (const { id } of [pending, approved]) ok(await ada.post(`/v1/asks/${id}/redact`));
    expect([(await ada.read(pending)).status, (await ada.task(pending.task)).status]).toEqual([
      "cancelled",
      "open",
    ]);
    expect((await agent.consume(approved, "claim")).status).toBe(409);
  });
});
