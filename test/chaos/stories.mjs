// What agents and people do in a lane. A story throws if a reply breaks a guarantee, and tells the load how
// each of its asks must end.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { agentSocket } from "./socket.mjs";

export const QUESTION = { question: "Ship it?", options: ["Yes", "No"] };
const ASSIST = {
  kind: "assist",
  tried: [{ command: "make", exitCode: 2, output: "No rule to make target" }],
  needs: "The build target",
  unblocks: "The release",
};
const REFUND = { kind: "approval", tool: { name: "refund", arguments: { cents: 500 } } };
const APPROVE = { action: "approve" };
/** How long a revoked standing approval may still cover a call. */
const REVOKED_WITHIN_MS = 5000;

export const choose = (id) => ({ action: "answer", answers: { q1: { selected: [id] } } });
const coin = () => Math.random() < 0.5;
const pathOf = ({ id }, rest = "") => `/v1/asks/${id}${rest}`;

async function outcomeOf(load, step, ask, key = load.server.key) {
  for (;;) {
    const read = await load.call(step, key, "GET", pathOf(ask, "?wait=55"));
    if (read.outcome) return read;
  }
}

const claimOf = (load, step, ask, claim) =>
  load.request(step, load.server.key, "POST", pathOf(ask, "/consumed"), {
    digest: ask.outcome.digest,
    claim,
  });

async function requireBlocked(load, step, task) {
  const { body } = await load.request(step, load.server.key, "POST", "/v1/sessions", { task });
  assert.equal(body.code, "task_blocked", `a run started past a blocker on ${task}`);
}

const fail = (load, step, { session }) =>
  load.call(step, load.server.key, "POST", `/v1/sessions/${session.id}/end`, { reason: "failed" });

/** Two answers race, and the agent wakes with the winner's. */
export async function question(load, { key, token } = load.server) {
  const ask = await load.ask("question: ask", { ...QUESTION, session: coin() ? undefined : "long" }, key);
  const [woken, won] = await Promise.all([
    outcomeOf(load, "question: wait", ask, key),
    load.decide("question: answer", ask, [token, choose("o1")], [token, choose("o2")]),
  ]);
  assert.equal(woken.outcome.digest, won.outcome.digest, `${ask.id} woke its agent with another outcome`);
}

async function deadline(load) {
  load.expect(await load.ask("deadline: ask", { ...QUESTION, expiresIn: 2 }), { status: "expired" });
  await sleep(200);
}

async function assist(load) {
  const task = randomUUID();
  const ask = await load.ask("assist: ask", { ...ASSIST, task });
  await requireBlocked(load, "assist: gate", task);
  await load.decide("assist: answer", ask, [load.server.token, { action: "answer", text: "make release" }]);
  load.owed.add(task);
}

/** Two runs stop on one task, and their blockers are answered together. */
async function twoBlockers(load) {
  const task = randomUUID();
  const asks = await Promise.all(
    ["a", "b"].map((name) => load.ask("blockers: ask", { ...QUESTION, task, session: task + name })),
  );
  const answer = (ask) => load.decide("blockers: answer", ask, [load.server.token, choose("o1")]);
  // With one run over and the other still going, a resume could be claimed before the second falls due.
  await fail(load, "blockers: end", asks[0]);
  await Promise.all([answer(asks[0]), fail(load, "blockers: end", asks[1]).then(() => answer(asks[1]))]);
  load.owed.add(task);
}

/** A decision that is not undone takes effect by itself. One that is undone never does. */
async function undo(load) {
  const { token } = load.server;
  const ask = await load.ask("undo: ask", { ...QUESTION, session: "undo" });
  await load.call("undo: answer", token, "POST", pathOf(ask, "/answer"), { ...choose("o1"), undoSeconds: 1 });
  const undone = await (coin() && load.request("undo: undo", token, "POST", pathOf(ask, "/undo")));
  if (undone.status === 200) await load.decide("undo: answer again", ask, [token, choose("o2")]);
  else if (undone) assert.equal(undone.body.code, "already_settled");
  const settled = await outcomeOf(load, "undo: wait", ask);
  const wanted = undone.status === 200 ? "o2" : "o1";
  assert.deepEqual(settled.outcome.answers.q1.selected, [wanted], `${ask.id} did not settle as ${wanted}`);
  load.expectOutcome(settled);
}

/** Of a revoke and two claims, exactly one succeeds. */
async function revokeAgainstClaim(load) {
  const { token } = load.server;
  const ask = await load.ask("revoke: ask", { ...REFUND, session: "revoke" });
  const approved = await load.decide("revoke: approve", ask, [token, APPROVE]);
  // A member's request takes longer than an agent's, and would otherwise always lose.
  const claim = () =>
    sleep(Math.random() * 50).then(() => claimOf(load, "revoke: claim", approved, randomUUID()));
  const [revoked, ...claims] = await Promise.all([
    load.request("revoke: revoke", token, "POST", pathOf(ask, "/revoke")),
    claim(),
    claim(),
  ]);
  const statuses = [revoked, ...claims].map(({ status }) => status);
  assert.deepEqual(
    statuses.toSorted(),
    [200, 409, 409],
    `a revoke and two claims of ${ask.id} got ${statuses}`,
  );
  load.expect(ask, revoked.status === 200 ? { revokedAt: revoked.body.revokedAt } : { delivery: "consumed" });
}

