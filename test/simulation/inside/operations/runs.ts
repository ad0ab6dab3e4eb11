import { clock } from "../faults.ts";
import { AUTHORITY, must } from "../guarantees.ts";
import { isBlocker } from "../model.ts";
import { opensApi, reviewsAnswers } from "../setting.ts";
import { among, follow, onSession, slot } from "./choosing.ts";
import { UNWANTED } from "./trespass.ts";

/** The approvals that stopping this run beats: its own, and those that earlier runs left for it. */
function beatenBy({ model, disturbed }, { id, agent, task, inherited }) {
  const left = (ask) =>
    ask.blocksTask && ask.delivery === "interrupted" && ask.task === task && ask.agent.id === agent.id;
  // If its task cannot be reached, a stop waits for it only when the run is known to have inherited something.
  return model.approved(
    (ask) => ask.session.id === id || (left(ask) && (!disturbed || inherited.includes(ask.id))),
  );
}

export const runOperations = {
  async start(run, { a, b, c }) {
    const place = slot(run, a);
    const { agent, name, task } = place;
    const offered = task && c % 2 ? (await run.call(null, agent, "GET", `/tasks/${task}`)).body.resumes : [];
    const resume = offered?.find((each) => each.agent.id === agent.id)?.id;
    const blockers = run.model.asks.filter(
      ({ acknowledged, latest }) => acknowledged && latest.task === task && isBlocker(latest),
    );
    const body = {
      name: resume ? run.fresh("run") : name,
      task,
      resume,
      leaseSeconds: b % 2 ? 30 : undefined,
    };
    const reply = await run.call("start", agent, "POST", "/sessions", body, run.fresh("key"));
    if (reply.status < 300) run.model.passages.push({ task, blockers, at: clock.now });
    follow(run, place, reply);
  },

  end: onSession(async (run, { id, agent }, { b }) => {
    const reason = among(["completed", "completed", "failed", "cancelled"], b);
    const { status } = await run.call("end", agent, "POST", `/sessions/${id}/end`, { reason });
    if (status === 200) run.model.ended(id);
  }),

  stop: onSession(async (run, session) => {
    const { id } = session;
    const approved = beatenBy(run, session);
    const { status, body } = await run.call("stop", run.ben, "POST", `/sessions/${id}/end`, {
      reason: "cancelled",
    });
    if (status === 200 || run.disturbed) run.model.cause(`stopped ${id}`);
    if (status !== 200) return;
    run.model.ended(id);
    if (body.endedBy) run.model.stoppedRuns.add(id);
    // A run that had ended by itself leaves what it inherited to the next.
    for (const entry of approved) entry.stopped ||= Boolean(body.endedBy) || entry.latest.session.id === id;
  }),

  steer: onSession(async (run, session, { b, c }) => {
    const { id, agent } = session;
    const steer = b % 3 > 0;
    if (steer) run.model.cause(`steered ${id}`);
    const approved = beatenBy(run, session);
    const who = among([run.ben, run.ben, run.ada], c);
    const body = { text: "Go left.", steer };
    const { status } = await run.call(
      "steer",
      who,
      "POST",
      `/sessions/${id}/messages`,
      body,
      run.fresh("key"),
    );
    if (status >= 300) return;
    must(who === run.ada || !agent.review.surely(reviewsAnswers), AUTHORITY, id, "was sent unreviewed words");
    must(!steer || run.model.doors.could(opensApi), AUTHORITY, id, "was steered through a closed door");
    if (steer) for (const entry of approved) entry.stopped = true;
  }),

  timeline: onSession(async (run, { id, agent }) => {
    await run.call("timeline", agent, "GET", `/sessions/${id}/events`);
    for (const entry of run.model.byKey.values()) entry.fetched ||= (entry.latest?.session.id ?? id) === id;
  }),

  async moveTask(run, { a, b, c }) {
    const [task, status] = [slot(run, a % 3).task, among(["completed", "cancelled", "open"], b)];
    run.model.cause(`task_${status} ${task}`);
    const approved = run.model.approved((ask) => ask.task === task);
    const who = among([run.ada, run.agents[0], run.uma], c);
    const reply = await run.call("moveTask", who, "PUT", `/tasks/${task}`, { status });
    if (status === "cancelled" && reply.status === 200) for (const entry of approved) entry.stopped = true;
  },

  comment: (run, { a }) =>
    run.call("comment", run.uma, "POST", `/tasks/${slot(run, a % 3).task}/comments`, {
      text: `@agent0, ${UNWANTED}`,
    }),

  runAgain(run, { a }) {
    const { task } = slot(run, a % 3);
    run.model.cause(`run_again ${task}`);
    return run.call("runAgain", run.ben, "POST", `/tasks/${task}/run-again`);
  },

  async revoke(run, { a }) {
    const agent = run.agents[a % 2];
    agent.revoking = true;
    run.model.cause(`agent_revoked ${agent.id}`);
    if ((await run.call("revoke", run.ada, "DELETE", `/agents/${agent.id}`)).status === 200)
      agent.revoked = true;
    await run.hire(a % 2);
  },
};
