import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { send } from "../bench/http.mjs";

const GIVE_UP_MS = 120_000;

/** Agents and people at work, who note all that the server acknowledges and retry all that it does not. */
export class Load extends EventEmitter {
  /** Each acknowledged ask's id, with the fields that it should end with. */
  asks = new Map();
  /** The tasks that are owed one resume. */
  owed = new Set();
  /** For each task, the sessions that were told that they had claimed a resume. */
  resumed = new Map();
  /** By task: what its resumed run goes on to do. */
  afterResume = new Map();
  /** Each step of a story, with how often it got no reply. */
  cuts = new Map();
  /** What each 503 said. */
  refusals = [];
  /** In milliseconds, of each request that neither waited nor was sent again. */
  replyTimes = [];
  faults = [];
  retries = 0;
  /** Whether the first reply to each step is thrown away, as if it had been lost after the work was done. */
  losesReplies = false;
  racing = new Set();

  constructor(server) {
    super();
    this.server = server;
  }

  /** Tells each story over and over in a lane of its own. */
  start(stories, pauseMs = 0) {
    this.running = true;
    this.lanes = stories.map(async (story) => {
      while (this.running) {
        await this.noting(story(this));
        await sleep(pauseMs);
      }
    });
  }

  async stop() {
    this.running = false;
    await Promise.all(this.lanes ?? []);
  }

  noting(work) {
    return work.catch((error) => this.faults.push(error.message));
  }

  /** Repeats `attempt` until it gives a reply other than a 503. It emits `step` as each one leaves. */
  async persist(step, attempt, { waits = false } = {}) {
    let toLose = this.losesReplies && !this.cuts.has(step);
    if (!this.cuts.has(step)) this.cuts.set(step, 0);
    const began = performance.now();
    for (let tries = 0; performance.now() - began < GIVE_UP_MS; tries++, await sleep(100)) {
      const replying = attempt();
      if (tries === 0) this.emit("step", step);
      const reply = await replying.catch(() => null);
      if (reply && reply.status !== 503 && !toLose) {
        if (tries === 0 && !waits) this.replyTimes.push(performance.now() - began);
        return reply;
      }
      if (!reply && tries === 0) this.cuts.set(step, this.cuts.get(step) + 1);
      if (reply?.status === 503) this.refusals.push(reply.body);
      else if (reply) toLose = false;
      this.retries++;
    }
    throw new Error(`${step} got no reply for two minutes.`);
  }

  /** Sends one request, under one key, until there is a reply. */
  request(step, token, method, path, body) {
    const headers = { "idempotency-key": randomUUID() };
    const attempt = () => send(this.server.url, method, path, { token, body, headers });
    return this.persist(step, attempt, { waits: path.includes("wait=") });
  }

  /** The body of a request that must succeed. */
  async call(step, ...request) {
    return bodyOf(step, await this.request(step, ...request));
  }

  async ask(step, body, key = this.server.key) {
    const ask = await this.call(step, key, "POST", "/v1/asks", body);
    this.expect(ask, {});
    return ask;
  }

  /** Adds to what an ask must read as in the end. */
  expect({ id }, fields) {
    this.asks.set(id, { ...this.asks.get(id), ...fields });
  }

  expectOutcome({ id, status, outcome }) {
    this.expect({ id }, { status, outcome: { digest: outcome.digest } });
  }

  /** Sends each `[token, decision]` at once. One must win, and the others must be told which. */
  async decide(step, { id }, ...decisions) {
    const path = `/v1/asks/${id}/answer`;
    const replies = await Promise.all(
      decisions.map(([token, decision]) => this.request(step, token, "POST", path, decision)),
    );
    const won = replies.filter(({ status }) => status === 200);
    const told = new Set(replies.map(({ body }) => (body.ask ?? body).outcome?.digest));
    if (won.length !== 1 || told.size !== 1)
      throw new Error(`${step}: ${id} had ${won.length} winners and ${told.size} outcomes`);
    this.expectOutcome(won[0].body);
    return won[0].body;
  }

  /** Two runners hear of every resume, and both try to claim it. */
  raceFor({ id, task }) {
    const claim = async () => {
      const start = { task, resume: id };
      const { status, body } = await this.request("resume", this.server.key, "POST", "/v1/sessions", start);
      if (body.code === "already_resumed") return;
      if (status >= 300) throw new Error(`the resume ${id} was refused as ${body.code}`);
      this.resumed.set(task, [...(this.resumed.get(task) ?? []), body.id]);
      await this.afterResume.get(task)?.();
    };
    const race = this.noting(Promise.all([claim(), claim()])).finally(() => this.racing.delete(race));
    this.racing.add(race);
  }
}

export function bodyOf(step, { status, body }) {
  if (status >= 300) throw new Error(`${step} was refused: ${status} ${JSON.stringify(body).slice(0, 300)}`);
  return body;
}
