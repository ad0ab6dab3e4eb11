import { clock } from "../faults.ts";
import { DOUBT_ASKS, isCoverable, LINES, must } from "../model.ts";
import { among, follow, recent, slot } from "./choosing.ts";

export const toolPolicy = [
  { tool: "Bash", when: [{ path: "command", op: "command", value: "rm *" }], verdict: "deny" },
];

function stop({ model }, key, { status }) {
  if (status === 200 && !model.stoppedAt.has(key)) model.stoppedAt.set(key, clock.now);
}

export const standingOperations = {
  async call(run, { a, b }) {
    const [place, key] = [slot(run, a), run.fresh("key")];
    const tool = { name: "Bash", arguments: { command: among(LINES, b) } };
    const body = { kind: "approval", tool, task: place.task, session: place.name, metadata: key };
    const entry = run.model.intend(key, place.agent, body);
    const reply = await run.call("call", place.agent, "POST", "/asks", body, key);
    entry.acknowledged = reply.status < 300;
    // An approval that is settled as it is made comes back with its outcome.
    entry.fetched = true;
    if (reply.body.outcome?.standing) run.count("call covered");
    follow(run, place, reply);
  },

  /** Cy does nothing else, so losing Cy upsets no other operation. */
  remember(run, { a, b }) {
    const entry = recent(run.model.asks, a, (known) => !known.result && isCoverable(known));
    if (!entry) return;
    const remember = { offer: "command", for: among(["session", 10, 30, 1000], b) };
    const [by, sessionId] = [run.cy.id, entry.latest.session.id];
    entry.decisions.push({ by, status: "approved" });
    run.model.remembered.push({ by, sessionId, agent: entry.agent, at: clock.now, for: remember.for });
    const decision = { action: "approve", remember };
    return run.call("remember", run.cy, "POST", `/asks/${entry.id}/answer`, decision, run.fresh("key"));
  },

  async forget(run, { a }) {
    const id = recent(run.model.asks, a, ({ latest }) => latest.outcome?.remembered)?.latest.outcome
      .remembered;
    if (id) stop(run, id, await run.call("forget", run.ben, "DELETE", `/standing-approvals/${id}`));
  },

  async loseMaker(run, { a }) {
    const { agent } = recent(run.model.remembered, a) ?? {};
    if (!agent) return;
    const reply = await run.call("loseMaker", run.ada, "PATCH", `/agents/${agent.id}`, {
      responders: [run.ben.id],
    });
    stop(run, `${run.cy.id} ${agent.id}`, reply);
  },
};

/** Once all is quiet, each standing approval has its approval, each approval its standing approval, and each use counts once. */
export async function checkStanding(run, asks) {
  const { results } = await run.env.DB.prepare(
    "select id, ask_id, uses from standing_approvals not indexed where agent_id in (select value from json_each(?))",
  )
    .bind(JSON.stringify(run.everyAgent.map(({ id }) => id)))
    .all();
  for (const { id, outcome } of asks.filter((ask) => ask.outcome?.remembered))
    must(
      results.some((row) => row.id === outcome.remembered),
      DOUBT_ASKS,
      id,
      "lost its standing approval",
    );
  for (const row of results) {
    const uses = asks.filter(({ outcome }) => outcome?.standing === row.id).length;
    const approved = asks.find(({ id }) => id === row.ask_id)?.status === "approved";
    must(approved && row.uses === uses, DOUBT_ASKS, row.ask_id, { row, uses });
  }
}
