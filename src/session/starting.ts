import { Problem } from "../contract/errors.ts";
import type { Resume } from "../contract/task.ts";
import { actOf, type Caller } from "../rules/access.ts";
import { type Replayable, requireSameBody } from "../rules/idempotency.ts";
import { randomChars } from "../rules/ids.ts";
import { type SessionIdentity, type Start, start, taskToStartOn } from "../rules/session/lifecycle.ts";
import type { SessionState } from "../rules/session/state.ts";
import { SECOND } from "../rules/time.ts";
import { taskOf } from "../stubs.ts";
import { retitleAsks } from "./asking.ts";
import type { SessionChange } from "./change.ts";
import { changeSession, type SessionParts } from "./transaction.ts";

const START_TIMEOUT = 30 * SECOND;

function plan(session: SessionState, { input, attempt, refusal }: Start): Replayable<string | null> {
  if (session.start?.key === attempt.key) {
    requireSameBody(session.start.body, attempt);
    return { replayed: true, value: session.task };
  }
  if (refusal) throw Problem.from(refusal);
  return { replayed: false, value: taskToStartOn(session, input) };
}

function begin(change: SessionChange, request: Start, resume: Resume | null, caller: Caller): void {
  change.session = start(change.session, request, resume, change.now);
  retitleAsks(change);
  change.record({ type: "session.started", ...actOf(caller), facts: resume ? { resume: resume.id } : {} });
}

/** Starts the session, through its task's gate if it has a task, and gives the brief. */
export async function startRun(
  parts: SessionParts,
  identity: SessionIdentity,
  request: Start,
  caller: Caller,
): Promise<Replayable<string>> {
  const { env, outbox } = parts;
  const { replayed, value: task } = changeSession(parts, caller, identity, (change) =>
    plan(change.session, request),
  );
  if (replayed) return { replayed, value: task === null ? "" : await taskOf(env, task).brief(caller) };
  if (task === null) {
    changeSession(parts, caller, identity, (change) => begin(change, request, null, caller));
    return { replayed, value: "" };
  }
  const [sessionId, ticket] = [identity.id, randomChars(16)];
  const gate = { to: "gate", id: ticket } as const;
  // The gate may give this start a resume. If we crash before the session commits, this message gives it back.
  outbox.send({ ...gate, body: { task, sessionId, ticket }, dueAt: Date.now() + START_TIMEOUT });
  const { resume, brief } = await taskOf(env, task)
    .admit(task, { sessionId, ticket, agent: identity.agent, resumeId: request.input.resume ?? null }, caller)
    .catch((error: unknown) => {
      // A refusal claimed nothing. Any other failure may have.
      if (error instanceof Problem) outbox.recall(gate);
      throw error;
    });
  changeSession(parts, caller, identity, (change) => {
    begin(change, { ...request, input: { ...request.input, task } }, resume, caller);
    if (!outbox.recall(gate)) throw new Problem("unavailable", "The start took too long. Send it again.");
  });
  return { replayed, value: brief };
}
