// What must hold of gates and resumes, once all is quiet.
import { isDeepStrictEqual } from "node:util";
import { AUTHORITY, GATE, must, STRANDED } from "./guarantees.ts";
import { isBlocker, isRefund } from "./model.ts";

export function checkGates({ model }, { asks, tasks }) {
  for (const { task, blockers, at } of model.passages.filter(({ task }) => !model.wasClosed(task))) {
    for (const { latest } of blockers)
      must(
        latest.outcome && Date.parse(latest.outcome.at) <= at,
        GATE,
        task,
        `started at ${at % 1e9}, past ${latest.id}`,
      );
  }
  for (const { id, status, blockedBy } of tasks) {
    const pending = asks.filter((ask) => ask.task === id && !ask.outcome);
    must(
      isDeepStrictEqual(
        blockedBy.toSorted(),
        pending
          .filter(isBlocker)
          .map((ask) => ask.id)
          .sort(),
      ),
      GATE,
      id,
      { blockedBy },
    );
    must(
      status === "open" || status === "blocked" || pending.length === 0,
      GATE,
      id,
      "is closed with an ask open",
    );
  }
}

export function checkResumes(run, { asks, sessions, tasks }) {
  const claims = sessions.flatMap(({ resume }) => resume?.id ?? []);
  for (const _ of claims) run.count("resume claimed");
  must(new Set(claims).size === claims.length, STRANDED, "", "two runs claimed one resume");
  for (const { id, endedBy } of sessions) must(endedBy?.id !== run.uma.id, AUTHORITY, id, "was ended by Uma");
  for (const ask of asks.filter((ask) => !isRefund(ask))) {
    const { fetched } = run.model.asks.find(({ id }) => id === ask.id);
    const ended = sessions.find(({ id }) => id === ask.session.id).status === "ended";
    // Only a claim shows that a blocker's approval was used.
    const needsClaim = ask.blocksTask && ask.status === "approved" && !ask.revokedAt;
    must(
      (fetched && !needsClaim) || !ended || ask.delivery !== "unconfirmed",
      STRANDED,
      ask.id,
      "never reached its run, and is not interrupted",
    );
  }
  for (const ask of asks.filter(isBlocker)) {
    const task = tasks.find(({ id }) => id === ask.task);
    const endings = sessions
      .filter(({ resume }) => resume?.asks.includes(ask.id))
      .map(({ endReason }) => endReason);
    const offered = task.resumes.flatMap((resume) => resume.asks).filter((id) => id === ask.id).length;
    // A lost run's resume is offered again by itself, and a stopped run's only if a person asks or reopens the task.
    const stopped = (reason) => reason === "failed" || reason === "cancelled";
    const excused = (reason) =>
      reason === "lost" ||
      (stopped(reason) &&
        ["run_again", "task_open"].some((act) => run.model.causes.has(`${act} ${task.id}`)));
    const carriers = offered + endings.filter((reason) => !excused(reason)).length;
    const word =
      ["answered", "skipped", "approved", "rejected"].includes(ask.status) ||
      ask.outcome?.reason === "steered";
    must(
      carriers <= Number(word && ask.delivery !== "unconfirmed"),
      STRANDED,
      task.id,
      `resumed ${carriers} times for ${ask.id} (${endings})`,
    );
    const givenUp = endings.some(stopped) || endings.length >= 4;
    const owed =
      word && !ask.revokedAt && ask.delivery === "interrupted" && task.status === "open" && !givenUp;
    must(!owed || carriers === 1, STRANDED, task.id, `never resumed for ${ask.id}`);
  }
}
