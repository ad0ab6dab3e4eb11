import type { EndReason, Message } from "../contract/session.ts";
import { type Act, nobody } from "../rules/access.ts";
import { type AskRecord, isBlocker, isPending, isUnclaimedApproval } from "../rules/ask/state.ts";
import { sessionIdOfAsk } from "../rules/ids.ts";
import type { SessionRecord } from "../rules/session/state.ts";
import { registerFailure } from "../rules/task/failures.ts";
import { cancelsTask, needsNoRun, registerAsk, registerSession } from "../rules/task/lifecycle.ts";
import { takeBack } from "../rules/task/resumes.ts";
import type { TaskChange } from "./change.ts";

/** What a session tells its task. It may arrive twice, or after a newer one. */
export interface SessionReport {
  session: SessionRecord;
  asks: AskRecord[];
  messages: { key: string; message: Message; byAdmin?: boolean; at: number }[];
  /** It tells of the session's start, end or reopening. */
  startedOrEnded: boolean;
  /** The asks that an admin has redacted. A task is never sent an approval's call, so its copy cannot tell. */
  redacted: string[];
}

function causeOf({ settlement, agent }: AskRecord): Act {
  return settlement
    ? { by: settlement.by, via: settlement.via }
    : { by: { type: "agent", ...agent }, via: null };
}

function takeAsk(change: TaskChange, ask: AskRecord, session: SessionRecord): void {
  const before = change.store.ask(ask.id);
  if (before && before.version >= ask.version) return;
  change.store.saveAsk(ask);
  if (!change.task.closed && cancelsTask(before, ask)) change.close("cancelled", causeOf(ask));
  else change.move(registerAsk(change.task, before, ask, session), causeOf(ask));
  const { closed } = change.task;
  if (closed && (isPending(ask) || (closed === "cancelled" && isUnclaimedApproval(ask))))
    change.dismiss(ask.id, nobody);
}

/** A session that held a resume is over. Whatever it sent no receipt for may be owed again. */
export function settleClaim(change: TaskChange, sessionId: string, ending: EndReason | "abandoned"): void {
  const claim = change.store.claim(sessionId);
  if (!claim) return;
  change.store.dropClaim(sessionId);
  const unconsumed = claim.resume.owed.filter(
    ({ askId }) => askId === null || !needsNoRun(change.store.ask(askId)),
  );
  change.task = takeBack(change.task, unconsumed, ending);
}

/** Any later run may claim a blocker's approval, so stopping or steering one beats those given before. */
function revokeInherited(change: TaskChange, run: SessionRecord, act: Act, stoppedAt: number): void {
  for (const { id, agentId } of change.store.unclaimedApprovals()) {
    const ask = agentId === run.agent.id && sessionIdOfAsk(id) !== run.id && change.store.ask(id);
    if (ask && isBlocker(ask) && ask.delivery === "interrupted" && (ask.settlement?.at ?? 0) <= stoppedAt)
      change.tell(sessionIdOfAsk(id), { type: "revoke_approval", askId: id, act });
  }
}

/** A task that lags may quote the ask in a brief after the session has had the couriers erase theirs. */
function takeRedaction(change: TaskChange, askId: string): void {
  // Every time, since retention may have freed the id of an earlier ask that was redacted too.
  change.store.eraseSteer(askId);
  const key = `redacted:${askId}`;
  if (!change.store.eventByKey(key)) change.record({ type: "ask.redacted", askId, ...nobody }, key);
}

export function takeReport(
  change: TaskChange,
  { session, asks, messages, startedOrEnded, redacted }: SessionReport,
): void {
  // A report that timed out may land after the one that was sent in its place, and has nothing to add to it.
  if (session.version < change.store.runVersion(session.id)) return;
  if (startedOrEnded) change.store.saveRunVersion(session);
  change.task = registerFailure(registerSession(change.task, session), session);
  change.store.trackRun(session);
  // Its start passed the gate just before the task was cancelled.
  if (change.task.closed === "cancelled" && !session.ending)
    change.tell(session.id, { type: "stop", act: nobody });
  // New blockers first, so that the task is never open for an instant between two of them.
  for (const ask of [...asks.filter(isPending), ...asks.filter((other) => !isPending(other))])
    takeAsk(change, ask, session);
  for (const id of redacted) takeRedaction(change, id);
  for (const { key, message, byAdmin, at } of messages) {
    if (message.steer) revokeInherited(change, session, { by: message.by, via: message.via }, at);
    if (!change.store.eventByKey(key))
      change.record(
        { type: "message", message, agentId: session.agent.id, byAdmin, by: message.by, via: message.via },
        key,
      );
  }
  const { ending } = session;
  if (ending?.by) revokeInherited(change, session, { by: ending.by, via: null }, ending.at);
  if (session.ending && session.resume) settleClaim(change, session.id, session.ending.reason);
}
