import type { AuditEvent } from "../../contract/audit.ts";
import type { Message } from "../../contract/session.ts";
import { type Act, nobody } from "../access.ts";
import { type AskState, isPending } from "../ask/state.ts";
import type { CallRecord } from "../policy/call-record.ts";
import { iso } from "../time.ts";

export type AskEventType =
  | "ask.created"
  | "ask.settled"
  | "ask.consumed"
  | "ask.executed"
  | "ask.revoked"
  | "ask.voted"
  | "ask.escalated"
  | "ask.reassigned"
  | "ask.passed"
  | "ask.redacted"
  | "ask.erased"
  | "answer.held"
  | "answer.passed"
  | "answer.refused"
  | "answer.lapsed"
  | "secret.released";

/** Events name their ask and copy none of its content, so redacting the ask is enough. */
export type NewSessionEvent = Act &
  (
    | { type: AskEventType; askId: string; facts: AuditEvent["data"] }
    | { type: "child.asked"; askId: string }
    | CallRecord
    | { type: "session.started" | "session.ended" | "session.reopened"; facts: AuditEvent["data"] }
    | { type: "message"; message: Message; body: string | null; byAdmin?: boolean }
  );

export type StoredSessionEvent = NewSessionEvent & { seq: number; at: number };

function routeFacts({ route }: AskState): AuditEvent["data"] {
  if (!route) return {};
  const { to, except, quorum, rule, unreachable } = route;
  return { route: { to, except, quorum, ...(rule && { rule }), ...(unreachable && { unreachable }) } };
}

/** What happened to an ask between two of its states. `act` is whoever made the call. */
export function askEvents(before: AskState | undefined, after: AskState, act: Act): NewSessionEvent[] {
  const events: NewSessionEvent[] = [];
  const add = (type: AskEventType, { by, via }: Act = act, facts: AuditEvent["data"] = {}) =>
    events.push({ type, askId: after.id, by, via, facts: { kind: after.content.kind, ...facts } });
  if (!before) {
    add("ask.created", act, { ...(after.withheld && { held: true }), ...routeFacts(after) });
    return events;
  }
  if (before.withheld && !after.withheld) add("ask.passed");
  const wasHeld = before.heldDecision?.state === "held" ? before.heldDecision : null;
  const held = after.heldDecision;
  if (!wasHeld && held?.state === "held") add("answer.held");
  if (wasHeld && held?.state !== "held") {
    const fate = held?.state ?? (after.redacted ? "lapsed" : "passed");
    add(`answer.${fate}`, fate === "lapsed" ? nobody : act, { authorId: wasHeld.by.id });
  }
  if (after.route && after.route !== before.route) {
    const steps = after.route.escalate.slice(before.route?.escalated, after.route.escalated);
    if (steps.length > 0) add("ask.escalated", nobody, { to: steps.flatMap((step) => step.to) });
    else add("ask.reassigned", act, { from: before.route?.to ?? [], to: after.route.to });
  }
  const vote = after.votes?.at(-1);
  if (vote && isPending(after) && !before.votes?.includes(vote))
    add("ask.voted", vote, { count: after.votes?.length ?? 0, ...routeFacts(after) });
  if (isPending(before) && after.settlement) {
    const {
      status,
      reason,
      editedArguments,
      rule = after.internal.askedBy,
      coveredBy,
      remembered,
    } = after.settlement;
    const facts = {
      status,
      ...(reason && { reason }),
      ...(editedArguments !== undefined && { edited: true }),
      ...(rule && { rule }),
      ...(coveredBy && { standing: coveredBy[0]?.id ?? null }),
      ...(remembered && { remembered: remembered.id, offer: remembered.coverage.offer }),
    };
    const { approvers } = after.settlement;
    const votes = after.votes?.map(({ by, at, via }) => ({ by, at: iso(at), via }));
    const routed = { ...routeFacts(after), ...(votes && { votes }), ...(approvers && { approvers }) };
    add("ask.settled", after.settlement, { ...facts, ...routed });
  }
  if (before.revokedAt !== after.revokedAt) add("ask.revoked");
  if (before.delivery !== "consumed" && after.delivery === "consumed") add("ask.consumed");
  if (after.result && !before.result) add("ask.executed", act, { ok: after.result.ok });
  const owner = after.internal.secret?.owner;
  if (owner && !before.internal.secret?.owner) add("secret.released", act, { sessionId: owner });
  if (!before.redacted && after.redacted) add("ask.redacted");
  return events;
}
