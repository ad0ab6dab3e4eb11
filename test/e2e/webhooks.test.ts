import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { beforeAll, expect, it } from "vitest";
import { condaProgram } from "../../scripts/conda.mjs";
import { filesHolding } from "../support/data-folder.ts";
import { listen } from "../support/listener.ts";
import { pushBrowser, vapidClaims } from "../support/push-browser.ts";
import { BIN, startProcess, startServer, tempFolder } from "../support/server.ts";

const shipIt = { question: "Ship it?", options: ["Yes", "No"] };
const yes = { action: "answer", answers: { q1: { selected: ["o1"] } } };
const newToken = () => `ghp_${randomBytes(18).toString("hex")}`;

let server;

beforeAll(async () => {
  server = await startServer({ flags: ["--allow-private-webhooks"] });
});

const answer = (ask, decision) => server.request("POST", `/v1/asks/${ask.id}/answer`, decision);
const ask = async (agent, body) => (await agent.request("POST", "/v1/asks", body)).body;

/** A receiver of one agent's webhooks, which keeps those that `standardwebhooks` verifies. */
async function receiverFor(agent, { events, hangs = false } = {}) {
  const received = [];
  const listener = await listen(({ headers }, body, response) => {
    received.push({ id: headers["webhook-id"], ...new Webhook(secret).verify(body, headers) });
    if (!hangs) response.end();
  });
  const { webhook, secret } = (
    await server.request("POST", "/v1/webhooks", { url: listener.url, agentId: agent.id, events })
  ).body;
  return {
    ...listener,
    secret,
    received,
    ofType: (type) => received.filter((event) => event.type === type),
    attempts: async () => (await server.request("GET", `/v1/webhooks/${webhook.id}/attempts`)).body.items,
  };
}

