import { env } from "cloudflare:workers";
import { codeFor } from "../../src/delivery/email/links.ts";
import { writeServer } from "../../src/delivery/email/server.ts";
import { Authenticator } from "../support/authenticator.ts";
import { guestKeyOf } from "../support/guests.ts";
import { receiver } from "../support/receiver.ts";
import { connectSlack, pairInSlack, SLACK_APP } from "../support/slack-in-workerd.ts";
import { attachTerminal } from "../support/terminal.ts";
import { answerTo, deployCall, ORIGIN, ok, request, shipIt, stuck, unique } from "../support/workspace.ts";

const admins = ["owner", "admin"];
const managers = [...admins, "operator"];
const entitled = [...managers, "responder"];
const members = [...entitled, "unrelated member"];
const own = ["own agent"];
const agents = [...own, "other agent"];
const signedIn = [...members, ...agents];
const guests = ["guest", "other guest", "other agent's guest"];
export const STRANGERS = [
  "anonymous",
  "removed member",
  "revoked agent",
  "revoked agent's guest",
  "revoked agent's guest key",
];
const anyone = [...signedIn, ...guests, "guest key", ...STRANGERS];

const question = ({ agent }) => agent.ask({ ...shipIt, session: "table" });
const guestsQuestion = ({ agent }) => agent.ask({ ...shipIt, session: "table", guest: "cust_1" });
const session = ({ agent }) => agent.start();
const theSession = ({ recorded }) => recorded.session;
const theAgent = ({ agent }) => ({ id: agent.id });
const theWorkspace = () => ({ id: "workspace" });
const theTask = ({ task }) => ({ id: task });
const newAgent = ({ operator, responder }, settings) =>
  operator.addAgent({ responders: [responder.id], ...settings });
const newMember = async ({ owner }) => ok(await owner.post("/v1/members", { name: "Guest" }));
const on = (make, body) => async (world) => ({ id: (await make(world)).id, body });
const sending = (body) => () => ({ body });
const secret = ({ agent }) =>
  agent.ask({ session: "table", kind: "secret", name: "NPM_TOKEN", needs: "To publish" });
const group = async ({ owner }) => ok(await owner.post("/v1/groups", { name: unique() }));
const provide = { action: "provide", value: "a value" };

async function settled(world, make, decision) {
  const ask = await make(world);
  return ok(await world.owner.decide(ask, decision ?? answerTo(ask, "Yes")));
}

async function standingApproval(world) {
  const call = ({ agent }) =>
    agent.ask({ kind: "approval", tool: { name: unique(), arguments: {} }, session: "table" });
  const { outcome } = await settled(world, call, {
    action: "approve",
    remember: { offer: "exact", for: 60 },
  });
  return { id: outcome.remembered };
}

async function signInLink({ owner }, { id }) {
  ok(await owner.post(`/v1/members/${id}/sign-in-links`));
  return ok(await owner.get(`/v1/sign-in-links?memberId=${id}`)).items[0];
}

async function passkeyInput(member) {
  return { credential: new Authenticator(ORIGIN).create(ok(await member.post("/v1/me/passkeys/options"))) };
}

const hookInput = ({ agent, hookUrl }) => ({ url: hookUrl, events: ["task.completed"], agentId: agent.id });
const webhook = async (world) => ok(await world.operator.post("/v1/webhooks", hookInput(world))).webhook;
async function theWebhook(world) {
  world.webhook ??= await webhook(world);
  return world.webhook;
}

async function deviceInput({ hookUrl }) {
  const { publicKey } = await crypto.subtle.generateKey({ name: "ECDH", namedCurve: "P-256" }, true, [
    "deriveBits",
  ]);
  const p256dh = Buffer.from(await crypto.subtle.exportKey("raw", publicKey)).toString("base64url");
  return { endpoint: hookUrl, keys: { p256dh, auth: Buffer.alloc(16).toString("base64url") } };
}
const device = async (world) =>
  ok(await world.operator.post("/v1/push/subscriptions", await deviceInput(world)));

