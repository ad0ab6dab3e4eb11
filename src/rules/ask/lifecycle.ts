import type { CancelReason } from "../../contract/ask.ts";
import type { AskRequest } from "../../contract/ask-request.ts";
import type { Door } from "../../contract/values.ts";
import { type Act, nobody } from "../access.ts";
import { fingerprint } from "../ids.ts";
import { printJson } from "../large-calls.ts";
import type { SessionState } from "../session/state.ts";
import { SECOND } from "../time.ts";
import { type AskState, isPending, type Resolution, type StoredRoute } from "./state.ts";

export interface NewAsk {
  id: string;
  request: AskRequest;
  warnings: string[];
  requestBody: string;
  via?: Door;
  /** The agent's default deadline in seconds, or the workspace's. */
  defaultExpiresIn: number | null;
  reviewQuestions: boolean;
  route?: StoredRoute;
}

export function openAsk(input: NewAsk, session: SessionState, now: number): AskState {
  const { session: _name, sessionTitle: _title, task: _task, route: _route, ...content } = input.request;
  const takesDeadline = content.kind === "question" || content.kind === "approval";
  const waitsForGood = content.kind === "question" && content.noDeadline;
  const expiresIn = takesDeadline
    ? (content.expiresIn ?? (waitsForGood ? null : input.defaultExpiresIn))
    : null;
  return {
    id: input.id,
    version: 1,
    agent: session.agent,
    session: { id: session.id, name: session.name, title: session.title },
    task: session.task,
    content,
    warnings: input.warnings,
    createdAt: now,
    expiresAt: expiresIn === null ? null : now + Math.round(expiresIn * SECOND),
    settlement: null,
    delivery: null,
    withheld: content.kind === "question" && input.reviewQuestions,
    heldDecision: null,
    redacted: false,
    ...(input.route && { route: input.route }),
    work: content.kind === "assist" ? { branch: session.branch, saved: null } : null,
    internal: {
      requestBody: input.requestBody,
      decisions: [],
      returned: false,
      claim: null,
      secret: null,
      askedVia: input.via,
    },
  };
}

/** The one way out of `pending`. Whatever comes second changes nothing. */
export function settle(ask: AskState, resolution: Resolution, act: Act, now: number): AskState {
  if (!isPending(ask)) return ask;
  const outcome = { ...resolution, ...act, at: now };
  const digest = fingerprint(printJson([ask.id, ask.internal.requestBody, outcome]));
  const held = ask.heldDecision;
  return {
    ...ask,
    version: ask.version + 1,
    settlement: { ...outcome, digest },
    delivery: "unconfirmed",
    undoable: undefined,
    internal: { ...ask.internal, delayed: undefined },
    heldDecision: held?.state === "held" ? { ...held, state: "lapsed" } : held,
  };
}

/** The alarm may run late, so the clock decides, and a tie goes to the deadline. */
export function expireIfDue(ask: AskState, now: number): AskState {
  if (ask.expiresAt === null || now < ask.expiresAt) return ask;
  return settle(ask, { status: "expired" }, nobody, ask.expiresAt);
}

export function cancel(ask: AskState, reason: CancelReason, act: Act, now: number): AskState {
  return settle(ask, { status: "cancelled", reason }, act, now);
}

export function steer(ask: AskState, message: string, act: Act, now: number): AskState {
  return settle(ask, { status: "cancelled", reason: "steered", message }, act, now);
}

/** Tells the person on an assist's card whether the run's work was kept. */
export function withSavedWork(ask: AskState, saved: boolean | null): AskState {
  if (ask.work === null || ask.work.saved === saved) return ask;
  return { ...ask, version: ask.version + 1, work: { ...ask.work, saved } };
}

export function withSessionTitle(ask: AskState, title: string | null): AskState {
  if (ask.session.title === title) return ask;
  return { ...ask, version: ask.version + 1, session: { ...ask.session, title } };
}
