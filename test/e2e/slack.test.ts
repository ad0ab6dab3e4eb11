import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { startServer } from "../support/server.ts";
import { connectSlack, pairInSlack, seenIn, slackUser, startSlack, until } from "../support/slack.ts";

const shipIt = { question: "Ship it?", options: ["Yes", "No"] };
const run = (command) => ({ kind: "approval", tool: { name: "Bash", arguments: { command } } });
const refusal = (code, more) => Object.assign(new Error(code), more);

let slack, server;

beforeAll(async () => {
  slack = await startSlack();
  server = await startServer({ env: { HOLDPOINT_SLACK_API: slack.url } });
});

afterAll(() => slack.close());

const status = async () => (await server.request("GET", "/v1/slack")).body;
const doors = async () => (await server.request("GET", "/v1/settings")).body.doors;

/** Ben, paired, and an agent of his own, so that tests hear nothing of each other. */
async function paired(settings = {}) {
  const ben = await server.addMember("Ben");
  const agent = await server.addAgent("builder", { responders: [ben.id], ...settings });
  const user = await pairInSlack(slack, ben);
  const read = async ({ id }, wait = 0) => (await agent.request("GET", `/v1/asks/${id}?wait=${wait}`)).body;
  const ask = async (body) => (await agent.request("POST", "/v1/asks", body)).body;
  async function asked(body) {
    const made = await ask(body);
    return [made, await user.sees(made.url)];
  }
  return { ben, agent, user, ask, asked, read, settled: (made) => read(made, 50) };
}

it("names the token that Slack refuses, and saves nothing", async () => {
  const { botToken, appToken, signingSecret } = slack;
  const faultOf = async (body) => (await server.request("PUT", "/v1/slack", body)).body.errors[0].path;
  expect(await faultOf({ botToken: "xoxb-wrong", signingSecret })).toBe("botToken");
  expect(await faultOf({ botToken, appToken: "xapp-wrong" })).toBe("appToken");
  expect(await faultOf({ botToken, appToken, signingSecret })).toBe("signingSecret");
  expect([(await status()).connected, await doors()]).toEqual([false, ["web", "api", "mcp", "telegram"]]);
});

describe.each(["http", "socket"])("answering by %s", (mode) => {
  it("connects, and opens the door", async () => {
    expect((await connectSlack(server, slack, mode)).body).toEqual({
      connected: true,
      team: "Acme",
      mode,
      lastError: null,
    });
    expect(await doors()).toContain("slack");
  });

  it("takes a choice once, however often it is sent, and rewrites the card", async () => {
    const { user, asked, settled, ben } = await paired();
    const [ask, card] = await asked(shipIt);
    expect([card.labels, card.unfurl_links]).toEqual([["Yes", "No", "Answer…"], "false"]);
    const [yes, no] = [user.pressOf(card, "Yes"), user.pressOf(card, "No")];
    await Promise.all([slack.send(no), slack.send(no)]);
    expect((await settled(ask)).outcome).toMatchObject({
      via: "slack",
      by: { id: ben.id },
      answers: { q1: { labels: ["No"] } },
    });
    expect(await user.sees("Ben answered.")).toBe(card);
    expect(card.labels).toEqual([]);
    await slack.send(no);
    await slack.send(yes);
    await user.isTold("Nothing more was recorded");
    expect(slack.ephemerals.filter((told) => told.user === user.id)).toHaveLength(1);
  });

  it("takes several questions in a modal, which stays open for a gap or a credential", async () => {
    const { user, asked, settled, read } = await paired();
    const regions = Array.from({ length: 12 }, (_, index) => `Region ${index}.`);
    const [ask, card] = await asked({
      questions: [
        shipIt,
        { question: "Where?", type: "multi", options: regions, allowOther: false },
        { question: "Why?" },
      ],
    });
    const modal = await user.opens(card, "Answer…");
    const where = ["Region 1.", "Region 11."];
    expect(await user.submits(modal, null, null, where, "Time")).toEqual({
      response_action: "errors",
      errors: { "choice:0": expect.stringContaining("Select an option") },
    });
    const leaked = await user.submits(modal, "Yes", null, where, `ghp_${randomBytes(18).toString("hex")}`);
    expect([Object.keys(leaked.errors), (await read(ask)).status]).toEqual([["text:2"], "pending"]);
    expect(await user.submits(modal, "Yes", null, where, "It is 日本 time", "Go slowly")).toBeNull();
    expect((await settled(ask)).outcome).toMatchObject({
      answers: { q1: { labels: ["Yes"] }, q2: { labels: where }, q3: { text: "It is 日本 time" } },
      comment: "Go slowly",
    });
    expect(JSON.stringify(await user.submits(modal, "No", null, where, "Late"))).toContain("Ben answered.");
  });

  it("tells someone who is not paired how to pair, and spends a code once", async () => {
    const { user, asked, read, ben } = await paired();
    const [ask, card] = await asked(run("ls"));
    const namesake = slackUser(slack, { id: user.id, teamId: "T2" });
    await namesake.press(card, "Approve");
    expect((await namesake.isTold("not paired")).text).toContain("/holdpoint pair CODE");
    expect((await read(ask)).status).toBe("pending");
    const { command } = (await ben.request("POST", "/v1/slack/pairings")).body;
    expect(await slackUser(slack).types(command)).toContain("Paired as Ben");
    expect(await slackUser(slack).types(command)).toContain("has been used");
  });

  if (mode === "http") {
    it("refuses a wrong or a stale signature", async () => {
      const help = slackUser(slack).commandOf("/holdpoint");
      for (const signing of [{ secret: "another" }, { age: 330 }, { age: -330 }])
        expect((await slack.send(help, signing)).status).toBe(401);
      expect((await server.requestAs(null)("POST", "/slack/interactions", "payload={}")).status).toBe(401);
      expect((await slack.send(help, { age: 200 })).status).toBe(200);
    });
  }
});

