import { clock } from "../faults.ts";
import { isBlocker } from "../model.ts";
import { among, follow, onSession, slot } from "./choosing.ts";
import { UNWANTED } from "./trespass.ts";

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

  end: onSession((run, { id, agent }, { b }) =>
    run.call("end", agent, "POST", `/sessions/${id}/end`, {
      reason: among(["completed", "completed", "failed", "cancelled"], b),
    }),
  ),

  steer: onSession(async (run, { id, agent }, { b }) => {
    const steer = b % 3 > 0;
    if (steer) run.model.causes.add(`steered ${id}`);
    const approved = run.model.approved((ask) => ask.session.id === id);
    const who = agent.review === "none" ? run.ben : run.ada;
    const body = { text: "Go left.", steer };
    const { status } = await run.call(
      "steer",
      who,
      "POST",
      `/sessions/${id}/messages`,
      body,
      run.fresh("key"),
    );
    if (steer && status < 300) for (const entry of approved) entry.stopped = true;
  }),

  timeline: onSession(async (run, { id, agent }) => {
    await run.call("timeline", agent, "GET", `/sessions/${id}/events`);
    for (const entry of run.model.byKey.values()) entry.fetched ||= (entry.latest?.session.id ?? id) === id;
  }),

  async moveTask(run, { a, b, c }) {
    const [task, status] = [slot(run, a % 3).task, among(["completed", "cancelled", "open"], b)];
    run.model.causes.add(`task_${status} ${task}`);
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
    run.model.causes.add(`run_again ${task}`);
    return run.call("runAgain", run.ben, "POST", `/tasks/${task}/run-again`);
  },

  async revoke(run, { a }) {
    const agent = run.agents[a % 2];
    agent.revoking = true;
    run.model.causes.add(`agent_revoked ${agent.id}`);
    if ((await run.call("revoke", run.ada, "DELETE", `/agents/${agent.id}`)).status === 200)
      agent.revoked = true;
    await run.hire(a % 2);
  },
};
