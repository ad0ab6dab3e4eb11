import { clock } from "../faults.ts";
import { CREDENTIALS, must, NOTHING_LOST, PAGE_TRUTH, RETRYING, SETTINGS, WHAT_RUNS } from "../guarantees.ts";
import { isBlocker } from "../model.ts";
import { AGENT_LAG, isOff, reviewsAnswers } from "../setting.ts";
import { among, follow, onAsk, recent, slot } from "./choosing.ts";

const question = { question: "Which?", allowSkip: true };
const bodies = [
  question,
  question,
  question,
  { ...question, expiresIn: 20 },
  { ...question, blocking: false },
  { ...question, bindToSession: true },
  {
    kind: "approval",
    tool: { name: "deploy", arguments: { env: "production" } },
    allowEdit: true,
    expiresIn: 100,
  },
  { kind: "approval", tool: { name: "migrate", arguments: { to: 7 } }, blocksTask: true },
  { kind: "approval", tool: { name: "migrate", arguments: { to: 8 } }, blocksTask: true },
  {
    kind: "assist",
    tried: [{ command: "make", exitCode: 2, output: "" }],
    needs: "Help",
    unblocks: "The build",
  },
  { kind: "secret", name: "NPM_TOKEN", needs: "To publish" },
  { kind: "note", text: "Halfway" },
];

export function decisionOn({ latest: { kind }, body }, comment, number) {
  const text = `Text of ${comment}`;
  const [status, fields] = among(
    {
      question: [
        ["answered", { action: "answer", answers: { q1: { text } } }],
        ["answered", { action: "answer", answers: { q1: { text } } }],
        ["skipped", { action: "skip" }],
      ],
      approval: [
        ["approved", { action: "approve" }],
        ["approved", { action: "approve", ...(body.allowEdit && { arguments: { env: comment } }) }],
        ["rejected", { action: "reject" }],
      ],
      assist: [["answered", { action: "answer", text }]],
      secret: [["answered", { action: "provide", value: `s3cret ${comment}` }]],
      note: [["acknowledged", { action: "acknowledge" }]],
    }[kind],
    number,
  );
  return {
    sent: { ...fields, comment },
    made: { ...fields, comment, status, at: clock.now, text: fields.action === "answer" && text },
  };
}

export async function sendAsk(run, name, entry) {
  const reply = await run.call(name, entry.agent, "POST", "/asks", entry.body, entry.key);
  entry.fetched ||= name === "repeatAsk" || reply.retried;
  entry.acknowledged ||= reply.status < 300;
  if (reply.status === 403)
    must(run.model.questionsEnabled.could(isOff, clock.now, AGENT_LAG), SETTINGS, entry.key, reply.body);
  if (reply.status < 300 && run.disturbed && isBlocker(reply.body)) await probeGate(run, entry);
  return reply;
}

/** A start sent the moment that a blocker is acknowledged. One at random is seldom that quick. */
async function probeGate(run, entry) {
  const { task } = entry.latest;
  const { status } = await run.call("start", entry.agent, "POST", "/sessions", { task }, run.fresh("key"));
  if (status < 300) run.model.passages.push({ task, blockers: [entry], at: clock.now });
}

