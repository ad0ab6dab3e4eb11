import { clock } from "../faults.ts";
import { isBlocker } from "../model.ts";
import { among, follow, onSession, slot } from "./choosing.ts";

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

  steer: onSession((run, { id }, { b }) => {
    if (b % 3) run.model.causes.add(`steered ${id}`);
    return run.call(
      "steer",
      run.ben,
      "POST",
      `/sessions/${id}/messages`,
      { text: "Go left.", steer: b % 3 > 0 },
      run.fresh("key"),
    );
  }),

  timeline: onSession(async (run, { id, agent }) => {
    await run.call("timeline", agent, "GET", `/sessions/${id}/events`);
    for (const entry of run.model.byKey.values()) entry.fetched ||= (entry.latest?.session.id ?? id) === id;
  }),

  moveTask(run, { a, b, c }) {
    const [task, status] = [slot(run, a % 3).task, among(["completed", "cancelled", "open"], b)];
    run.model.causes.add(`task_${status} ${task}`);
    return run.call("moveTask", c % 2 ? run.ada : run.agents[0], "PUT", `/tasks/${task}`, { status });
  },

  comment: (run, { a }) =>
    run.call("comment", run.uma, "POST", `/tasks/${slot(run, a % 3).task}/comments`, {
      text: "@agent0, any news?",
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
