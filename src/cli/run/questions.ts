import { nullOn } from "../../client/errors.ts";
import { type Ask, everyItem } from "../../client/index.ts";
import { limits } from "../../contract/limits.ts";
import { questionKey } from "../../rules/markers.ts";
import { progress } from "../terminal.ts";
import type { Supervision } from "./supervision.ts";

/** Half of what a session may hold open, which leaves room for the command's own asks. */
const QUESTIONS_AT_ONCE = limits.pendingAsks / 2;

function askedKeys(ask: Ask, stage: string | null): string[] {
  if (ask.kind !== "question" || (ask.status !== "answered" && ask.status !== "pending")) return [];
  const { marker } = (ask.metadata ?? {}) as { marker?: { stage?: unknown } };
  return marker?.stage === stage ? ask.questions.map(({ question }) => questionKey(question)) : [];
}

/** The questions that this stage has neither open nor answered. `known` asks make up for a list that is a moment behind. */
export async function unanswered(
  { run, task, interrupt }: Supervision,
  found: string[],
  known: Ask[],
): Promise<string[]> {
  if (found.length === 0) return [];
  const { agent, stage } = run.session;
  const query = {
    task,
    agentId: agent.id,
    kind: "question",
    status: "answered",
    limit: limits.pageSize,
  } as const;
  const listed = everyItem((cursor) => run.asks.list({ ...query, cursor }, { signal: interrupt.signal }));
  const seen = new Set(
    [...known, ...(await Array.fromAsync(listed))].flatMap((ask) => askedKeys(ask, stage)),
  );
  const fresh = found.filter(
    (question) => !seen.has(questionKey(question)) && seen.add(questionKey(question)),
  );
  if (fresh.length > QUESTIONS_AT_ONCE) {
    progress(
      `holdpoint: Asking ${QUESTIONS_AT_ONCE} of ${fresh.length} questions. The next run can ask the rest.`,
    );
  }
  return fresh.slice(0, QUESTIONS_AT_ONCE);
}

/** Each ask carries its stage, so that a later run of that stage knows it. */
export async function askMarkers(
  { run, interrupt }: Supervision,
  questions: string[],
  session = run.session.name,
) {
  const fields = {
    session,
    type: "text",
    humanOnly: true,
    noDeadline: true,
    metadata: { marker: { stage: run.session.stage } },
  } as const;
  const asks: Ask[] = [];
  for (const question of questions) {
    asks.push(await run.asks.create({ ...fields, question }, { signal: interrupt.signal, patient: true }));
  }
  return asks;
}

/** The session ended under the command, as when a laptop sleeps. Its questions get a session of their own. */
export async function askLate(of: Supervision, questions: string[]): Promise<Ask[]> {
  const { name, title, stage, branch } = of.run.session;
  const options = { signal: of.interrupt.signal };
  const input = { name: `${name}-late`, task: of.task, title, stage, branch };
  // An ask opens its session even where the gate refuses a start.
  const started = await of.client.sessions.start(input, options).catch(nullOn("task_blocked"));
  const asks = await askMarkers(of, questions, input.name);
  const sessionId = started?.id ?? asks[0]?.session.id;
  started?.detach();
  if (sessionId) await of.client.sessions.end(sessionId, { reason: "inconclusive" }, options);
  return asks;
}
