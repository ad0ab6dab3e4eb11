import product from "../../../src/index.ts";
import { clock, losesReply, world } from "./faults.ts";
import { AUTHORITY, Model, must } from "./model.ts";
import { refundRule } from "./operations/routes.ts";
import { toolPolicy } from "./operations/standing.ts";
import { UNWANTED } from "./operations/trespass.ts";

async function send(env, token, method, path, body, key) {
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(key && { "Idempotency-Key": key }),
  };
  const request = new Request(`https://holdpoint.example.com/v1${path}`, {
    method,
    headers,
    body: body && JSON.stringify(body),
  });
  const response = await product.fetch(request, env, { waitUntil() {} });
  const text = await response.text();
  return { status: response.status, text, body: JSON.parse(text) };
}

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

/** Ends an operation whose agent has been revoked. */
export const LOCKED_OUT = Symbol("locked out");

let runs = 0;

/** One scenario: its own two agents, their sessions and tasks, and all that its clients have been told. */
export class Run {
  model = new Model();
  counts = { operations: 0 };
  transcript = [];
  agents = [];
  everyAgent = [];
  waits = [];
  /** The session name and the task in each slot. One that is over gives way to a new one. */
  names = [];
  tasks = [];
  disturbed = false;
  made = 0;
  id = ++runs;

  static async begin(env, people) {
    const run = Object.assign(new Run(), { env, ...people });
    Object.assign(world, { fault: null, objects: new Map(), onStrike: (kind) => run.count(`fault ${kind}`) });
    await run.call(null, run.ada, "PATCH", `/groups/${run.finance.id}`, { members: run.finance.members });
    for (const index of [0, 1]) await run.hire(index);
    return run;
  }

  /** Puts a new agent in this place. The answers to the second are reviewed. */
  async hire(index) {
    const review = index === 0 ? "none" : "answers";
    const { status, body } = await this.call(null, this.ada, "POST", "/agents", {
      name: `agent${index}`,
      review,
      responders: [this.ben.id, this.cy.id],
      toolPolicy: [...toolPolicy, refundRule(this)],
    });
    if (status !== 201) return;
    this.agents[index] = { ...body.agent, token: body.key };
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

  /** One request. As a careful client does, it sends it once more if the reply is lost or is a 503. */
  async call(name, who, method, path, body, key) {
    for (let retried = false; ; retried = true) {
      const reply = await send(this.env, who.token, method, path, body, key);
      const verdict = `${reply.status} ${reply.body.code ?? ""}`.trim();
      const sent = `${method} ${path} ${JSON.stringify(body) ?? ""}`;
      if (name)
        this.transcript.push(
          `${clock.now % 1e9} ${who.name}: ${sent} -> ${verdict} ${reply.body.id ?? ""} ${reply.body.task ?? ""} ${reply.body.resume?.id ?? ""}`,
        );
      must(reply.status < 500 || this.disturbed, "Only a fault causes a 503", "", reply.text);
      must(
        name === "release" || !/s3cret|ghp_/.test(reply.text),
        "Credentials stay out of prompts",
        "",
        reply.text,
      );
      must(!who.operatorId || !reply.text.includes(UNWANTED), AUTHORITY, "", reply.text);
      if (reply.status === 401 && who.revoking) throw LOCKED_OUT;
      if (!retried && (reply.status === 503 || losesReply())) continue;
      if (name) this.count(`${name} ${verdict}`);
      for (const ask of [reply.body, reply.body.ask]) if (ask?.id?.startsWith("ask_")) this.model.see(ask);
      return { ...reply, verdict, retried };
    }
  }

  /** An agent's wait, polled again until it has the outcome. It outlasts its step. */
  async park({ agent, id }) {
    for (;;) {
      const { body } = await send(this.env, agent.token, "GET", `/asks/${id}?wait=55`);
      if (body.outcome || body.code === "unauthenticated") return body;
      await scheduler.wait(5);
    }
  }

  /** An alarm that fails is owed again, as on the platform. */
  async ring(object, forced = false) {
    const owed = object.alarmOwed;
    object.alarmOwed = false;
    try {
      if (await this.stubOf(object).ring(forced || owed)) this.count("alarm");
    } catch {
      object.alarmOwed = true;
    }
  }
}
