import { call } from "../bench/http.mjs";

export const PUBLIC_URL = "https://holdpoint.example.com";
export const SECRET_KEY = "recorded-release-".repeat(2);
export const SECRET_VALUE = "a value for the recorded run";

/** Routes, standing approvals, guests and results, on an agent and a task of their own. */
async function writeTeamHistory(as, ada, ben) {
  const { member: owner } = await ada("/me", undefined, "GET");
  const group = await ada("/groups", { name: "finance", members: [owner.id, ben.id] });
  const { agent, key } = await ada("/agents", { name: "shop" });
  const shop = as(key);
  const rules = [{ tool: "refund", verdict: "ask", route: { to: ["group:finance"], quorum: 2 } }];
  await ada(`/policies/${agent.id}`, { rules }, "PATCH");
  await ada("/policies/workspace", { rules: [{ tool: "drop_*", verdict: "deny" }] }, "PATCH");
  const quietHours = { from: "22:00", to: "07:00", timeZone: "Europe/Berlin" };
  await ada("/me/notifications", { channels: { telegram: false }, quietHours }, "PATCH");

  const run = await shop("/sessions", { name: "orders" });
  const ask = (body) => shop("/asks", { session: "orders", ...body });
  const approval = (name, args, rest) => ask({ kind: "approval", tool: { name, arguments: args }, ...rest });
  const approve = (one, rest) => ada(`/asks/${one.id}/answer`, { action: "approve", ...rest });

  await shop("/tools/classify", { session: "orders", name: "drop_table", arguments: {}, record: true });
  const remembered = await approve(await approval("lookup", { order: 1 }), {
    remember: { offer: "tool", for: "always" },
  });
  const covered = await approval("lookup", { order: 2 });
  await shop(`/asks/${covered.id}/consumed`, { digest: covered.outcome.digest, claim: "first" });
  await shop(`/asks/${covered.id}/result`, { claim: "first", ok: true, summary: "Shipped" });
  const revoked = await approve(await approval("cancel_order", { order: 2 }));
  await ada(`/asks/${revoked.id}/revoke`);
  const askedBack = await ask({ question: "Close the shop?" });
  await ada(`/asks/${askedBack.id}/ask-back`, { text: "Why?" });
  const voted = await approve(await approval("refund", { cents: 90_000 }), { comment: "Fair" });

  const { key: guestKey } = await ada(`/agents/${agent.id}/guest-keys`, {});
  const { token } = await as(guestKey)("/guest-links", { guest: "cust_42", name: "Ana" });
  const choice = { question: "Refund or replacement?", options: ["Refund", "Replacement"], guest: "cust_42" };
  const guestAnswered = await as(token)(`/asks/${(await ask(choice)).id}/answer`, {
    action: "answer",
    answers: { q1: { selected: ["o1"] } },
  });
  const guestPending = await ask({ question: "To which card?", guest: "cust_42" });

  await shop("/sessions", { name: "release", task: "PROJ-3" });
  const blocker = await approval("publish", { version: 2 }, { session: "release", blocksTask: true });
  await shop(`/sessions/${blocker.session.id}/end`, { reason: "inconclusive" });

  return {
    asks: { remembered, covered, revoked, askedBack, voted, guestAnswered, guestPending, blocker },
    ids: { shop: agent.id, ben: ben.id, guestKey },
    paths: [
      `/groups/${group.id}`,
      `/policies/${agent.id}`,
      "/policies/workspace",
      "/me/notifications",
      "/standing-approvals",
      `/sessions/${run.id}/events?peek=true`,
      "/tasks/PROJ-3",
    ],
  };
}

/**
 * Puts something of every kind in every store. It is opened years later, so it leaves nothing that time
 * would change: each session has either ended or has an ask pending, and no deadline is open.
 */
