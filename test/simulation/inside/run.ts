import { fingerprint, sessionIdOf, sessionIdOfAsk } from "../../../src/rules/ids.ts";
import { clock, losesReply, world } from "./faults.ts";
import { AUTHORITY, CREDENTIALS, checked, must, NOTHING_LOST } from "./guarantees.ts";
import { send } from "./http.ts";
import { Model, POLL } from "./model.ts";
import { payRule } from "./operations/guests.ts";
import { toolPolicy } from "./operations/policy.ts";
import { refundRule } from "./operations/routes.ts";
import { UNWANTED } from "./operations/trespass.ts";
import { Setting } from "./setting.ts";

/** The values of the secrets and credentials that people send. No random id can match it. */
export const SECRET = /s3cret |ghp_aB3/;

/** Ada is the owner, Ben and Cy respond for every agent, and the rest for none. */
export async function signInPeople(env) {
  const post = async (token, path, body) => (await send(env, token, "POST", path, body)).body;
  const person = ({ member, token }) => ({ ...member, token });
  const ada = person(await post(null, "/setup", { token: "setup", name: "Ada" }));
  async function invite(name) {
    const { signInUrl } = await post(ada.token, "/members", { name });
    return person(await post(null, "/sign-in", { code: signInUrl.split("/").at(-1), scope: "approve" }));
  }
  const people = { ada };
  for (const name of ["Ben", "Cy", "Uma", "Fay", "Finn", "Flo", "Lee"])
    people[name.toLowerCase()] = await invite(name);
  const members = [people.fay.id, people.finn.id, people.flo.id];
  return { ...people, finance: await post(ada.token, "/groups", { name: "finance", members }) };
}

/** Ends an operation whose agent has been revoked, or whose ask retention has erased. */
export const GONE = Symbol("gone");

/** Empties what the last scenario filled, so that each costs the same and can be run alone. The audit log stays. */
async function clear({ DB, WORKSPACE }) {
  const tables = [
    "asks",
    "sessions",
    "tasks",
    "standing_approvals",
    "start_keys",
    "destinations",
    "responders",
  ];
  const statements = [
    ...tables.map((table) => `delete from ${table}`),
    "delete from credentials where owner_id in (select id from agents)",
    "delete from agents",
    "delete from settings where area = 'workspace'",
  ];
  await WORKSPACE.getByName("workspace")
    .wipe()
    .catch(() => {});
  await DB.batch(statements.map((sql) => DB.prepare(sql)));
}

/** The session that an agent's request is about. */
function sessionOf(agent, path, body, key) {
  const [, id] = /^\/(?:asks|sessions)\/((?:ask|ses)_\w+)/.exec(path) ?? [];
  if (id) return id.startsWith("ask_") ? sessionIdOfAsk(id) : id;
  const unnamed = key && (path === "/asks" ? `ask-${fingerprint(key, 20)}` : `run-${fingerprint(key, 16)}`);
  const name = (path === "/sessions" ? body.name : body?.session) ?? unnamed;
  return name && sessionIdOf(agent.id, name);
}

/** The message that stands for this request on a socket, if any does. */
function messageFor(path, body, key) {
  if (path === "/asks") return { type: "ask", key, ask: body };
  return path.endsWith("/consumed") ? { type: "receipt", askId: path.split("/")[2], ...body } : null;
}

/** A guest is shown only part of an ask, and so is another agent that is under review. */
const seesWhole = (who, ask) => !who.isGuest && (!who.operatorId || who.id === ask.agent.id);

let runs = 0;

/** One scenario: its own two agents, their sessions and tasks, and all that its clients have been told. */
export class Run {
  model = new Model();
  counts = { operations: 0, requests: 0 };
  transcript = [];
  agents = [];
  everyAgent = [];
  waits = [];
  webhook = null;
  /** By session id. */
  sockets = new Map();
  socketKeys = new Set();
  guestLinks = [];
  /** The session name and the task in each slot. One that is over gives way to a new one. */
  names = [];
  tasks = [];
  disturbed = false;
  made = 0;
  id = ++runs;

  beganAt = ++clock.now;

