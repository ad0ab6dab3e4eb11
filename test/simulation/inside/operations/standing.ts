import { clock } from "../faults.ts";
import { DOUBT_ASKS, must } from "../guarantees.ts";
import { isCoverable, LINES } from "../model.ts";
import { isOn } from "../setting.ts";
import { among, follow, recent, slot } from "./choosing.ts";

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
    entry.decisions.push({ by, status: "approved", at: clock.now });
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
export async function checkStanding({ env, model }, { audit }) {
  const { results } = await env.DB.prepare("select id, ask_id, uses from standing_approvals").all();
  const outcomes = audit.filter(({ type }) => type === "ask.settled");
  // Retention deletes those that are spent, and redaction those that repeat the call.
  const isRedacted = (id) => audit.some(({ type, subject }) => type === "ask.redacted" && subject === id);
  for (const { subject, data } of model.retention.could(isOn)
    ? []
    : outcomes.filter(({ data, subject }) => data.remembered && !isRedacted(subject)))
    must(
      results.some((row) => row.id === data.remembered),
      DOUBT_ASKS,
      subject,
      "lost its standing approval",
    );
  for (const row of results) {
    const uses = outcomes.filter(({ data }) => data.standing === row.id).length;
    const approved = outcomes.find(({ subject }) => subject === row.ask_id)?.data.status === "approved";
    must(approved && row.uses === uses, DOUBT_ASKS, row.ask_id, { row, uses });
  }
}
