import { isDeepStrictEqual } from "node:util";
import { bearerContext, visitOf } from "../../../src/actions/context.ts";
import { listAsks, readAsk } from "../../../src/actions/read-asks.ts";
import { listSessions, readSession } from "../../../src/actions/sessions.ts";
import { readTask } from "../../../src/actions/tasks.ts";
import { idFrom } from "../../../src/records/audit.ts";
import { breaches } from "../../support/d1.ts";
import { quiesce } from "./alarms.ts";
import { clock, world } from "./faults.ts";
import { CREDENTIALS, LIMITS, must, NOTHING_LOST, PAGE_TRUTH } from "./guarantees.ts";
import { ORIGIN } from "./http.ts";
import { checkActivity } from "./operations/activity.ts";
import { checkParents } from "./operations/parents.ts";
import { checkJudged } from "./operations/policy.ts";
import { checkRetention } from "./operations/retention.ts";
import { checkRoutes } from "./operations/routes.ts";
import { checkSecondThoughts } from "./operations/second-thoughts.ts";
import { checkSockets } from "./operations/sockets.ts";
import { checkStanding } from "./operations/standing.ts";
import { checkWebhooks } from "./operations/webhooks.ts";
import { SECRET } from "./run.ts";
import { checkGates, checkResumes } from "./tasks.ts";
import { checkWaits } from "./waits.ts";

const asSent = (value) => JSON.parse(JSON.stringify(value));

/** The lists and the audit log, read before any object is. The owner signs in once for all of it. */
async function recordsOf(run) {
  const owner = await bearerContext(visitOf(run.env, "api", ORIGIN), `Bearer ${run.ada.token}`);
  const listed = async (list) =>
    (await Promise.all(run.everyAgent.map(({ id }) => list(owner, { agentId: id, limit: 200 })))).flatMap(
      ({ items }) => asSent(items),
    );
  const [asks, sessions, { body }, { results }] = await Promise.all([
    listed(listAsks),
    listed(listSessions),
    run.call(null, run.ada, "GET", "/tasks?limit=200"),
    run.env.DB.prepare("select event from events where id >= ? order by id").bind(idFrom(run.beganAt)).all(),
  ]);
  const tasks = body.items.filter(({ id }) => id.startsWith(`task-${run.id}-`));
  const records = { asks, sessions, tasks, audit: results.map(({ event }) => JSON.parse(event)) };
  must(!SECRET.test(JSON.stringify(records)), CREDENTIALS, "", "The records hold a secret");
  for (const ask of asks) run.model.see(ask);
  return { ...records, owner };
}

/** The lists say what the objects say. */
function checkLists({ owner, asks, sessions, tasks }) {
  const compare = (read) => async (record) => {
    const {
      listening: _l,
      output: _o,
      failures: _f,
      lastSeq: _s,
      ...object
    } = asSent(await read(owner, record.id));
    // A list has the agent's last call only to the minute.
    if (record.activity)
      Object.assign(object, { lastHeardAt: record.lastHeardAt, activity: record.activity });
    must(isDeepStrictEqual(object, record), PAGE_TRUTH, record.id, { object, record });
  };
  return Promise.all([
    ...asks.map(compare(readAsk)),
    ...sessions.map(compare(readSession)),
    ...tasks.map(compare(readTask)),
  ]);
}

function checkAudit({ asks, audit }) {
  const bySubject = Map.groupBy(audit, ({ subject }) => subject);
  for (const { id, outcome, delivery, result } of asks) {
    const counts = ["ask.created", "ask.settled", "ask.consumed", "ask.executed"].map(
      (wanted) => (bySubject.get(id) ?? []).filter(({ type }) => type === wanted).length,
    );
    const expected = [1, Number(outcome !== null), Number(delivery === "consumed"), Number(Boolean(result))];
    must(isDeepStrictEqual(counts, expected), NOTHING_LOST, id, `has these audit events: ${counts}`);
  }
}

export async function checkEnding(run) {
  run.disturbed = false;
  run.quietSince = clock.now + 1;
  await quiesce(run);
  const records = await recordsOf(run);
  for (const { status } of records.asks) run.count(`ask ended ${status}`);
  for (const { endReason } of records.sessions) if (endReason) run.count(`session ended ${endReason}`);
  await checkLists(records);
  checkAudit(records);
  const checks = [
    checkRetention,
    checkActivity,
    checkStanding,
    checkJudged,
    checkSecondThoughts,
    checkRoutes,
    checkParents,
    checkGates,
    checkResumes,
    checkWebhooks,
    checkSockets,
    checkWaits,
  ];
  for (const check of checks) await check(run, records);
  must(world.selfCalls.length === 0, LIMITS, "", { calledItsOwnStub: world.selfCalls.splice(0) });
  must(breaches.length === 0, LIMITS, "", breaches.splice(0));
}