/** A standing approval covers the next call from when it is made until it is revoked. */
async function standing(load) {
  const { token } = load.server;
  const call = { ...REFUND, session: randomUUID() };
  const remember = { offer: "exact", for: "session" };
  const first = await load.ask("standing: ask", call);
  const { outcome } = await load.decide("standing: approve", first, [token, { ...APPROVE, remember }]);
  const covered = await load.ask("standing: ask again", call);
  assert.equal(covered.outcome?.standing, outcome.remembered, `${covered.id} was not covered`);
  load.expect(covered, { status: "approved", outcome: { standing: outcome.remembered } });
  await load.call("standing: revoke", token, "DELETE", `/v1/standing-approvals/${outcome.remembered}`);
  await sleep(REVOKED_WITHIN_MS);
  const last = await load.ask("standing: ask after", call);
  assert.equal(last.status, "pending", `${last.id} was covered by a revoked standing approval`);
  await load.decide("standing: reject", last, [token, { action: "reject" }]);
}

/** Fay counts once however often she approves, and Lee counts only once the ask has escalated to him. */
async function quorum(load) {
  const { fay, gus, lee } = load.people;
  const route = { to: [fay.id, gus.id], quorum: 2, escalate: [{ after: 1, to: [lee.id] }] };
  const ask = await load.ask("quorum: ask", { ...REFUND, route, session: "quorum" });
  const vote = () => load.request("quorum: vote", fay.token, "POST", pathOf(ask, "/answer"), APPROVE);
  for (const { status, body } of await Promise.all([vote(), vote()]))
    assert.deepEqual([status, body.votes?.length], [202, 1], `Fay did not count once on ${ask.id}`);
  // The list is read, and not the ask, since reading an ask would itself carry out the escalation.
  const listed = () => load.call("quorum: list", lee.token, "GET", "/v1/asks?status=pending&mine=true");
  for (let polls = 0; !(await listed()).items.some(({ id }) => id === ask.id); await sleep(250))
    assert.ok(++polls < 480, `${ask.id} never escalated`);
  const { outcome } = await load.decide("quorum: last vote", ask, [lee.token, APPROVE]);
  const approvers = outcome.approvers.map(({ id }) => id);
  assert.deepEqual(approvers, [fay.id, lee.id], `${ask.id} was approved by ${approvers}`);
}

/** A guest and a member race to answer, and another guest cannot. */
async function guest(load) {
  const name = randomUUID();
  const mint = (guest) =>
    load.call("guest: link", load.people.guestKey, "POST", "/v1/guest-links", { guest });
  const [own, other] = await Promise.all([mint(name), mint("someone else")]);
  const ask = await load.ask("guest: ask", { ...QUESTION, guest: name });
  const { status } = await load.request(
    "guest: stranger",
    other.token,
    "POST",
    pathOf(ask, "/answer"),
    choose("o2"),
  );
  assert.equal(status, 404, `another guest's answer to ${ask.id} got ${status}`);
  const answer = (token, id) =>
    load.request("guest: answer", token, "POST", pathOf(ask, "/answer"), choose(id));
  const replies = await Promise.all([answer(own.token, "o1"), answer(load.server.token, "o2")]);
  assert.deepEqual(replies.map((reply) => reply.status).sort(), [200, 409], `${ask.id} had no one winner`);
  const [by, selected] = replies[0].status === 200 ? [name, "o1"] : [load.server.ownerId, "o2"];
  load.expect(ask, {
    status: "answered",
    outcome: { by: { id: by }, answers: { q1: { selected: [selected] } } },
  });
}

/** An approval outlives its run. The resumed run claims it, and says how the call went. */
async function blocksTask(load) {
  const { key, token } = load.server;
  const task = randomUUID();
  const ask = await load.ask("blocksTask: ask", { ...REFUND, blocksTask: true, task, session: task });
  await fail(load, "blocksTask: end", ask);
  await requireBlocked(load, "blocksTask: gate", task);
  load.expect(ask, { delivery: "consumed", result: { ok: true, summary: task } });
  load.afterResume.set(task, async () => {
    const claim = randomUUID();
    const approved = await load.call("blocksTask: read", key, "GET", pathOf(ask));
    const { status } = await claimOf(load, "blocksTask: claim", approved, claim);
    assert.equal(status, 200, `the resumed run's claim of ${ask.id} got ${status}`);
    await load.call("blocksTask: result", key, "POST", pathOf(ask, "/result"), {
      claim,
      ok: true,
      summary: task,
    });
  });
  await load.decide("blocksTask: approve", ask, [token, APPROVE]);
  load.owed.add(task);
}

/** Asks, waits and claims over the agent socket, which is also cut between steps. */
async function overSocket(load) {
  const socket = agentSocket(load, `socket-${randomUUID()}`);
  const send = (step, message) => {
    if (coin()) socket.cut();
    return socket.send(`socket: ${step}`, message);
  };
  const ask = await send("ask", { type: "ask", key: randomUUID(), ask: REFUND });
  load.expect(ask, { delivery: "consumed" });
  const [woken, won] = await Promise.all([
    send("wait", { type: "wait", askId: ask.id }),
    load.decide("socket: approve", ask, [load.server.token, APPROVE]),
  ]);
  assert.equal(woken.outcome.digest, won.outcome.digest, `${ask.id} woke its agent with another outcome`);
  await send("claim", { type: "receipt", askId: ask.id, digest: won.outcome.digest, claim: randomUUID() });
  const { items } = await send("events", { type: "events", after: 0 });
  const types = items.map(({ type }) => type).filter((type) => type.startsWith("ask."));
  assert.deepEqual(
    types,
    ["ask.created", "ask.settled", "ask.consumed"],
    `${ask.id} has the events ${types}`,
  );
  socket.cut();
}

export const STORIES = [
  question,
  deadline,
  assist,
  twoBlockers,
  undo,
  revokeAgainstClaim,
  standing,
  quorum,
  guest,
  blocksTask,
  overSocket,
];