it("carries an answer from a run that has ended to exactly one new run", async () => {
  const agent = await server.addAgent();
  const receiver = await receiverFor(agent);
  const task = "org/repo#7";
  const start = (body) => agent.request("POST", "/v1/sessions", { task, ...body });

  const first = (await start({ name: "run-1", stage: "migrate", branch: "add-orders" })).body;
  const assist = await ask(agent, {
    kind: "assist",
    session: "run-1",
    tried: [{ command: "npm run migrate", exitCode: 1, output: "permission denied for schema public" }],
    needs: "A role that may create tables",
    unblocks: "The migration",
  });
  expect((await agent.request("GET", `/v1/sessions/${first.id}`)).body.endReason).toBe("inconclusive");

  expect(await start({ name: "too-early" })).toMatchObject({
    status: 409,
    body: { code: "task_blocked", asks: [{ id: assist.id, needs: "A role that may create tables" }] },
  });

  const pasted = await answer(assist, { action: "answer", text: `Use ${newToken()}` });
  expect(pasted).toMatchObject({ status: 422, body: { code: "credential_in_text" } });
  expect((await answer(assist, { action: "answer", text: "Use the migrator role." })).status).toBe(200);

  await expect.poll(() => receiver.ofType("task.resume")).toHaveLength(1);
  const [{ data: resume }] = receiver.ofType("task.resume");
  expect(resume).toMatchObject({ task, stage: "migrate", branch: "add-orders", asks: [assist.id] });

  const race = await Promise.all(["runner-a", "runner-b"].map((name) => start({ name, resume: resume.id })));
  const [winner, loser] = race.toSorted((a, b) => a.status - b.status);
  expect([winner.status, loser.status, loser.body.code]).toEqual([201, 409, "already_resumed"]);
  for (const brief of [resume.brief, winner.body.brief])
    expect(brief).toMatch(/## Human answers.*A role that may create tables.*Use the migrator role\./s);

  await server.request("PUT", `/v1/tasks/${encodeURIComponent(task)}`, { status: "completed" });
  await expect.poll(() => receiver.ofType("task.completed")).toHaveLength(1);
  expect(receiver.ofType("task.resume")).toHaveLength(1);
});

it("delivers under the same id after the receiver was down and the server was killed", async () => {
  const agent = await server.addAgent();
  const receiver = await receiverFor(agent, { events: ["ask.created", "ask.settled"] });
  await receiver.down();
  const made = await ask(agent, shipIt);
  await expect.poll(receiver.attempts).not.toEqual([]);
  const [failed] = await receiver.attempts();
  expect(failed).toMatchObject({ ok: false, error: "Could not connect." });
  await answer(made, yes);
  await server.kill9();
  await receiver.up();
  await server.restart();
  await expect.poll(() => receiver.received).toHaveLength(2);
  expect(receiver.ofType("ask.created")).toMatchObject([{ id: failed.eventId, data: { id: made.id } }]);
  expect(receiver.ofType("ask.settled")).toMatchObject([{ data: { status: "answered" } }]);
});

it("lets a receiver that hangs delay no wake, no deadline and no other receiver", async () => {
  const agent = await server.addAgent();
  const hanging = await receiverFor(agent, { hangs: true });
  const working = await receiverFor(agent, { events: ["ask.settled"] });
  const wait = async ({ id }) => (await agent.request("GET", `/v1/asks/${id}?wait=50`)).body.status;
  const answered = await ask(agent, { ...shipIt, session: "run" });
  await expect.poll(() => hanging.received).toHaveLength(1);
  const expiring = await ask(agent, { ...shipIt, session: "run", expiresIn: 1 });
  const waits = Promise.all([wait(answered), wait(expiring)]);
  await answer(answered, yes);
  expect(await waits).toEqual(["answered", "expired"]);
  await expect.poll(() => working.received).toHaveLength(2);
  // All of that happened while the first attempt was still hanging.
  expect(await hanging.attempts()).toEqual([]);
  await hanging.down();
});

it("shows a provided secret nowhere but in its release", async () => {
  const agent = await server.addAgent();
  const receiver = await receiverFor(agent);
  const value = newToken();
  const secret = await ask(agent, { kind: "secret", name: "DEPLOY_TOKEN", needs: "To publish", task: "T-9" });
  const provide = (extra) => answer(secret, { action: "provide", value, ...extra });
  const replies = [
    await provide({ unknown: 1 }),
    await provide({ comment: value }),
    await provide(),
    await provide(),
  ];
  expect(replies.map(({ status }) => status)).toEqual([422, 422, 200, 409]);
  await expect.poll(() => receiver.ofType("ask.settled")).toHaveLength(1);

  const sessionId = secret.session.id;
  const release = await agent.request("POST", `/v1/asks/${secret.id}/release`, { sessionId });
  expect(release.body).toEqual({ name: "DEPLOY_TOKEN", value });

  const paths = [
    `asks/${secret.id}`,
    "asks",
    `sessions/${sessionId}`,
    `sessions/${sessionId}/events`,
    "tasks/T-9",
    "tasks/T-9/decisions.md",
    "audit",
  ];
  for (const path of paths)
    replies.push(...(await Promise.all([server, agent].map(({ request }) => request("GET", `/v1/${path}`)))));
  const everything = JSON.stringify([replies, receiver.received]) + server.logs();
  expect(everything).toContain("DEPLOY_TOKEN");
  expect(everything).not.toContain(value);
  expect(filesHolding(server.data, "DEPLOY_TOKEN")).not.toEqual([]);
  for (const hidden of [value, receiver.secret]) expect(filesHolding(server.data, hidden)).toEqual([]);
});

it("sends a push that its browser can decrypt, signed by the server's own key", async () => {
  const pushes = [];
  const service = await listen(({ headers }, body, response) => {
    pushes.push({ headers, body });
    response.writeHead(201).end();
  });
  const ben = await server.addMember();
  const agent = await server.addAgent("builder", { responders: [ben.id] });
  const browser = await pushBrowser(`${service.url}/push`);
  const { publicKey } = (await ben.request("GET", "/v1/push/key")).body;
  await ben.request("POST", "/v1/push/subscriptions", browser.subscription);
  const { id, url } = await ask(agent, shipIt);
  await expect.poll(() => pushes).toHaveLength(1);
  const [{ headers, body }] = pushes;
  expect(await browser.decrypt(body)).toEqual({
    title: "builder has a question",
    body: "Ship it?",
    url,
    tag: id,
    silent: false,
    renotify: true,
    open: 1,
  });
  expect(headers).toMatchObject({ "content-encoding": "aes128gcm", urgency: "high", ttl: "86400" });
  expect((await vapidClaims(headers.authorization, publicKey)).sub).toMatch(/^mailto:/);
});

it("the GitHub Actions recipe passes actionlint, and its command takes up the answer that dispatched it", async () => {
  const file = join(import.meta.dirname, "../../examples/github-actions/resume.yml");
  expect(await startProcess(condaProgram("actionlint"), [file]).exited).toMatchObject({
    code: 0,
    stdout: "",
  });
  const workflow = readFileSync(file, "utf8");
  // actionlint does not count `client_payload` as untrusted.
  expect(workflow.match(/^.*\$\{\{ *github\..*$/gm)).toEqual([expect.stringMatching(/^run-name:/)]);

  const [agent, token, dispatches] = [await server.addAgent(), newToken(), []];
  const github = await listen(({ url, headers }, body, response) => {
    dispatches.push({ url, headers, ...JSON.parse(body) });
    response.writeHead(204).end();
  });
  const url = `${github.url}/repos/acme/shop/dispatches`;
  const headers = { Authorization: `Bearer ${token}` };
  await server.request("POST", "/v1/webhooks", {
    url,
    headers,
    format: "github",
    events: ["task.resume"],
    agentId: agent.id,
  });
  const task = '$(touch hacked)"; touch hacked #';
  const question = await ask(agent, { ...shipIt, session: "run", task });
  await agent.request("POST", `/v1/sessions/${question.session.id}/end`, { reason: "completed" });
  await answer(question, yes);
  await expect
    .poll(() => dispatches)
    .toMatchObject([
      {
        url: "/repos/acme/shop/dispatches",
        // GitHub refuses a request with no user agent.
        headers: { authorization: `Bearer ${token}`, "user-agent": "Holdpoint" },
        event_type: /types: \[(.*)\]/.exec(workflow)[1],
        client_payload: { task },
      },
    ]);
  expect(filesHolding(server.data, token)).toEqual([]);

  const cwd = tempFolder();
  mkdirSync(join(cwd, "node_modules/.bin"), { recursive: true });
  symlinkSync(BIN, join(cwd, "node_modules/.bin/holdpoint"));
  writeFileSync(join(cwd, "pipeline.sh"), '#!/bin/sh\necho "$HOLDPOINT_TASK"; cat "$HOLDPOINT_BRIEF"', {
    mode: 0o755,
  });
  const [, command] = /run: (.*holdpoint.*)/.exec(workflow);
  const { code, stdout } = await startProcess("sh", ["-c", command], { cwd, env: agent.env }).exited;
  expect([code, stdout.split("\n")[0], existsSync(join(cwd, "hacked"))]).toEqual([0, task, false]);
  expect(stdout).toContain('**Answer:** "Yes"');
});