describe("each kind of ask", () => {
  it("rejects with a reason, and approves with a standing approval", async () => {
    const { user, ask, asked, settled } = await paired();
    const [refused, first] = await asked(run("rm -rf build"));
    await user.submits(await user.opens(first, "Give a reason…"), "Reject", "Keep the cache");
    expect(await settled(refused)).toMatchObject({
      status: "rejected",
      outcome: { comment: "Keep the cache" },
    });
    const [allowed, second] = await asked(run("npm test"));
    await user.submits(await user.opens(second, "Stop asking…"), "2.", "for an hour");
    const { remembered } = (await settled(allowed)).outcome;
    await until(async () => (await ask(run("npm test -- --watch"))).outcome?.standing === remembered);
  });

  it("takes help and an acknowledgement, and never a secret", async () => {
    const { user, asked, settled } = await paired();
    const tried = [{ command: "make", exitCode: 2, output: "No rule" }];
    const [assist, stuck] = await asked({
      kind: "assist",
      task: "S-1",
      tried,
      needs: "A target",
      unblocks: "The build",
    });
    await user.submits(await user.opens(stuck, "Answer…"), "make release");
    expect((await settled(assist)).outcome.text).toBe("make release");
    const [note, noted] = await asked({ kind: "note", text: "Done." });
    await user.press(noted, "Acknowledge");
    expect((await settled(note)).status).toBe("acknowledged");
    const [secret, card] = await asked({
      kind: "secret",
      task: "S-2",
      name: "NPM_TOKEN",
      needs: "To publish",
    });
    expect(card.buttons).toMatchObject([{ url: secret.url }]);
  });

  it("links to a call that does not fit, and will not approve it", async () => {
    const { user, asked, read } = await paired();
    const [ask, card] = await asked(run(`echo ${"x ".repeat(5000)}`));
    expect(card.labels).toEqual(["Open on the web", "Reject", "Give a reason…"]);
    const press = user.pressOf(card, "Reject");
    await slack.send({ ...press, actions: [{ ...press.actions[0], action_id: "approve" }] });
    await user.isTold("only an excerpt");
    expect((await read(ask)).status).toBe("pending");
  });

  it("rewrites a card that is approved, and then revoked, elsewhere", async () => {
    const { user, asked, ben } = await paired();
    const [ask, card] = await asked(run("ls"));
    await ben.request("POST", `/v1/asks/${ask.id}/answer`, { action: "approve" });
    expect(await user.sees("Ben approved.")).toBe(card);
    await ben.request("POST", `/v1/asks/${ask.id}/revoke`, {});
    expect(await user.sees("was revoked")).toBe(card);
  });

  it("takes the buttons from a former responder, and sends what waits on request", async () => {
    const { user, asked, agent, ben, settled } = await paired();
    const [ask, card] = await asked(shipIt);
    await server.request("PATCH", `/v1/agents/${agent.id}`, { responders: [] });
    await user.press(card, "Yes");
    expect(await user.sees("no longer yours")).toBe(card);
    await server.request("PATCH", `/v1/agents/${agent.id}`, { responders: [ben.id] });
    await user.types("/holdpoint open");
    await user.press(await user.sees("Ship it?"), "No");
    expect((await settled(ask)).outcome.answers.q1.labels).toEqual(["No"]);
  });
});

