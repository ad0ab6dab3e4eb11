import { readTimeline } from "../../../../src/actions/feed.ts";
import { clock } from "../faults.ts";
import { must, STRANDED } from "../guarantees.ts";
import { isOn } from "../setting.ts";
import { decisionOn, sendAsk } from "./asks.ts";
import { among, follow, recent, slot } from "./choosing.ts";

const question = { question: "May I?", allowSkip: true };
const bodies = [
  ...Array(4).fill(question),
  ...Array(3).fill({ ...question, blocking: false }),
  { ...question, blocking: false, humanOnly: true },
  { ...question, blocking: false, guest: "gil" },
  { kind: "approval", tool: { name: "deploy", arguments: {} } },
];

export const parentOperations = {
  /** Starts a child of a run, which asks at once. */
  async startChild(run, { a, b, c }) {
    const parent = recent(run.model.sessions, a, ({ id }) => c % 7 === 0 || !run.model.endedAt.has(id));
    if (!parent) return;
    const { agent, task } = slot(run, c);
    const [name, key] = [run.fresh("child"), run.fresh("key")];
    const reply = await run.call(
      "startChild",
      agent,
      "POST",
      "/sessions",
      { name, parentId: parent.id },
      key,
    );
    if (reply.status >= 300) return;
    follow(run, { agent }, reply);
    const entry = run.model.intend(key, agent, { ...among(bodies, b), task, session: name, metadata: key });
    await sendAsk(run, "ask", Object.assign(entry, { parent }));
  },

  /** Mostly by the parent, and sometimes by any run. The model refuses an outcome that was not the parent's to give. */
  async answerAsParent(run, { a, b, c }) {
    const entry = recent(run.model.asks, a, ({ parent, result }) => parent && !result);
    if (!entry) return;
    const { id: sessionId, agent } = c % 6 ? entry.parent : recent(run.model.sessions, c >> 2);
    const { sent, made } = decisionOn(entry, run.fresh("say"), b);
    entry.decisions.push({ ...made, by: agent.id, sessionId });
    entry.fetched ||= agent === entry.agent;
    const reply = await run.call(
      "answerAsParent",
      agent,
      "POST",
      `/asks/${entry.id}/answer`,
      { ...sent, sessionId },
      sent.comment,
    );
    if (reply.status !== 403 && reply.status !== 404) run.model.decided(entry, sent, reply);
  },
};

/** A parent that may answer, and has run throughout, has heard once of each question that it may answer. */
export async function checkParents({ model }, { owner, asks, audit }) {
  for (const { id, parent, body, mayBeHeld, firstSentAt } of model.asks) {
    if (!parent || !asks.some((ask) => ask.id === id)) continue;
    const ended = audit.some(({ type, subject }) => type === "session.ended" && subject === parent.id);
    if (
      ended ||
      mayBeHeld ||
      !parent.agent.mayAnswerChildren.surely(isOn, clock.now, clock.now - firstSentAt)
    )
      continue;
    const { items } = await readTimeline(owner, parent.id, { after: 0, limit: 200, wait: 0, peek: true });
    const heard = items.filter(({ type, data }) => type === "child.asked" && data.id === id).length;
    must(
      heard === Number(Boolean(body.question) && !body.humanOnly && !body.guest),
      STRANDED,
      id,
      `reached its parent ${heard} times`,
    );
  }
}
