import { createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { onTestFinished } from "vitest";
import worker from "../../src/index.ts";

export const ORIGIN = "https://holdpoint.example.com";

export const unique = (prefix = "x") => `${prefix}-${crypto.randomUUID().slice(0, 8)}`;

/** One request to the Worker. A string body is sent as it is. */
export async function request(method, path, { token, body, key, headers = {} } = {}) {
  const sent = new Request(ORIGIN + path, {
    method,
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(key && { "Idempotency-Key": key }),
      ...headers,
    },
    body:
      body === undefined || typeof body === "string" || body instanceof Uint8Array
        ? body
        : JSON.stringify(body),
  });
  // Not `exports.default`: the pool nests one more proxy for each call to it, and a long file crawls.
  const response = await worker.fetch(sent, env, createExecutionContext());
  const text = new TextDecoder().decode(await response.arrayBuffer());
  const isJson = /json(;|$)/.test(response.headers.get("Content-Type") ?? "");
  return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : text };
}

/** The body of a reply that must have succeeded. */
export function ok({ status, body, text }) {
  if (status >= 300) throw new Error(`Expected success, got ${status}: ${text}`);
  return body;
}

export const taskPath = (id) => `/v1/tasks/${encodeURIComponent(id)}`;

export class Client {
  constructor(token, self) {
    this.token = token;
    this.id = self.id;
    this.name = self.name;
  }

  send(method, path, body, key) {
    return request(method, path, { token: this.token, body, key });
  }

  get = (path) => this.send("GET", path);
  post = (path, body, key) => this.send("POST", path, body, key);
  put = (path, body) => this.send("PUT", path, body);
  patch = (path, body) => this.send("PATCH", path, body);
  delete = (path) => this.send("DELETE", path);

  read = async (ask) => ok(await this.get(`/v1/asks/${ask.id}`));
  wait = async (ask) => ok(await this.get(`/v1/asks/${ask.id}?wait=50`));
  list = async (query = "") => ok(await this.get(`/v1/asks?${query}`)).items;
  cancel = (ask) => this.post(`/v1/asks/${ask.id}/cancel`);
  decide = (ask, decision, key) => this.post(`/v1/asks/${ask.id}/answer`, decision, key);
  task = async (id) => ok(await this.get(taskPath(id)));
  session = async (session) => ok(await this.get(`/v1/sessions/${session.id}`));
  events = async (session, query = "") =>
    ok(await this.get(`/v1/sessions/${session.id}/events?${query}`)).items;

  /** Answers an assist, or an ask's first question: with the option that has this label, or else as text. */
  answer(ask, text, key) {
    return this.decide(ask, answerTo(ask, text), key);
  }
}

export function answerTo(ask, text) {
  if (ask.kind === "assist") return { action: "answer", text };
  const [question] = ask.questions;
  const option = question.options.find(({ label }) => label === text);
  return { action: "answer", answers: { [question.id]: option ? { selected: [option.id] } : { text } } };
}

export class Agent extends Client {
  ask = async (body, key) => ok(await this.post("/v1/asks", body, key));
  start = async (body = {}, key) => ok(await this.post("/v1/sessions", body, key));
  end = (session, reason = "completed") => this.post(`/v1/sessions/${session.id}/end`, { reason });
  consume = (ask, claim) => this.post(`/v1/asks/${ask.id}/consumed`, { digest: ask.outcome.digest, claim });
}

export class Member extends Client {
  steer = (session, text) => this.post(`/v1/sessions/${session.id}/messages`, { text });

  async addAgent(settings = {}) {
    const { agent, key } = ok(await this.post("/v1/agents", { name: "builder", ...settings }));
    return new Agent(key, agent);
  }

  async addMember(name, { role = "member", scope = "admin" } = {}) {
    const { signInUrl } = ok(await this.post("/v1/members", { name, role }));
    const { member, token } = ok(
      await request("POST", "/v1/sign-in", { body: { code: codeOf(signInUrl), scope } }),
    );
    return new Member(token, member);
  }

  /** The same member, with a token of another scope. */
  async withScope(scope) {
    return new Member(ok(await this.post("/v1/me/credentials", { scope })).token, this);
  }
}

export const codeOf = (signInUrl) => signInUrl.split("/").at(-1);

/** Ada, the owner, and a new agent of hers. Storage lasts for a test file, so every call gives the same Ada. */
export async function workspace(agentSettings) {
  const { member, token } = ok(
    await request("POST", "/v1/setup", { body: { token: "test-setup-token", name: "Ada" } }),
  );
  const ada = new Member(token, member);
  return { ada, agent: await ada.addAgent(agentSettings) };
}

export const shipIt = { question: "Ship it?", options: ["Yes", "No"] };
export const deployCall = { kind: "approval", tool: { name: "deploy", arguments: { env: "production" } } };
export const stuck = {
  kind: "assist",
  tried: [{ command: "npm run migrate", exitCode: 1, output: "permission denied for schema public" }],
  needs: "A role that may create tables",
  unblocks: "The migration",
};
export const npmToken = { kind: "secret", name: "NPM_TOKEN", needs: "To publish the package" };

/** A reply's status and, for a refusal, its code: "409 already_settled". */
export const verdict = ({ status, body }) => (body?.code ? `${status} ${body.code}` : String(status));

/** Shaped like a provider's token, and made at run time so that none is committed. */
export const madeUpToken = () => `ghp_${crypto.randomUUID().replaceAll("-", "")}Ab3X`;

/** Changes the workspace's settings until the test ends. */
export async function withSettings(admin, change) {
  const before = ok(await admin.get("/v1/settings"));
  onTestFinished(() => admin.patch("/v1/settings", before));
  ok(await admin.patch("/v1/settings", change));
}