/** Connects a bot whose API agrees to everything. */
/** Its URL cannot be unsealed, so no mail leaves the test. */
async function withMailServer() {
  await writeServer(env, { sealedUrl: "", from: "holdpoint@example.com" });
  return { body: { address: `${unique()}@example.com` } };
}

async function confirmationCode({ owner }, { member = owner }) {
  ok(await member.put("/v1/me/email", (await withMailServer()).body));
  const own = env.DB.prepare("select id from destinations where member_id = ? and channel = 'email'");
  return { body: { code: codeFor(env, "confirm", await own.bind(member.id).first("id")) } };
}

async function confirmedAddress(world, caller) {
  ok(await request("POST", "/v1/email/confirm", await confirmationCode(world, caller)));
}

async function withBot({ owner }) {
  const result = { id: 1, username: "example_bot" };
  const api = receiver(() => Response.json({ ok: true, result }), "https://api.telegram.org");
  const body = { botToken: "1:example" };
  ok(await owner.put("/v1/telegram", body));
  return { body, secret: api.requests.find(({ event }) => event.secret_token).event.secret_token };
}

async function pairing(world) {
  const headers = { "X-Telegram-Bot-Api-Secret-Token": (await withBot(world)).secret };
  const text = ok(await world.operator.post("/v1/telegram/pairings")).command;
  const message = { message_id: 1, chat: { id: 7, type: "private" }, from: { id: 7 }, text };
  world.updates = (world.updates ?? 0) + 1;
  ok(await request("POST", "/telegram/updates", { headers, body: { update_id: world.updates, message } }));
  return ok(await world.operator.get("/v1/telegram/pairings")).items[0];
}

async function withSlack({ owner }) {
  await connectSlack(owner);
  return { body: SLACK_APP };
}

async function slackPairing({ owner, operator }) {
  await connectSlack(owner);
  return pairInSlack(operator);
}

async function slackChannelInput(world) {
  await withSlack(world);
  const group = ok(await world.owner.post("/v1/groups", { name: unique("team") }));
  return { body: { groupId: group.id, channel: "#refunds" } };
}

const slackChannel = async (world) =>
  ok(await world.owner.post("/v1/slack/channels", (await slackChannelInput(world)).body));

/**
 * One row for each route: who may call it, the scope that a member needs, and what makes a request that
 * succeeds. That gets the world and the caller, and gives the path's parameters and the `body`.
 * A route may have more rows, each with a remark after its path.
 */
