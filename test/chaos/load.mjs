import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { send } from "../bench/http.mjs";

const QUESTION = { question: "Ship it?", options: ["Yes", "No"] };
const ASSIST = {
  kind: "assist",
  tried: [{ command: "make", exitCode: 2, output: "No rule to make target" }],
  needs: "The build target",
  unblocks: "The release",
};
const choose = (id) => ({ action: "answer", answers: { q1: { selected: [id] } } });

/** Agents and people at work, who note all that the server acknowledges and retry all that it does not. */
export class Load {
  /** Each acknowledged ask's id, with how it should end. */
  asks = new Map();
  /** The digest that each ask's winning answer was told. */
  winners = new Map();
  /** The tasks that are owed one resume. */
  owed = new Set();
  /** For each task, the sessions that were told that they had claimed a resume. */
  resumed = new Map();
  faults = [];
  retries = 0;
  racing = new Set();

  constructor(server) {
    this.server = server;
  }

  start() {
    this.running = true;
    const stories = [
      this.question,
      this.question,
      this.question,
      this.deadline,
      this.assist,
      this.assist,
      this.twoBlockers,
      this.twoBlockers,
    ];
    this.lanes = stories.map(async (story, lane) => {
      while (this.running) await story.call(this, lane);
    });
  }

  async stop() {
    this.running = false;
    await Promise.all(this.lanes);
  }

  /** Sends one request, under one key, until there is a reply. */
  async request(token, method, path, body) {
    const headers = { "idempotency-key": randomUUID() };
    for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(100)) {
      const reply = await send(this.server.url, method, path, { token, body, headers }).catch(() => null);
      if (reply && reply.status !== 503) return reply;
      this.retries++;
    }
    throw new Error(`${method} ${path} got no reply for two minutes.`);
  }

  async ask(body, status = "answered") {
    const reply = await this.request(this.server.key, "POST", "/v1/asks", body);
    if (reply.status >= 300) throw new Error(`An ask was refused: ${JSON.stringify(reply.body)}`);
    this.asks.set(reply.body.id, status);
    return reply.body;
  }

  /** Sends the decisions at once. One must win, and the others must be told which. */
  async decide({ id }, ...decisions) {
    const path = `/v1/asks/${id}/answer`;
    const replies = await Promise.all(
      decisions.map((decision) => this.request(this.server.token, "POST", path, decision)),
    );
    const won = replies.filter(({ status }) => status === 200);
    const told = new Set(replies.map(({ body }) => (body.ask ?? body).outcome?.digest));
    if (won.length !== 1 || told.size !== 1)
      this.faults.push(`${id} had ${won.length} winners and ${told.size} outcomes`);
    this.winners.set(id, won[0]?.body.outcome.digest);
  }

  async question(lane) {
    const ask = await this.ask({ ...QUESTION, session: lane === 0 ? undefined : `lane-${lane}` });
    const [woken] = await Promise.all([
      this.request(this.server.key, "GET", `/v1/asks/${ask.id}?wait=55`),
      this.decide(ask, choose("o1"), choose("o2")),
    ]);
    if (woken.body.outcome?.digest !== this.winners.get(ask.id))
      this.faults.push(`${ask.id} woke its agent with another outcome`);
  }

  async deadline() {
    await this.ask({ ...QUESTION, expiresIn: 2 }, "expired");
    await sleep(200);
  }

  async assist() {
    const task = randomUUID();
    const ask = await this.ask({ ...ASSIST, task });
    const gate = await this.request(this.server.key, "POST", "/v1/sessions", { task });
    if (gate.body.code !== "task_blocked") this.faults.push(`a run started past the blocker ${ask.id}`);
    await this.decide(ask, { action: "answer", text: "make release" });
    this.owed.add(task);
  }

  /** Two runs stop on one task, and their blockers are answered together. */
  async twoBlockers() {
    const task = randomUUID();
    const asks = await Promise.all(
      ["a", "b"].map((name) => this.ask({ ...QUESTION, task, session: task + name })),
    );
    const end = ({ session }) =>
      this.request(this.server.key, "POST", `/v1/sessions/${session.id}/end`, { reason: "failed" });
    // With one run over and the other still going, a resume could be claimed before the second falls due.
    await end(asks[0]);
    await Promise.all([
      this.decide(asks[0], choose("o1")),
      end(asks[1]).then(() => this.decide(asks[1], choose("o2"))),
    ]);
    this.owed.add(task);
  }

  /** Two runners hear of every resume, and both try to claim it. */
  raceFor({ id, task }) {
    const claim = async () => {
      const { status, body } = await this.request(this.server.key, "POST", "/v1/sessions", {
        task,
        resume: id,
      });
      if (status < 300) this.resumed.set(task, [...(this.resumed.get(task) ?? []), body.id]);
      else if (body.code !== "already_resumed")
        this.faults.push(`the resume ${id} was refused as ${body.code}`);
    };
    const race = Promise.all([claim(), claim()]).finally(() => this.racing.delete(race));
    this.racing.add(race);
  }
}