it("sends a group's asks to its channel, and counts each presser as themselves", async () => {
  const [cy, di, ed] = await Promise.all(["Cy", "Di", "Ed"].map((name) => server.addMember(name)));
  const [cyInSlack, diInSlack, edInSlack] = await Promise.all(
    [cy, di, ed].map((member) => pairInSlack(slack, member)),
  );
  const group = (await server.request("POST", "/v1/groups", { name: "finance", members: [cy.id, di.id] }))
    .body;
  const add = () => server.request("POST", "/v1/slack/channels", { groupId: group.id, channel: "#refunds" });
  expect((await add()).body.detail).toContain("/invite");
  slack.channels.set("refunds", "C1");
  expect((await add()).status).toBe(201);
  const route = { to: ["group:finance"], quorum: 2 };
  const { ask, settled } = await paired({ toolPolicy: [{ tool: "Bash", verdict: "ask", route }] });
  const unrouted = await ask(shipIt);
  const refund = await ask(run("refund 900"));
  const [card, own] = await Promise.all([seenIn(slack, "C1", refund.url), cyInSlack.sees(refund.url)]);
  expect(
    slack.messages.filter(({ channel, text }) => channel === "C1" && text.includes(unrouted.url)),
  ).toEqual([]);

  await edInSlack.press(card, "Approve");
  await edInSlack.isTold("no longer yours");
  await cyInSlack.press(card, "Approve");
  await until(() => card.text.includes("Cy") && own.text.includes("Cy"));
  expect([card.labels.includes("Approve"), own.labels.includes("Approve")]).toEqual([true, false]);
  await cyInSlack.press(card, "Approve");
  await diInSlack.press(card, "Approve");
  expect((await settled(refund)).outcome.approvers.map(({ name }) => name)).toEqual(["Cy", "Di"]);
  await until(() => card.labels.length + own.labels.length === 0);
});

it("sends a card to those whom an escalation adds, and holds it while a decision can be undone", async () => {
  const [first, lead] = await Promise.all([server.addMember("Fay"), server.addMember("Lee")]);
  const user = await pairInSlack(slack, lead);
  const route = { to: [first.id], escalate: [{ after: 1, to: [lead.id] }] };
  const { ask, settled } = await paired({ toolPolicy: [{ tool: "Bash", verdict: "ask", route }] });
  const refund = await ask(run("refund 900"));
  const card = await user.sees("For Fay and Lee");
  await first.request("POST", `/v1/asks/${refund.id}/answer`, { action: "reject", undoSeconds: 30 });
  await user.press(card, "Approve");
  await user.isTold("Fay has just decided");
  await first.request("POST", `/v1/asks/${refund.id}/undo`, {});
  await user.press(card, "Approve");
  expect(await settled(refund)).toMatchObject({ status: "approved", outcome: { by: { name: "Lee" } } });
});

const postsTo = ({ id }) =>
  slack.calls.filter(({ channel, method }) => channel === id && method === "chat.postMessage").length;

it("clears the card of an ask that is reassigned, and sends a new one if it comes back", async () => {
  const [fay, lee] = await Promise.all([server.addMember("Fay"), server.addMember("Lee")]);
  const user = await pairInSlack(slack, fay);
  const { ask, user: responder } = await paired({
    toolPolicy: [{ tool: "Bash", verdict: "ask", route: { to: [fay.id] } }],
  });
  const posted = postsTo(responder);
  const refund = await ask(run("refund 700"));
  const first = await user.sees("refund 700");
  const reassign = ({ id }) => server.request("POST", `/v1/asks/${refund.id}/reassign`, { to: [id] });
  await reassign(lee);
  await until(() => first.labels.length === 0);
  await reassign(fay);
  const second = await user.sees("refund 700");
  expect([second === first, second.labels]).toEqual([false, expect.arrayContaining(["Approve"])]);
  // The responder's chat is in order, so by its next card it would have had this one.
  await responder.sees((await ask(shipIt)).url);
  expect(postsTo(responder)).toBe(posted + 1);
});