export const rows = {
  "POST /v1/asks": [agents, null, sending({ ...shipIt, session: "table" })],
  "GET /v1/asks": [[...signedIn, ...guests], "read"],
  "GET /v1/asks/{id} for a guest": [[...entitled, ...own, "guest"], "read", on(guestsQuestion)],
  "POST /v1/asks/{id}/answer for a guest": [
    [...entitled, "guest"],
    "answer",
    on(guestsQuestion, { action: "answer", answers: { q1: { selected: ["o1"] } } }),
  ],
  "POST /v1/asks/{id}/cancel for a guest": [[...entitled, ...own], "answer", on(guestsQuestion)],
  "GET /v1/asks/{id}": [[...entitled, ...own], "read", on(question)],
  "GET /v1/asks/{id} in a task's record": [signedIn, "read", ({ recorded }) => recorded],
  "GET /v1/asks/{id} for an approval on a task": [
    [...entitled, ...own],
    "read",
    on(({ agent, task }) => agent.ask({ ...deployCall, task })),
  ],
  "POST /v1/asks/{id}/answer": [
    entitled,
    "answer",
    on(question, { action: "answer", answers: { q1: { selected: ["o1"] } } }),
  ],
  "POST /v1/asks/{id}/answer for an approval": [
    entitled,
    "approve",
    on(({ agent }) => agent.ask({ ...deployCall, session: "table" }), { action: "approve" }),
  ],
  "POST /v1/asks/{id}/answer for a secret": [entitled, "approve", on(secret, provide)],
  "POST /v1/asks/{id}/cancel": [[...entitled, ...own], "answer", on(question)],
  "POST /v1/asks/{id}/consumed": [
    own,
    null,
    async (world) => {
      const { id, outcome } = await settled(world, question);
      return { id, body: { digest: outcome.digest } };
    },
  ],
  "POST /v1/asks/{id}/result": [
    own,
    null,
    async (world) => {
      const ask = await world.agent.ask(deployCall);
      await world.agent.consume((await world.owner.decide(ask, { action: "approve" })).body, "run");
      return { id: ask.id, body: { claim: "run", ok: true } };
    },
  ],
  "POST /v1/asks/{id}/release": [
    own,
    null,
    async (world) => {
      const ask = await settled(world, secret, provide);
      return { id: ask.id, body: { sessionId: ask.session.id } };
    },
  ],
  "POST /v1/asks/{id}/review": [
    admins,
    "answer",
    on(({ reviewed }) => reviewed.ask({ ...shipIt, session: "table" }), { action: "pass" }),
  ],
  "POST /v1/asks/{id}/redact": [admins, "admin", on(question)],

  "POST /v1/sessions": [agents, null],
  "GET /v1/sessions": [signedIn, "read"],
  "GET /v1/sessions/by-name/{name}": [own, null, theSession],
  "GET /v1/sessions/{id}": [[...entitled, ...own], "read", on(theSession)],
  "GET /v1/sessions/{id}/events": [[...entitled, ...own], "read", on(theSession)],
  "POST /v1/sessions/{id}/messages": [
    entitled,
    "answer",
    on(theSession, { text: "Carry on.", steer: false }),
  ],
  "GET /v1/sessions/{id}/terminal": [[...entitled, ...own], "read", on(theSession)],
  "POST /v1/sessions/{id}/terminal/input": [
    entitled,
    "approve",
    on(({ agent }) => attachTerminal(agent), { text: "ls\r" }),
  ],
  "GET /v1/socket": [agents, null, () => ({ query: "?session=table", headers: { Upgrade: "websocket" } })],
  "PUT /v1/sessions/{id}/output": [own, null, on(theSession, { text: "Compiling" })],
  "POST /v1/sessions/{id}/end": [[...entitled, ...own], "answer", on(session, { reason: "cancelled" })],

  "GET /v1/tasks": [signedIn, "read"],
  "GET /v1/tasks/{id}": [signedIn, "read", theTask],
  "PUT /v1/tasks/{id}": [signedIn, "answer", ({ task }) => ({ id: task, body: { title: "Ship" } })],
  "PUT /v1/tasks/{id} to cancel it, with an ask open": [
    entitled,
    "answer",
    async ({ agent }) => ({
      id: (await agent.ask({ ...shipIt, task: unique() })).task,
      body: { status: "cancelled" },
    }),
  ],
  "GET /v1/tasks/{id}/decisions.md": [signedIn, "read", theTask],
  "GET /v1/tasks/{id}/brief.md": [signedIn, "read", theTask],
  "GET /v1/tasks/{id}/activity": [signedIn, "read", theTask],
  "POST /v1/tasks/{id}/comments": [
    signedIn,
    "answer",
    ({ task }) => ({ id: task, body: { text: "Noted." } }),
  ],
  "POST /v1/tasks/{id}/comments/{commentId}/redact": [
    admins,
    "admin",
    async ({ owner, task }) => ({
      id: task,
      commentId: ok(await owner.post(`/v1/tasks/${task}/comments`, { text: "Private." })).id,
    }),
  ],
  "GET /v1/asks/{id}/proof": [
    [...entitled, ...own],
    "read",
    on((world) => settled(world, ({ agent }) => agent.ask(deployCall), { action: "approve" })),
  ],
  "POST /v1/asks/{id}/undo": [entitled, "answer", on(question)],
  "POST /v1/asks/{id}/revoke": [
    entitled,
    "answer",
    on((world) => settled(world, ({ agent }) => agent.ask(deployCall), { action: "approve" })),
  ],
  "POST /v1/asks/{id}/ask-back": [entitled, "answer", on(question, { text: "Why?" })],
  "POST /v1/asks/{id}/reassign": [
    admins,
    "answer",
    async (world) => ({ id: (await question(world)).id, body: { to: [world.responder.id] } }),
  ],
  "GET /v1/asks/{id}/alike": [entitled, "read", on(question)],
  "POST /v1/decisions": [
    members,
    "answer",
    sending({ items: [{ askId: "ask_unknown", decision: { action: "skip" } }] }),
  ],
  "POST /v1/groups": [admins, "admin", () => ({ body: { name: unique() } })],
  "GET /v1/groups": [admins, "read"],
  "GET /v1/groups/{id}": [admins, "read", on(group)],
  "GET /v1/groups/{id}/uses": [admins, "read", on(group)],
  "PATCH /v1/groups/{id}": [admins, "admin", on(group, { members: [] })],
  "DELETE /v1/groups/{id}": [admins, "admin", on(group)],
  "POST /v1/tasks/{id}/runs": [
    entitled,
    "approve",
    ({ agent }) => ({ id: unique(), body: { agentId: agent.id } }),
  ],
  "POST /v1/sessions/activity": [agents, null, sending({ session: "table", activity: "working" })],
  "POST /v1/tasks/{id}/run-again": [
    entitled,
    "answer",
    async (world) => ({
      id: (await settled(world, ({ agent }) => agent.ask({ ...stuck, task: unique() }))).task,
    }),
  ],
  "GET /v1/resumes": [agents, null],
  "GET /v1/news": [agents, null, () => ({ query: "?session=table" })],
  "POST /v1/news/heard": [agents, null, sending({ session: "table", through: 0 })],

  "POST /v1/agents": [members, "admin", sending({ name: "helper" })],
  "POST /v1/agents under review": [admins, "admin", sending({ name: "helper", review: "both" })],
  "GET /v1/agents": [members, "read"],
  "GET /v1/agents/{id}": [[...entitled, ...own], "read", theAgent],
  "GET /v1/agents/{id}/listeners": [[...entitled, ...own], "read", theAgent],
  "PATCH /v1/agents/{id}": [managers, "admin", on(theAgent, { toolPolicy: [] })],
  "PATCH /v1/agents/{id} to change its review": [admins, "admin", on(newAgent, { review: "both" })],
  "PATCH /v1/agents/{id} to hand it over": [
    admins,
    "admin",
    async (world) => ({ id: (await newAgent(world)).id, body: { operatorId: world.guest.id } }),
  ],
  "DELETE /v1/agents/{id}": [managers, "admin", on(newAgent)],
  "POST /v1/agents/{id}/keys": [managers, "admin", theAgent],
  "GET /v1/agents/{id}/keys": [managers, "admin", theAgent],
  "DELETE /v1/agents/{id}/keys/{keyId}": [
    managers,
    "admin",
    async ({ owner, agent: { id } }) => ({
      id,
      keyId: ok(await owner.post(`/v1/agents/${id}/keys`)).credential.id,
    }),
  ],
  "POST /v1/agents/{id}/guest-keys": [managers, "admin", theAgent],
  "GET /v1/agents/{id}/guest-keys": [managers, "admin", theAgent],
  "DELETE /v1/agents/{id}/guest-keys/{keyId}": [
    managers,
    "admin",
    async ({ owner, agent }) => ({ id: agent.id, keyId: (await guestKeyOf(owner, agent)).credential.id }),
  ],
  "POST /v1/guest-links": [["guest key"], null, sending({ guest: "cust_1" })],
  "GET /v1/policies/{id}": [[...entitled, ...own], "read", theAgent],
  "GET /v1/policies/{id} of the workspace": [members, "read", on(theWorkspace)],
  "PATCH /v1/policies/{id}": [managers, "admin", on(theAgent, { rules: [] })],
  "PATCH /v1/policies/{id} of the workspace": [admins, "admin", on(theWorkspace, { rules: [] })],
  "POST /v1/policies/{id}/preview": [entitled, "read", on(theAgent, { rules: [] })],
  "POST /v1/policies/{id}/preview of the workspace": [admins, "read", on(theWorkspace, { rules: [] })],
  "POST /v1/policies/{id}/try": [[...entitled, ...own], "read", on(theAgent, deployCall.tool)],
  "POST /v1/policies/{id}/try of the workspace": [members, "read", on(theWorkspace, deployCall.tool)],
  "GET /v1/tools/statistics": [members, "read"],
  "GET /v1/tools/statistics of one agent": [
    entitled,
    "read",
    ({ agent }) => ({ query: `?agentId=${agent.id}` }),
  ],
  "POST /v1/tools/classify": [agents, null, sending(deployCall.tool)],
  "GET /v1/standing-approvals": [members, "read"],
  "DELETE /v1/standing-approvals/{id}": [entitled, "answer", on(standingApproval)],

  "POST /v1/setup": [anyone, "read", sending({ token: "test-setup-token", name: "Ada" })],
  "POST /v1/sign-in": [
    anyone,
    "read",
    async (world) => ({ body: { code: (await newMember(world)).signInUrl.split("/").at(-1) } }),
  ],
  "POST /v1/members": [admins, "admin", sending({ name: "Guest" })],
  "GET /v1/members": [members, "read"],
  "PATCH /v1/members/{id}": [admins, "admin", ({ guest }) => ({ id: guest.id, body: { name: "Gus" } })],
  "PATCH /v1/members/{id} for the owner": [
    ["owner"],
    "admin",
    ({ owner }) => ({ id: owner.id, body: { name: "Ada" } }),
  ],
  "PATCH /v1/members/{id} to make an admin": [
    admins,
    "admin",
    async (world) => ({ id: (await newMember(world)).member.id, body: { role: "admin" } }),
  ],
  "DELETE /v1/members/{id}": [admins, "admin", async (world) => (await newMember(world)).member],
  "POST /v1/members/{id}/sign-in-links": [admins, "admin", ({ guest }) => guest],
  "POST /v1/members/{id}/sign-in-links for the owner": [["owner"], "admin", ({ owner }) => owner],
  "POST /v1/members/{id}/sign-in-links for the responder": [
    [...admins, "responder"],
    "admin",
    ({ responder }) => responder,
  ],
  "GET /v1/sign-in-links": [members, "admin"],
  "GET /v1/sign-in-links of a colleague": [
    admins,
    "admin",
    ({ guest }) => ({ query: `?memberId=${guest.id}` }),
  ],
  "DELETE /v1/sign-in-links/{id}": [admins, "admin", (world) => signInLink(world, world.guest)],
  "DELETE /v1/sign-in-links/{id} of the owner": [
    ["owner"],
    "admin",
    (world) => signInLink(world, world.owner),
  ],
  "DELETE /v1/sign-in-links/{id} of the responder": [
    [...admins, "responder"],
    "admin",
    (world) => signInLink(world, world.responder),
  ],
  "GET /v1/me": [signedIn, "read"],
  "DELETE /v1/me/credential": [signedIn, "read", async (_, caller) => ({ token: await caller.spareToken() })],
  "POST /v1/me/credentials": [members, "admin"],
  "GET /v1/me/credentials": [members, "read"],
  "DELETE /v1/me/credentials/{id}": [
    members,
    "admin",
    async ({ owner }, { member = owner }) => ok(await member.post("/v1/me/credentials")).credential,
  ],

  "POST /v1/me/passkeys/options": [members, "admin"],
  "POST /v1/me/passkeys": [
    members,
    "admin",
    async ({ owner }, { member = owner }) => ({ body: await passkeyInput(member) }),
  ],
  "GET /v1/me/passkeys": [members, "read"],
  "DELETE /v1/me/passkeys/{id}": [
    members,
    "admin",
    async ({ owner }, { member = owner }) =>
      ok(await member.post("/v1/me/passkeys", await passkeyInput(member))),
  ],
  "GET /v1/cards": [guests, "read"],
  "POST /v1/sessions/{id}/embed-links": [entitled, "admin", on(theSession)],

  "POST /v1/webhooks": [managers, "admin", (world) => ({ body: hookInput(world) })],
  "POST /v1/webhooks for every agent": [
    admins,
    "admin",
    (world) => ({ body: { ...hookInput(world), agentId: null } }),
  ],
  "GET /v1/webhooks": [members, "admin"],
  "GET /v1/webhooks/{id}": [managers, "admin", theWebhook],
  "PATCH /v1/webhooks/{id}": [managers, "admin", on(theWebhook, { enabled: true })],
  "DELETE /v1/webhooks/{id}": [managers, "admin", webhook],
  "POST /v1/webhooks/{id}/rotate": [managers, "admin", theWebhook],
  "POST /v1/webhooks/{id}/test": [managers, "admin", theWebhook],
  "GET /v1/webhooks/{id}/attempts": [managers, "admin", theWebhook],
  "POST /v1/webhooks/{id}/events/{eventId}/redeliver": [
    managers,
    "admin",
    async (world) => {
      const { id } = await theWebhook(world);
      return { id, eventId: ok(await world.operator.post(`/v1/webhooks/${id}/test`)).eventId };
    },
  ],

  "GET /v1/push/key": [members, "admin"],
  "POST /v1/push/subscriptions": [members, "admin", async (world) => ({ body: await deviceInput(world) })],
  "GET /v1/push/subscriptions": [members, "admin"],
  "POST /v1/push/subscriptions/{id}/test": [managers, "admin", device],
  "DELETE /v1/push/subscriptions/{id}": [managers, "admin", device],

  "GET /v1/slack/manifest": [admins, "read"],
  "PUT /v1/slack": [admins, "admin", withSlack],
  "GET /v1/slack": [members, "read"],
  "DELETE /v1/slack": [admins, "admin", withSlack],
  "POST /v1/slack/pairings": [members, "admin", withSlack],
  "GET /v1/slack/pairings": [members, "admin"],
  "DELETE /v1/slack/pairings/{id}": [managers, "admin", slackPairing],
  "POST /v1/slack/channels": [admins, "admin", slackChannelInput],
  "GET /v1/slack/channels": [admins, "admin"],
  "DELETE /v1/slack/channels/{id}": [admins, "admin", slackChannel],

  "GET /v1/me/notifications": [members, "admin"],
  "PATCH /v1/me/notifications": [members, "admin", sending({ emailAfterMinutes: 5 })],
  // Before anyone has an address, so that nothing is sent to this server.
  "PUT /v1/email": [admins, "admin", sending({ url: "smtps://smtp.example.com", from: "a@example.com" })],
  "GET /v1/email": [members, "read"],
  "DELETE /v1/email": [admins, "admin"],
  "PUT /v1/me/email": [members, "admin", withMailServer],
  "GET /v1/me/email": [members, "admin"],
  "DELETE /v1/me/email": [members, "admin"],
  "POST /v1/me/email/test": [members, "admin", confirmedAddress],
  "POST /v1/email/confirm": [anyone, "read", (world) => confirmationCode(world, {})],

  "PUT /v1/telegram": [admins, "admin", withBot],
  "GET /v1/telegram": [members, "read"],
  "DELETE /v1/telegram": [admins, "admin", withBot],
  "POST /v1/telegram/pairings": [members, "admin", withBot],
  "GET /v1/telegram/pairings": [members, "admin"],
  "DELETE /v1/telegram/pairings/{id}": [managers, "admin", pairing],

  "GET /health": [anyone, "read"],
  "GET /v1/settings": [members, "read"],
  "POST /v1/settings/preview": [admins, "admin", sending({ retentionDays: 1 })],
  "PATCH /v1/settings": [admins, "admin", sending({ questionsEnabled: true })],
  "GET /v1/audit": [admins, "read"],
  "GET /v1/audit.csv": [admins, "read"],
  "GET /v1/audit.jsonl": [admins, "read"],
  "GET /v1/export": [admins, "admin"],
  "GET /v1/lags": [admins, "read"],
};