  static async begin(env, people) {
    await clear(env);
    checked.clear();
    const run = Object.assign(new Run(), { env, ...people });
    Object.assign(world, { fault: null, objects: new Map(), onStrike: (kind) => run.count(`fault ${kind}`) });
    await run.call(null, run.ada, "PATCH", `/groups/${run.finance.id}`, { members: run.finance.members });
    for (const index of [0, 1]) await run.hire(index);
    return run;
  }

  /** Puts a new agent in this place. The first may answer its children, and the answers to the second are reviewed. */
  async hire(index) {
    const review = index === 0 ? "none" : "answers";
    const { status, body } = await this.call(null, this.ada, "POST", "/agents", {
      name: `agent${index}`,
      review,
      mayAnswerChildren: index === 0,
      responders: [this.ben.id, this.cy.id],
      toolPolicy: [...toolPolicy, refundRule(this), payRule],
    });
    if (status !== 201) return;
    this.agents[index] = {
      ...body.agent,
      token: body.key,
      review: new Setting(review),
      mayAnswerChildren: new Setting(index === 0),
    };
    this.everyAgent.push(this.agents[index]);
  }

  count(name) {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }

  fresh(prefix) {
    return `${prefix}-${this.id}-${++this.made}`;
  }

  stubOf({ binding, name }) {
    return this.env[binding].getByName(name);
  }

  /** Over the session's socket if it has one, and otherwise over HTTP. */
  async exchange(who, method, path, body, key) {
    const sessionId = who.operatorId && sessionOf(who, path, body, key);
    if (sessionId) for (const id of [sessionId, body?.sessionId]) this.model.heardAt.set(id, clock.now);
    const message = sessionId && messageFor(path, body, key);
    const reply = message && (await this.sockets.get(sessionId)?.exchange(message));
    return reply || send(this.env, who.token, method, path, body, key);
  }

  /** One request. As a careful client does, it sends it once more if the reply is lost or is a 503. */
  async call(name, who, method, path, body, key) {
    for (let retried = false; ; retried = true) {
      this.counts.requests++;
      const reply = await this.exchange(who, method, path, body, key);
      const verdict = `${reply.status} ${reply.body.code ?? ""}`.trim();
      const sent = `${method} ${path} ${JSON.stringify(body) ?? ""}`;
      if (name)
        this.transcript.push(
          `${clock.now % 1e9} ${who.name}: ${sent} -> ${verdict} ${reply.body.id ?? ""} ${reply.body.task ?? ""} ${reply.body.resume?.id ?? ""}`,
        );
      must(reply.status < 500 || this.disturbed || reply.dropped, NOTHING_LOST, "", reply.text);
      must(name === "release" || !SECRET.test(reply.text), CREDENTIALS, "", reply.text);
      must(!who.operatorId || !reply.text.includes(UNWANTED), AUTHORITY, "", reply.text);
      if (reply.status === 401 && who.revoking) throw GONE;
      if (reply.status === 404 && this.namesErased(path)) throw GONE;
      if (!retried && (reply.status === 503 || losesReply())) continue;
      if (name) this.count(`${name} ${verdict}`);
      for (const ask of [reply.body, reply.body.ask])
        if (ask?.id?.startsWith("ask_") && seesWhole(who, ask)) this.model.see(ask);
      return { ...reply, verdict, retried };
    }
  }

  namesErased(path) {
    const [, id] = /^\/asks\/(\w+)/.exec(path) ?? [];
    const entry = [...this.model.asks, ...this.model.refunds].find((known) => known.id === id);
    return entry !== undefined && this.model.mayBeErased(entry);
  }

  /** An agent's wait, sent again until it has the outcome. It outlasts its step. */
  park(entry) {
    const { agent, id, latest } = entry;
    const wait = { entry, polls: 0, cutShort: false };
    const poll = async () => {
      const [began, socket] = [clock.now, this.sockets.get(latest.session.id)];
      const listening = (onSocket, waiting) => this.model.listening(latest.session.id, onSocket, waiting);
      const { status, body } =
        (socket && (await listening(true, () => socket.exchange({ type: "wait", askId: id })))) ??
        (await listening(false, () => {
          wait.polls++;
          return send(this.env, agent.token, "GET", `/asks/${id}?wait=55`);
        }));
      if (body.outcome || status === 401 || status === 404) return body;
      wait.cutShort ||= status === 200 && clock.now < began + POLL;
      return scheduler.wait(5).then(poll);
    };
    wait.reply = poll();
    this.waits.push(wait);
  }
}
