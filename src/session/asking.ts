import { Problem, type ProblemBody } from "../contract/errors.ts";
import { actOf, type Caller, isAgent, notFound, requireScope } from "../rules/access.ts";
import {
  decide,
  isForParent,
  isReplayedDecision,
  type Ruling,
  requireDecider,
  scopeToDecide,
} from "../rules/ask/decide.ts";
import { markReturned } from "../rules/ask/delivery.ts";
import { type NewAsk, openAsk, withSessionTitle } from "../rules/ask/lifecycle.ts";
import type { AskState } from "../rules/ask/state.ts";
import { mayRead } from "../rules/ask/view.ts";
import { requireSameBody } from "../rules/idempotency.ts";
import { admitAsk, type SessionIdentity } from "../rules/session/lifecycle.ts";
import type { SessionState } from "../rules/session/state.ts";
import type { Change } from "./change.ts";
import { endSession } from "./ending.ts";

export interface Creation {
  identity: SessionIdentity;
  ask: NewAsk;
  /** Why a new ask cannot be taken now. A replay is recognised first, and is not refused. */
  refusal: ProblemBody | null;
}

export function readable(change: Change, id: string, { actor }: Caller): AskState {
  const ask = change.ask(id);
  if (!ask || !mayRead(ask, actor)) throw notFound("ask");
  return ask;
}

export function owned(change: Change, id: string, caller: Caller): AskState {
  const ask = readable(change, id, caller);
  if (!isAgent(caller.actor, ask.agent.id))
    throw new Problem("forbidden", "Only the agent that asked may do this.");
  return ask;
}

/** Notes that the asking agent is being given the outcome, if it is the reader. */
export function handOver(change: Change, ask: AskState, { actor }: Caller): AskState {
  return isAgent(actor, ask.agent.id) ? change.save(markReturned(ask)) : ask;
}

export function findReplay(change: Change, { ask }: Creation): AskState | undefined {
  const first = change.ask(ask.id);
  if (first) requireSameBody(first.custody.requestBody, { key: ask.id, body: ask.requestBody });
  return first;
}

/** The session as it would be with the ask, or the reason why the ask is refused. */
export function admitted(session: SessionState, { ask, refusal }: Creation): SessionState {
  if (refusal) throw Problem.from(refusal);
  return admitAsk(session, ask.request);
}

export function retitleAsks(change: Change): void {
  for (const ask of change.openAsks()) change.save(withSessionTitle(ask, change.session.title));
}

export function createAsk(change: Change, creation: Creation, caller: Caller): AskState {
  const before = change.session;
  change.session = admitted(before, creation);
  if (before.ending) change.record({ type: "session.reopened", ...actOf(caller), facts: {} });
  if (before.title !== change.session.title) retitleAsks(change);
  const ask = change.save(openAsk(creation.ask, change.session, change.now));
  // A leased run has a supervisor, which saves the work before it ends the session.
  if (ask.content.kind === "assist" && change.session.leaseSeconds === null) {
    endSession(change, "inconclusive", actOf(caller));
  }
  return change.ask(ask.id) ?? ask;
}

function decidable(change: Change, id: string, ruling: Ruling, caller: Caller): AskState {
  const ask = change.ask(id);
  if (!ask) throw notFound("ask");
  const { parent } = change.session;
  if (parent && isAgent(caller.actor, parent.agentId) && !ask.withheld) {
    if (ruling.asParent === parent.id && isForParent(ask)) return ask;
    throw new Problem(
      "forbidden",
      "A parent may answer only its child's questions that are not humanOnly, giving its own running " +
        "session as `sessionId`, and only if its operator has set mayAnswerChildren. Wait for a person.",
    );
  }
  requireDecider(ask, caller);
  requireScope(caller.actor, scopeToDecide(ask));
  return ask;
}

export function decideAsk(change: Change, id: string, ruling: Ruling, caller: Caller): AskState {
  const ask = decidable(change, id, ruling, caller);
  if (isReplayedDecision(ask, ruling.attempt, caller)) return ask;
  return change.save(decide(ask, ruling, caller, change.now));
}