export const askOperations = {
  async ask(run, { a, b, c }) {
    const [place, key] = [slot(run, a), run.fresh("key")];
    const body = {
      ...among(bodies, b),
      task: place.task,
      session: c % 10 > 0 ? place.name : undefined,
      metadata: key,
    };
    follow(run, place, await sendAsk(run, "ask", run.model.intend(key, place.agent, body)));
  },

  async repeatAsk(run, { a, b }) {
    const entry = recent([...run.model.byKey.values()], a);
    // A key is forgotten with its ask.
    if (!entry || run.model.mayBeErased(entry)) return;
    const { acknowledged, agent, body, key } = entry;
    const altered = acknowledged && b % 3 === 0;
    const { verdict } = await (altered
      ? run.call("repeatAsk", agent, "POST", "/asks", { ...body, context: "Other" }, key)
      : sendAsk(run, "repeatAsk", entry));
    must(
      !acknowledged || [altered ? "409 key_reused" : "200", "503 unavailable"].includes(verdict),
      RETRYING,
      key,
      verdict,
    );
  },

  answer: onAsk(async (run, entry, { b, c }) => {
    // Under review, only an admin may add a comment to what cannot be held.
    const holdable =
      !reviewsAnswers(entry.agent.review.latest) || ["question", "assist"].includes(entry.latest.kind);
    const who = among(holdable ? [run.ada, run.ben] : [run.ada, run.ada, run.ada, run.ben], c);
    const { sent, made } = decisionOn(entry, run.fresh("say"), b);
    entry.decisions.push({ ...made, by: who.id });
    run.model.decided(
      entry,
      sent,
      await run.call("answer", who, "POST", `/asks/${entry.id}/answer`, sent, sent.comment),
    );
  }),

  leak: onAsk(async (run, entry) => {
    const { sent } = decisionOn(entry, `ghp_${"aB3dE6gH9".repeat(4)}`, 0);
    const { status } = await run.call("leak", run.ada, "POST", `/asks/${entry.id}/answer`, sent);
    must([422, 503].includes(status), CREDENTIALS, entry.id, `got ${status}`);
  }),

  cancel: onAsk((run, entry, { b }) => {
    const own = b % 2 === 0;
    entry.fetched ||= own;
    run.model.cause(`${own ? "withdrawn" : "by_member"} ${entry.id}`);
    if (!own && entry.latest.kind === "assist") run.model.cause(`task_cancelled ${entry.latest.task}`);
    return run.call("cancel", own ? entry.agent : run.ben, "POST", `/asks/${entry.id}/cancel`);
  }),

  review(run, { a, b }) {
    const entry = recent(run.model.asks, a, ({ latest }) => latest.held);
    if (!entry) return;
    const [action, cause] = b % 4 ? ["pass", "passed"] : ["refuse", "review_refused"];
    run.model.cause(`${cause} ${entry.id}`);
    return run.call("review", run.ada, "POST", `/asks/${entry.id}/review`, { action });
  },

  askBack: onAsk((run, { id }) => {
    run.model.cause(`steered ${id}`);
    return run.call("askBack", run.ada, "POST", `/asks/${id}/ask-back`, { text: "Why?" });
  }),

  async read(run, { a, b }) {
    const entry = recent(run.model.asks, a);
    if (!entry) return;
    const { version } = entry.latest;
    entry.fetched ||= b % 2 === 0;
    const { status, body } = await run.call(
      "read",
      b % 2 ? run.ben : entry.agent,
      "GET",
      `/asks/${entry.id}`,
    );
    if (status === 503 || (status === 404 && b % 2 && entry.mayBeHeld)) return;
    must(body.version >= version, NOTHING_LOST, entry.id, body);
    must(
      body.outcome || !(Date.parse(body.expiresAt) <= clock.now),
      PAGE_TRUTH,
      entry.id,
      "is open past its deadline",
    );
  },

  wait: onAsk((run, entry) => {
    entry.fetched = true;
    run.park(entry);
  }),

  async consume(run, { a, b }) {
    const entry = recent(run.model.asks, a, ({ latest }) =>
      b % 2 ? latest.status === "approved" : latest.outcome,
    );
    if (!entry) return;
    const { stopped } = entry;
    const receipt = { digest: entry.latest.outcome.digest, claim: run.fresh("claim") };
    entry.claimsSent.push(receipt.claim);
    const { status, body } = await run.call(
      "consume",
      entry.agent,
      "POST",
      `/asks/${entry.id}/consumed`,
      receipt,
    );
    must(!stopped || status !== 200, WHAT_RUNS, entry.id, body);
    if (status === 200 && body.status === "approved") run.model.claimed(entry, receipt.claim);
  },

  /** A report of how a call went, under the claim that won or under any other. */
  async result(run, { a, b, c }) {
    const entry = recent(
      run.model.asks,
      a,
      ({ latest, claimsSent }) => latest.status === "approved" && claimsSent.length > 0,
    );
    if (!entry) return;
    const claim = among([...entry.claims, ...entry.claimsSent, run.fresh("claim")], c);
    const won = entry.claims.has(claim);
    const { status } = await run.call("result", entry.agent, "POST", `/asks/${entry.id}/result`, {
      claim,
      ok: b % 2 === 0,
    });
    must(
      status === 200 ? entry.claimsSent.includes(claim) : !won || status === 503,
      WHAT_RUNS,
      entry.id,
      `gave ${claim} ${status}`,
    );
    if (status === 200) run.model.claimed(entry, claim);
  },

  async release(run, { a, b }) {
    const entry = recent(
      run.model.asks,
      a,
      ({ latest }) => latest.kind === "secret" && latest.status === "answered",
    );
    if (!entry) return;
    const { id: sessionId } =
      (b % 2 && recent(run.model.sessions, b >> 1, ({ agent }) => agent === entry.agent)) ||
      entry.latest.session;
    const { status, body } = await run.call("release", entry.agent, "POST", `/asks/${entry.id}/release`, {
      sessionId,
    });
    if (status === 200) run.model.released(entry, sessionId, body.value);
  },

  redact(run, { a }) {
    const entry = recent(run.model.asks, a, ({ result }) => result);
    return entry && run.call("redact", run.ada, "POST", `/asks/${entry.id}/redact`);
  },
};
