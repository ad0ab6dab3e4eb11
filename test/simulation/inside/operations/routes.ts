import { bearerContext, visitOf } from "../../../../src/actions/context.ts";
import { decideAsk } from "../../../../src/actions/decide-ask.ts";
import { clock } from "../faults.ts";
import { AUTHORITY, CONSENT, must, NOTHING_LOST } from "../guarantees.ts";
import { ORIGIN } from "../http.ts";
import { opensApi } from "../setting.ts";
import { among, recent } from "./choosing.ts";

const ESCALATES_AFTER = 20;
const approve = { action: "approve" };

/** Two of finance must approve a refund. Flo is in finance and excepted, and Lee joins late. */
export const refundRule = ({ flo, lee }) => ({
  tool: "refund",
  verdict: "ask",
  route: {
    to: ["group:finance"],
    except: [flo.id],
    quorum: 2,
    escalate: [{ after: ESCALATES_AFTER, to: [lee.id] }],
  },
});

/** The clock moves between steps, so what was acknowledged at an earlier time had already happened. */
function surelyOffRoute(run, entry, id, at) {
  if (id === run.ben.id) return !entry.reassignTried;
  if (id === run.lee.id) return !entry.reassignTried && at < entry.createdAt + ESCALATES_AFTER * 1000;
  if (id !== run.fay.id && id !== run.finn.id) return true;
  return entry.reassignedAt < at || run.model.leftFinanceAt.get(id) < at;
}

function checkVotes(run, entry, { id, status, votes, outcome }) {
  const voters = votes.map(({ by }) => by.id);
  must(new Set(voters).size === voters.length, AUTHORITY, id, votes);
  must(
    voters.every((voter) => entry.voters.has(voter)),
    CONSENT,
    id,
    votes,
  );
  must((status === "approved") === voters.length >= 2, AUTHORITY, id, { status, votes });
  if (status !== "approved" || Date.parse(outcome.at) !== clock.now) return;
  for (const voter of voters)
    must(!surelyOffRoute(run, entry, voter, clock.now), AUTHORITY, id, `counted ${voter}`);
}

async function vote(run, entry, who) {
  const refused = surelyOffRoute(run, entry, who.id, clock.now);
  entry.voters.add(who.id);
  const { status, body } = await run.call(
    "vote",
    who,
    "POST",
    `/asks/${entry.id}/answer`,
    approve,
    run.fresh("key"),
  );
  // Another operation of this step may have put them back on it.
  if (refused && surelyOffRoute(run, entry, who.id, clock.now))
    must([403, 404, 503].includes(status), AUTHORITY, entry.id, `gave ${who.name} ${status}`);
  if (status >= 300) return;
  must(run.model.doors.could(opensApi), AUTHORITY, entry.id, "took a vote through a closed door");
  checkVotes(run, entry, body);
}

async function voteInChat({ env }, entry, who) {
  const context = await bearerContext(visitOf(env, "telegram", ORIGIN), `Bearer ${who.token}`);
  await decideAsk(context, entry.id, approve);
}

const onRefund = (operation) => (run, choice) => {
  const entry = recent(run.model.refunds, choice.a);
  return entry && operation(run, entry, choice);
};

export const routeOperations = {
  async refund(run) {
    const body = {
      kind: "approval",
      tool: { name: "refund", arguments: { cents: 900 } },
      metadata: "refund",
    };
    const reply = await run.call("refund", run.agents[0], "POST", "/asks", body, run.fresh("key"));
    if (reply.status < 300)
      run.model.refunds.push({
        id: reply.body.id,
        createdAt: Date.parse(reply.body.createdAt),
        firstSentAt: clock.now,
        body,
        voters: new Set(),
      });
  },

  vote: onRefund((run, entry, { b }) =>
    vote(run, entry, among([run.fay, run.finn, run.fay, run.finn, run.lee, run.flo, run.ben, run.ada], b)),
  ),

  voteThroughTwoDoors: onRefund((run, entry, { b }) => {
    const who = among([run.fay, run.finn], b);
    // A fault or a refusal in the chat tells the model nothing. The ask's own votes do.
    return Promise.all([vote(run, entry, who), voteInChat(run, entry, who).catch(() => {})]);
  }),

  /** Finn leaves finance, or comes back. Two changes in one step could land in either order. */
  async regroup(run, { a }) {
    const { leftFinanceAt } = run.model;
    if (run.regroupedAt === clock.now) return;
    run.regroupedAt = clock.now;
    const leaves = a % 2 === 0;
    if (!leaves) leftFinanceAt.delete(run.finn.id);
    const members = [run.fay.id, run.flo.id, ...(leaves ? [] : [run.finn.id])];
    const { status } = await run.call("regroup", run.ada, "PATCH", `/groups/${run.finance.id}`, { members });
    if (leaves && status === 200 && !leftFinanceAt.has(run.finn.id))
      leftFinanceAt.set(run.finn.id, clock.now);
  },

  reassign: onRefund(async (run, entry) => {
    entry.reassignTried = true;
    const body = { to: [run.ben.id, run.lee.id] };
    const { status } = await run.call("reassign", run.ada, "POST", `/asks/${entry.id}/reassign`, body);
    if (status === 200) entry.reassignedAt ??= clock.now;
  }),
};

/** Once all is quiet, every refund that still waits has escalated, by its stored alarm alone. */
export function checkRoutes(run, { asks }) {
  for (const entry of run.model.refunds) {
    const ask = asks.find(({ id }) => id === entry.id);
    if (!ask) continue;
    checkVotes(run, entry, ask);
    const { to, except, quorum, escalatesAt } = ask.route;
    must(quorum === 2 && except.includes(run.flo.id), AUTHORITY, ask.id, ask.route);
    must(
      ask.outcome || (escalatesAt === null && to.includes(run.lee.id)),
      NOTHING_LOST,
      ask.id,
      "never escalated",
    );
    if (!ask.outcome) run.count("refund escalated");
  }
}
