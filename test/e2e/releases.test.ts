import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { PUBLIC_URL, SECRET_KEY, SECRET_VALUE } from "../releases/history.mjs";
import { findBreaks } from "../releases/openapi-breaks.mjs";
import { runCli, startServer, tempFolder } from "../support/server.ts";

const releases = globSync(join(import.meta.dirname, "../releases/*/data.tar.gz")).map(dirname);
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

it("has a release to hold this version to", () => {
  expect(releases).not.toEqual([]);
});

describe.each(releases.map((folder) => [basename(folder), folder]))("the release %s", (_version, folder) => {
  const { ids, replies } = readJson(folder, "expected.json");
  let server;
  let agent;

  beforeAll(async () => {
    const data = tempFolder();
    execFileSync("tar", ["-xzf", join(folder, "data.tar.gz"), "-C", data]);
    server = await startServer({
      data,
      flags: ["--public-url", PUBLIC_URL],
      env: { HOLDPOINT_SECRET_KEY: SECRET_KEY },
    });
    agent = server.requestAs((await server.request("POST", `/v1/agents/${ids.agent}/keys`)).body.key);
  });

  it("has lost nothing of its API, and nothing is narrower", async () => {
    const { body: current } = await server.request("GET", "/openapi.json");
    expect(findBreaks(readJson(folder, "openapi.json"), current)).toEqual([]);
  });

  it("reads back all that it stored", async () => {
    for (const [path, reply] of Object.entries(replies)) {
      expect((await server.request("GET", path)).body, path).toMatchObject(reply);
    }
    expect((await server.request("GET", "/v1/tasks/PROJ-1/decisions.md")).body).toContain("日本語でも 🙂");
  });

  it("remembers its idempotency keys, claims and secrets", async () => {
    const region = {
      session: "run-1",
      question: "Which region?",
      options: ["EU", "US"],
      metadata: { try: 1 },
    };
    expect(await agent("POST", "/v1/asks", region, { "idempotency-key": "region" })).toMatchObject({
      status: 200,
      body: { id: ids.pending },
    });
    const { digest } = replies[`/v1/asks/${ids.edited}`].outcome;
    expect(
      (await agent("POST", `/v1/asks/${ids.edited}/consumed`, { digest, claim: "second" })).body.code,
    ).toBe("already_consumed");
    expect((await agent("POST", `/v1/asks/${ids.secret}/release`, { sessionId: ids.run })).body.value).toBe(
      SECRET_VALUE,
    );
  });

  it("takes a kind of object that it did not have", async () => {
    const env = { HOLDPOINT_URL: server.url, HOLDPOINT_KEY: (await server.addAgent()).key };
    const { code, stderr } = await runCli(["terminal", "true"], { env });
    expect([code, stderr]).toEqual([0, expect.stringContaining("is live at")]);
  });

  it("carries on with the work that was open", async () => {
    const post = server.request.bind(null, "POST");
    expect((await agent("POST", "/v1/sessions", { task: "PROJ-1" })).body.code).toBe("task_blocked");
    await post(`/v1/asks/${ids.pending}/answer`, { action: "answer", answers: { q1: { selected: ["o1"] } } });
    expect((await agent("POST", "/v1/sessions", { task: "PROJ-1" })).body.brief).toContain(
      "Keep it for a week.",
    );

    const [resume] = replies["/v1/tasks/PROJ-2"].resumes;
    expect((await agent("POST", "/v1/sessions", { task: "PROJ-2", resume: resume.id })).body.brief).toContain(
      "make release",
    );
    expect((await post(`/v1/asks/${ids.held}/review`, { action: "pass" })).body.outcome.answers.q1.text).toBe(
      "Go on",
    );

    await agent("POST", "/v1/asks", { kind: "note", text: "Done." });
    expect((await agent("GET", `/v1/asks/${ids.note}?wait=30`)).body.outcome.reason).toBe("replaced");
  });

  // The first release had none of these.
  if (!ids.shop) return;

  it("carries on with its votes, standing approvals, guests and blocking calls", async () => {
    const post = server.request.bind(null, "POST");
    const shop = server.requestAs((await post(`/v1/agents/${ids.shop}/keys`)).body.key);
    const lookup = { kind: "approval", session: "orders", tool: { name: "lookup", arguments: { order: 3 } } };
    expect((await shop("POST", "/v1/asks", lookup)).body.status).toBe("approved");

    const { signInUrl } = (await post(`/v1/members/${ids.ben}/sign-in-links`)).body;
    const signedIn = await post("/v1/sign-in", { code: signInUrl.split("/").at(-1), scope: "approve" });
    const ben = server.requestAs(signedIn.body.token);
    const { outcome } = (await ben("POST", `/v1/asks/${ids.voted}/answer`, { action: "approve" })).body;
    expect(outcome.approvers.map(({ id }) => id)).toEqual([
      replies[`/v1/asks/${ids.voted}`].votes[0].by.id,
      ids.ben,
    ]);

    const link = await server.requestAs(ids.guestKey)("POST", "/v1/guest-links", { guest: "cust_42" });
    const answer = { action: "answer", answers: { q1: { text: "The same one" } } };
    const answered = await server.requestAs(link.body.token)(
      "POST",
      `/v1/asks/${ids.guestPending}/answer`,
      answer,
    );
    expect(answered.body.status).toBe("answered");

    expect((await shop("POST", "/v1/sessions", { task: "PROJ-3" })).body.code).toBe("task_blocked");
    await post(`/v1/asks/${ids.blocker}/answer`, { action: "approve" });
    expect((await shop("POST", "/v1/sessions", { task: "PROJ-3" })).body.brief).toContain("publish");
  });
});
