import { isDeepStrictEqual } from "node:util";
import { within } from "../../../src/storage/timing.ts";
import { breaches } from "../../support/d1.ts";
import { clock, world } from "./faults.ts";
import { AUTHORITY, isBlocker, must } from "./model.ts";
import { checkRoutes } from "./operations/routes.ts";
import { checkSecondThoughts } from "./operations/second-thoughts.ts";
import { checkStanding } from "./operations/standing.ts";

const STRANDED = "No answer is stranded";
const EQUAL = "D1 ends equal to the objects";
const ROUNDS = 12;

/** With the faults over, only time and the stored alarms may finish what is left. */
async function quiesce(run) {
  const objects = () => [...world.objects.values()];
  for (let round = 0, calm = 0; calm < 2; round++) {
    clock.now += round === 0 ? 120_000 : 61_000;
    await Promise.all(objects().map((object) => run.ring(object)));
    const backlogs = await Promise.all(
      objects().map((object) =>
        run
          .stubOf(object)
          .backlog()
          .catch(() => 1),
      ),
    );
    const behind = objects().filter((_, index) => backlogs[index] !== 0);
    must(round < ROUNDS, "Nothing acknowledged is lost", behind[0]?.name, "has messages that no alarm sends");
    calm = behind.length === 0 ? calm + 1 : 0;
  }
}

/** The records of the run, read before any object is, and then held to what the objects say. */
async function recordsOf(run) {
  const get = async (path) => (await run.call(null, run.ada, "GET", path)).body;
  const listed = async (name) =>
    (await Promise.all(run.everyAgent.map(({ id }) => get(`/${name}?agentId=${id}&limit=200`)))).flatMap(
      ({ items }) => items,
    );
  const [asks, sessions, { items: newest }] = await Promise.all([
    listed("asks"),
    listed("sessions"),
    get("/tasks?limit=30"),
  ]);
  const tasks = newest.filter(({ id }) => world.objects.has(id));
  const known = new Set([...asks, ...sessions, ...tasks].map(({ id }) => id));
  const told = [...run.model.asks, ...run.model.sessions].map(({ id }) => id);
  for (const id of [...told, ...sessions.flatMap(({ task }) => task ?? [])])
    must(known.has(id), "Nothing acknowledged is lost", id, "is not in the records");
  for (const [name, records] of Object.entries({ asks, sessions, tasks })) {
    await Promise.all(
      records.map(async (record) => {
        const {
          listening: _listening,
          output: _output,
          failures: _failures,
          lastSeq: _lastSeq,
          ...object
        } = await get(`/${name}/${record.id}`);
        // A list has the agent's last call only to the minute.
        if (name === "sessions")
          Object.assign(object, { lastHeardAt: record.lastHeardAt, activity: record.activity });
        must(isDeepStrictEqual(object, record), EQUAL, record.id, { object, record });
      }),
    );
  }
  return { asks, sessions, tasks };
}

async function checkAudit(run, asks) {
  const { results } = await run.env.DB.prepare(
    "select subject, type from events where agent_id in (select value from json_each(?))",
  )
    .bind(JSON.stringify(run.everyAgent.map(({ id }) => id)))
    .all();
  for (const { id, outcome, delivery } of asks) {
    const counts = ["ask.created", "ask.settled", "ask.consumed"].map(
      (wanted) => results.filter(({ subject, type }) => subject === id && type === wanted).length,
    );
    must(
      isDeepStrictEqual(counts, [1, Number(outcome !== null), Number(delivery === "consumed")]),
      EQUAL,
      id,
      `has these audit events: ${counts}`,
    );
  }
}

function checkGates({ model }, { asks, tasks }) {
  const GATE = "No run starts past an open blocker";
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

function checkResumes(run, { asks, sessions, tasks }) {
  const claims = sessions.flatMap(({ resume }) => resume?.id ?? []);
  for (const _ of claims) run.count("resume claimed");
  must(new Set(claims).size === claims.length, STRANDED, "", "two runs claimed one resume");
  for (const { id, endedBy } of sessions) must(endedBy?.id !== run.uma.id, AUTHORITY, id, "was ended by Uma");
  for (const { latest: ask, fetched } of run.model.asks) {
    const ended = sessions.find(({ id }) => id === ask.session.id).status === "ended";
    must(
      fetched || !ended || ask.delivery !== "unconfirmed",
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
    const word = ["answered", "skipped"].includes(ask.status) || ask.outcome?.reason === "steered";
    must(
      carriers <= Number(word && ask.delivery !== "unconfirmed"),
      STRANDED,
      task.id,
      `resumed ${carriers} times for ${ask.id} (${endings})`,
    );
    const givenUp = endings.some(stopped) || endings.length >= 4;
    const owed = word && ask.delivery === "interrupted" && task.status === "open" && !givenUp;
    must(!owed || carriers === 1, STRANDED, task.id, `never resumed for ${ask.id}`);
  }
}

async function checkWaits(run) {
  const open = ({ entry }) => !entry.result;
  for (const { entry } of run.waits.filter(open)) {
    run.model.causes.add(`withdrawn ${entry.id}`);
    await run.call(null, entry.agent, "POST", `/asks/${entry.id}/cancel`);
  }
  for (const { entry, reply } of run.waits) {
    const ask = await within(30_000, reply, null);
    must(ask, STRANDED, entry.id, "never woke its wait");
    if (ask.outcome) run.model.see(ask);
  }
}

export async function checkEnding(run) {
  run.disturbed = false;
  await quiesce(run);
  const records = await recordsOf(run);
  for (const { status } of records.asks) run.count(`ask ended ${status}`);
  for (const { endReason } of records.sessions) if (endReason) run.count(`session ended ${endReason}`);
  const notes = records.asks.filter(({ kind, outcome }) => kind === "note" && !outcome);
  must(
    new Set(notes.map(({ agent }) => agent.id)).size === notes.length,
    "An agent has one open note",
    "",
    notes,
  );
  for (const { id } of run.everyAgent.filter(({ revoked }) => revoked)) {
    const left = [...records.asks, ...records.sessions].filter(
      ({ agent, outcome, endReason }) => agent.id === id && !outcome && !endReason,
    );
    must(left.length === 0, "A revoked agent leaves nothing open", id, left);
  }
  await checkAudit(run, records.asks);
  await checkStanding(run, records.asks);
  checkSecondThoughts(run, records.asks);
  checkRoutes(run, records.asks);
  checkGates(run, records);
  checkResumes(run, records);
  await checkWaits(run);
  must(breaches.length === 0, "D1's production limits hold", "", breaches.splice(0));
}