it("keeps a chat's card current through quiet hours, and sends nothing that was settled meanwhile", async () => {
  const { ben, user, ask, asked } = await paired();
  const [before, card] = await asked(shipIt);
  const posted = postsTo(user);
  const hour = (offset) => `${String((new Date().getUTCHours() + offset + 24) % 24).padStart(2, "0")}:00`;
  const quietHours = { from: hour(-1), to: hour(2), timeZone: "UTC" };
  expect((await ben.request("PATCH", "/v1/me/notifications", { quietHours })).status).toBe(200);
  const during = await ask({ question: "In the night?" });
  for (const { id } of [during, before]) await ben.request("POST", `/v1/asks/${id}/cancel`, {});
  await until(() => card.labels.length === 0);
  await ben.request("PATCH", "/v1/me/notifications", { quietHours: null });
  await asked({ question: "In the morning?" });
  expect(postsTo(user)).toBe(posted + 1);
});

describe("when things fail", () => {
  let scene;
  beforeAll(async () => {
    scene = await paired();
  });

  async function answers([ask, card]) {
    await scene.user.press(card, "Yes");
    expect((await scene.settled(ask)).status).toBe("answered");
    await until(() => card.labels.length === 0);
  }

  it("waits as long as a 429 says, and sends a link for blocks that are refused", async () => {
    const refusals = [refusal("ratelimited", { status: 429, retryAfter: 4 }), refusal("invalid_blocks")];
    slack.trouble = (method, { channel }) => {
      if (method === "chat.postMessage" && channel === scene.user.id && refusals.length > 0)
        throw refusals.shift();
    };
    const [, card] = await scene.asked(shipIt);
    const [limited, next] = slack.calls.filter(({ channel }) => channel === scene.user.id).slice(-3);
    expect(next.at - limited.at).toBeGreaterThanOrEqual(4000);
    expect([card.text, card.labels]).toEqual([expect.stringContaining("Answer on the web"), []]);
  });

  it.each(["dropSockets", "askToReconnect"])("opens another socket after %s", async (event) => {
    const asked = await scene.asked(shipIt);
    const before = slack.connections;
    slack[event]();
    await until(() => slack.connections > before && slack.openSockets() === 1);
    await answers(asked);
  });

  it("loses no card and no acknowledged press to an outage and kill -9, and reconnects unasked", async () => {
    const [first, card] = await scene.asked(shipIt);
    // Cards go one at a time, so the server has stored Slack's reply to the first once another arrives.
    await scene.asked(shipIt);
    await slack.down();
    const second = await scene.ask(shipIt);
    await scene.user.press(card, "No");
    await server.kill9();
    await server.restart();
    await until(async () => (await status()).lastError);
    await slack.up();
    expect((await scene.settled(first)).outcome.answers.q1.labels).toEqual(["No"]);
    await answers([second, await scene.user.sees(second.url)]);
    await until(() => card.labels.length === 0);
    expect(scene.user.messages().filter(({ text }) => text.includes(second.url))).toHaveLength(1);
    expect((await status()).lastError).toBeNull();
  });

  it("leaves a stored list of doors as it is, and decides nothing through a closed one", async () => {
    const [ask, card] = await scene.asked(shipIt);
    await server.request("PATCH", "/v1/settings", { doors: ["web", "api"] });
    await connectSlack(server, slack, "http");
    await scene.user.press(card, "Yes");
    await scene.user.isTold("Use web or api instead");
    expect([await doors(), (await scene.read(ask)).status]).toEqual([["web", "api"], "pending"]);
  });

  it("unpairs, and disconnecting closes the socket and undoes the rest", async () => {
    expect(await scene.user.types("/holdpoint unpair")).toContain("Unpaired");
    expect((await scene.ben.request("GET", "/v1/slack/pairings")).body.items).toEqual([]);
    await connectSlack(server, slack, "socket");
    await server.request("DELETE", "/v1/slack");
    await until(() => slack.openSockets() === 0);
    expect((await server.request("GET", "/v1/slack/channels")).body.items).toEqual([]);
    expect(server.logs()).not.toMatch(/xoxb-|xapp-/);
  });
});
