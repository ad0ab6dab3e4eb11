import { Problem, type ProblemBody } from "../contract/errors.ts";
import { actOf, type Caller, isAgent, nobody, notFound } from "../rules/access.ts";
import { askBack } from "../rules/ask/decide.ts";
import { markSent } from "../rules/ask/delivery.ts";
import { cancel, type NewAsk, openAsk, withSessionTitle } from "../rules/ask/lifecycle.ts";
import type { AskState } from "../rules/ask/state.ts";
import { mayRead } from "../rules/audience.ts";
import { requireSameBody } from "../rules/idempotency.ts";
import type { Policies } from "../rules/policy/judge.ts";
import { type Standing, screen } from "../rules/policy/standing.ts";
import { admitAsk, type SessionIdentity } from "../rules/session/lifecycle.ts";
import { isSessionNote, type SessionState } from "../rules/session/state.ts";
import type { SessionChange } from "./change.ts";
import { endSession } from "./ending.ts";

export interface Creation {
  identity: SessionIdentity;
  ask: NewAsk;
  /** Why a new ask cannot be taken now. A replay is recognised first, and is not refused. */
  refusal: ProblemBody | null;
  /** For an approval. `hasStanding`: the agent may have a standing approval for all of its sessions. */
  policy?: { policies: Policies; hasStanding: boolean };
}

export function existing(change: SessionChange, id: string): AskState {
  const ask = change.ask(id);
  if (!ask) throw notFound("ask");
  return ask;
}

export function readable(change: SessionChange, id: string, { actor }: Caller): AskState {
  const ask = existing(change, id);
  if (!mayRead(ask, actor)) throw notFound("ask");
  return ask;
}

export function owned(change: SessionChange, id: string, caller: Caller): AskState {
  const ask = readable(change, id, caller);
  if (!isAgent(caller.actor, ask.agent.id))
    throw new Problem("forbidden", "Only the agent that asked may do this.");
  return ask;
}

/** Notes that the asking agent is being given the outcome, if it is the reader. */
export function sentTo(change: SessionChange, ask: AskState, { actor, parked }: Caller): AskState {
  return isAgent(actor, ask.agent.id) ? change.save(markSent(ask, parked)) : ask;
}

export function findReplay(change: SessionChange, { ask }: Creation): AskState | undefined {
  const first = change.ask(ask.id);
  if (first) requireSameBody(first.internal.requestBody, { key: ask.id, body: ask.requestBody });
  return first;
}

/** The session as it would be with the ask, or the reason why the ask is refused. */
export function admitted(session: SessionState, { ask, refusal }: Creation): SessionState {
  if (refusal) throw Problem.from(refusal);
  return admitAsk(session, ask.request);
}

export function retitleAsks(change: SessionChange): void {
  for (const ask of change.openAsks()) change.save(withSessionTitle(ask, change.session.title));
}

/** Ties a new ask to the one of its kind on which a person has asked back. */
function following(change: SessionChange, ask: AskState): AskState {
  const { [ask.content.kind]: id, ...others } = change.session.askedBack ?? {};
  if (id === undefined) return ask;
  change.session = { ...change.session, askedBack: others };
  const first = change.ask(id);
  const { by, message: text } = first?.settlement ?? {};
  if (!first || !by || !text) return { ...ask, follows: { id } };
  change.save({ ...first, internal: { ...first.internal, followedBy: ask.id } });
  return { ...ask, follows: { id, askedBack: { by, text } } };
}

export function askBackOn(change: SessionChange, id: string, text: string, caller: Caller): AskState {
  const before = existing(change, id);
  const ask = askBack(before, text, caller, change.now);
  if (ask !== before)
    change.session = {
      ...change.session,
      askedBack: { ...change.session.askedBack, [ask.content.kind]: id },
    };
  return ask;
}

export function createAsk(
  change: SessionChange,
  creation: Creation,
  caller: Caller,
  standing: Standing[],
): AskState {
  const before = change.session;
  change.session = admitted(before, creation);
  if (before.ending) change.record({ type: "session.reopened", ...actOf(caller), facts: {} });
  if (before.title !== change.session.title) retitleAsks(change);
  const opened = following(change, openAsk(creation.ask, change.session, change.now));
  if (isSessionNote(opened, change.session)) {
    for (const last of change.openAsks().filter((other) => isSessionNote(other, change.session)))
      change.save(cancel(last, "replaced", nobody, change.now));
  }
  const ask = creation.policy ? screen(opened, creation.policy.policies, standing, change.now) : opened;
  // One that is born settled is still recorded as made, and then as settled.
  if (ask.settlement) change.save(opened);
  sentTo(change, change.save(ask), caller);
  // A leased run has a supervisor, which saves the work before it ends the session.
  if (ask.content.kind === "assist" && change.session.leaseSeconds === null) {
    endSession(change, "inconclusive", actOf(caller));
  }
  return change.ask(ask.id) ?? ask;
}
