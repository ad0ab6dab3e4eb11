import { clock } from "../faults.ts";
import { isBlocker, must } from "../model.ts";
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
    made: { ...fields, comment, status, text: fields.action === "answer" && text },
  };
}

async function sendAsk(run, name, entry) {
  const reply = await run.call(name, entry.agent, "POST", "/asks", entry.body, entry.key);
  entry.fetched ||= name === "repeatAsk" || reply.retried;
  entry.acknowledged ||= reply.status < 300;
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
    if (!entry) return;
    const { acknowledged, agent, body, key } = entry;
    const altered = acknowledged && b % 3 === 0;
    const { verdict } = await (altered
      ? run.call("repeatAsk", agent, "POST", "/asks", { ...body, context: "Other" }, key)
      : sendAsk(run, "repeatAsk", entry));
    must(
      !acknowledged || [altered ? "409 key_reused" : "200", "503 unavailable"].includes(verdict),
      "Retrying is safe",
      key,
      verdict,
    );
  },

  answer: onAsk(async (run, entry, { b, c }) => {
    // Under review, only an admin may add a comment to what cannot be held.
    const holdable = entry.agent.review === "none" || ["question", "assist"].includes(entry.latest.kind);
    const who = holdable ? among([run.ada, run.ben], c) : run.ada;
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
    must([422, 503].includes(status), "Credentials stay out of prompts", entry.id, `got ${status}`);
  }),

  cancel: onAsk((run, entry, { b }) => {
    const own = b % 2 === 0;
    entry.fetched ||= own;
    run.model.causes.add(`${own ? "withdrawn" : "by_member"} ${entry.id}`);
    if (!own && entry.latest.kind === "assist") run.model.causes.add(`task_cancelled ${entry.latest.task}`);
    return run.call("cancel", own ? entry.agent : run.ben, "POST", `/asks/${entry.id}/cancel`);
  }),

  review(run, { a, b }) {
    const entry = recent(run.model.asks, a, ({ latest }) => latest.held);
    return (
      entry &&
      run.call("review", run.ada, "POST", `/asks/${entry.id}/review`, { action: b % 4 ? "pass" : "refuse" })
    );
  },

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
    must(status === 503 || body.version >= version, "Nothing acknowledged is lost", entry.id, body);
  },

  wait: onAsk((run, entry) => {
    entry.fetched = true;
    run.waits.push({ entry, reply: run.park(entry) });
  }),

  async consume(run, { a, b }) {
    const entry = recent(run.model.asks, a, ({ latest }) =>
      b % 2 ? latest.status === "approved" : latest.outcome,
    );
    if (!entry) return;
    const { stopped } = entry;
    const receipt = { digest: entry.latest.outcome.digest, claim: run.fresh("claim") };
    const { status, body } = await run.call(
      "consume",
      entry.agent,
      "POST",
      `/asks/${entry.id}/consumed`,
      receipt,
    );
    must(!stopped || status !== 200, "A stop beats an unclaimed approval", entry.id, body);
    if (status === 200 && body.status === "approved") run.model.claimed(entry, receipt.claim);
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