export async function writeHistory({ url, token, key, agent }, receiverUrl) {
  const as =
    (credential) =>
    (path, body, method = "POST", headers = undefined) =>
      call(url, method, `/v1${path}`, { token: credential, body, headers });
  const [ada, builder] = [as(token), as(key)];
  const decide = (ask, decision) => ada(`/asks/${ask.id}/answer`, decision);
  const consume = (ask, claim) => builder(`/asks/${ask.id}/consumed`, { digest: ask.outcome.digest, claim });
  const database = {
    id: "db",
    header: "Storage",
    question: "Which database?",
    options: ["Postgres (Recommended)", "SQLite"],
  };
  const deploy = {
    kind: "approval",
    tool: { name: "deploy", arguments: { env: "production" } },
    allowEdit: true,
  };
  const stuck = {
    kind: "assist",
    tried: [{ command: "make", exitCode: 2, output: "No rule" }],
    needs: "The target",
    unblocks: "The build",
  };

  const { member: ben } = await ada("/members", { name: "Ben", role: "member" });
  await ada(
    `/agents/${agent.id}`,
    { responders: [ben.id], toolPolicy: [{ tool: "read_*", verdict: "allow" }] },
    "PATCH",
  );
  await ada("/settings", { embedOrigins: ["https://app.example.com"] }, "PATCH");
  await ada(
    "/tasks/PROJ-1",
    { title: "Move to a real database", description: "Keep the old routes." },
    "PUT",
  );

  const run = await builder("/sessions", {
    name: "run-1",
    title: "Migration",
    task: "PROJ-1",
    stage: "plan",
    branch: "db",
  });
  const ask = (body, headers) => builder("/asks", { session: "run-1", ...body }, "POST", headers);
  const answers = { db: { selected: ["o1"], text: "Version 17" }, q2: { text: "日本語でも 🙂" } };
  const answered = await consume(
    await decide(await ask({ questions: [database, "Anything else?"] }), {
      action: "answer",
      answers,
      comment: "Thanks",
    }),
  );
  const edited = await consume(
    await decide(await ask(deploy), { action: "approve", arguments: { env: "staging" } }),
    "first",
  );
  const steered = await ask({ question: "Drop the old table?" });
  await ada(`/sessions/${run.id}/messages`, { text: "Keep it for a week." });
  const secret = await decide(await ask({ kind: "secret", name: "DB_TOKEN", needs: "To migrate" }), {
    action: "provide",
    value: SECRET_VALUE,
  });
  await builder(`/asks/${secret.id}/release`, { sessionId: run.id });
  const note = await ask({ kind: "note", text: "Halfway there." });
  const pending = await ask(
    { question: "Which region?", options: ["EU", "US"], metadata: { try: 1 } },
    { "idempotency-key": "region" },
  );
  await ada("/tasks/PROJ-1/comments", { text: "@builder mind the indexes." });

  const assist = await decide(await builder("/asks", { ...stuck, task: "PROJ-2" }), {
    action: "answer",
    text: "make release",
  });

  const watched = await ada("/agents", { name: "watched", review: "answers" });
  const held = await decide(await as(watched.key)("/asks", { question: "May I?" }), {
    action: "answer",
    answers: { q1: { text: "Go on" } },
  });

  // Its agent never does anything, so opening the folder sends no request.
  const quiet = await ada("/agents", { name: "quiet" });
  const { webhook } = await ada("/webhooks", {
    url: receiverUrl,
    agentId: quiet.agent.id,
    headers: { "X-Team": "billing" },
  });
  await ada(`/webhooks/${webhook.id}/test`);

  const team = await writeTeamHistory(as, ada, ben);
  const asks = { answered, edited, steered, secret, note, pending, assist, held, ...team.asks };
  const ids = {
    ...Object.fromEntries(Object.entries(asks).map(([name, { id }]) => [name, id])),
    run: run.id,
    agent: agent.id,
    ...team.ids,
  };
  const tasks = ["PROJ-1", "PROJ-2"].flatMap((task) =>
    ["", "/activity"].map((part) => `/tasks/${task}${part}`),
  );
  const lists = [
    "/asks",
    "/sessions",
    "/tasks",
    "/agents",
    "/members",
    "/settings",
    "/webhooks",
    "/audit?type=ask.settled",
  ];
  const ones = [
    ...Object.values(asks).map(({ id }) => `/asks/${id}`),
    `/sessions/${run.id}`,
    `/sessions/${run.id}/events`,
  ];
  return { ids, paths: [...ones, ...tasks, ...lists, ...team.paths].map((path) => `/v1${path}`) };
}
