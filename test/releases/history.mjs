import { call } from "../bench/http.mjs";

export const PUBLIC_URL = "https://holdpoint.example.com";
export const SECRET_KEY = "recorded-release-".repeat(2);
export const SECRET_VALUE = "a value for the recorded run";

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
  const { webhook } = await ada("/webhooks", { url: receiverUrl, agentId: quiet.agent.id });
  await ada(`/webhooks/${webhook.id}/test`);

  const asks = { answered, edited, steered, secret, note, pending, assist, held };
  const ids = {
    ...Object.fromEntries(Object.entries(asks).map(([name, { id }]) => [name, id])),
    run: run.id,
    agent: agent.id,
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
  return { ids, paths: [...ones, ...tasks, ...lists].map((path) => `/v1${path}`) };
}
