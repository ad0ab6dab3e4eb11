import type { Scope } from "../contract/access.ts";
import type { AskAction } from "../contract/ask.ts";
import type { AskKind } from "../contract/ask-request.ts";
import { Problem } from "../contract/errors.ts";
import type { Session } from "../contract/session.ts";
import type { Remember } from "../contract/standing-approval.ts";
import {
  type Caller,
  hasScope,
  isAdmin,
  missingScope,
  notFound,
  requireManager,
  requireWholeWorkspace,
} from "./access.ts";
import { actionsFor } from "./ask/resolution.ts";
import {
  type AskRecord,
  isAnswerHeld,
  isPending,
  isSteerable,
  isUnclaimedApproval,
  outlivesSession,
} from "./ask/state.ts";
import { type Audience, accessOf, audienceOfAsk, audienceOfSession, isOnRoute } from "./audience.ts";

/** What an act would do. That, and not the route that it came by, decides who may do it. */
export interface Effect {
  scope: Scope;
  /** It closes an ask, so the caller's door must be open. */
  closes?: boolean;
  /** It puts the caller's words before the agent, with no review on the way. */
  speaks?: boolean;
  adminOnly?: boolean;
  /** What a route means for it: its people `also` may, `only` they may, or they and admins may. */
  route?: "also" | "only" | "with admins";
  /** The ask's guest may. */
  guest?: boolean;
}

export type Denial =
  | "hidden"
  | "not_a_person"
  | "not_entitled"
  | "not_on_route"
  | "not_admin"
  | "scope_too_low"
  | "door_closed"
  | "under_review";

export const isDoorOpen = ({ settings, via }: Caller): boolean => settings.doors.includes(via);

export const isUnderReview = (caller: Caller, agentId: string): boolean =>
  caller.reviewedAgentIds.includes(agentId);

/** The one rule of authority: why the caller may not do this, or null if they may. */
export function denialOf(caller: Caller, audience: Audience, effect: Effect): Denial | null {
  const { actor } = caller;
  const access = accessOf(actor, audience);
  if (access === "none") return "hidden";
  if (actor.type === "agent") return "not_a_person";
  if (access === "reader" || (access === "routed" && !effect.route)) return "not_entitled";
  if (actor.type === "guest" && !effect.guest) return "not_entitled";
  const onRoute =
    actor.type === "guest" || (audience.route !== undefined && isOnRoute(actor, audience.route));
  if (effect.route === "only" && audience.route && !onRoute) return "not_on_route";
  if (effect.route === "with admins" && !onRoute && !isAdmin(actor)) return "not_on_route";
  if (effect.adminOnly && !isAdmin(actor)) return "not_admin";
  if (!hasScope(actor, effect.scope)) return "scope_too_low";
  if (effect.closes && !isDoorOpen(caller)) return "door_closed";
  if (effect.speaks && !isAdmin(actor) && isUnderReview(caller, audience.agentId)) return "under_review";
  return null;
}

export function forbidden(reason: Exclude<Denial, "hidden">, caller: Caller, effect: Effect): Problem {
  const details = {
    not_a_person: "An agent cannot decide an ask. Wait for a person to.",
    not_entitled: "You may read this ask, but not decide it.",
    not_on_route: "That is for the people whom this ask is routed to. An admin can reassign it.",
    not_admin: "Only an owner or an admin may do this. Ask one.",
    scope_too_low: missingScope(caller.actor, effect.scope),
    door_closed: `This workspace takes no decisions through ${caller.via}. Use ${caller.settings.doors.join(" or ")} instead.`,
    under_review:
      "An admin reviews what this agent is told, and only an answer can be held for that. " +
      "Leave out your message, comment or edit, or ask an admin to send it.",
  };
  return new Problem("forbidden", details[reason], { reason });
}

export function requireAllowed(
  caller: Caller,
  audience: Audience,
  effect: Effect,
  what: "ask" | "session" | "standing approval" = "ask",
): void {
  const denial = denialOf(caller, audience, effect);
  if (denial) throw denial === "hidden" ? notFound(what) : forbidden(denial, caller, effect);
}

/** For an act that touches several asks or runs, of which the caller may not even see some. */
export function requireAllowedOnAll(caller: Caller, audiences: Audience[], effect: Effect): void {
  for (const audience of audiences) {
    const denial = denialOf(caller, audience, effect);
    if (denial === "hidden" || denial === "not_entitled") {
      const touched =
        audience.readers === "admins"
          ? "a question that is held for review"
          : "the asks, answers or runs of an agent that you may not answer";
      throw new Problem("forbidden", `This would affect ${touched}. Ask an admin to do it.`, {
        reason: "not_entitled",
      });
    }
    if (denial) throw forbidden(denial, caller, effect);
  }
}

export const effects = {
  cancel: { scope: "answer", closes: true },
  steer: { scope: "answer", closes: true, speaks: true },
  message: { scope: "answer", speaks: true },
  /** A comment or an edit that goes with a decision. */
  remark: { scope: "answer", speaks: true, route: "also", guest: true },
  askBack: { scope: "answer", closes: true, speaks: true, route: "also" },
  /** Undoing a decision, or revoking an approval. */
  takeBack: { scope: "answer", route: "also" },
  /** Keys in a terminal can answer the agent's own prompts, and run any command. */
  type: { scope: "approve", closes: true, speaks: true },
  /** Ending a run, or dropping or restarting the delivery of an answer. */
  control: { scope: "answer" },
  review: { scope: "answer", closes: true, adminOnly: true },
} as const satisfies Record<string, Effect>;

export const effectOfStarting = (withText: boolean): Effect => ({ scope: "approve", speaks: withText });

/** Whether the caller may end a run that has these asks open. */
export function mayStop(caller: Caller, session: Session, pending: AskRecord[]): boolean {
  if (session.status === "ended" || denialOf(caller, audienceOfSession(session), effects.control))
    return false;
  return pending.every(
    (ask) => outlivesSession(ask) || !denialOf(caller, audienceOfAsk(ask), effects.cancel),
  );
}

export function effectOfDeciding(kind: AskKind): Effect {
  return {
    scope: kind === "approval" || kind === "secret" ? "approve" : "answer",
    closes: true,
    route: "only",
    guest: true,
  };
}

export const effectOfReassigning = (kind: AskKind): Effect => ({
  ...effectOfDeciding(kind),
  route: "with admins",
  guest: false,
});

/** Whoever may approve may remember, as far as they reach. One that never ends is as good as a rule. */
export function requireMayRemember(
  caller: Caller,
  audience: Audience,
  agent: { name: string; operatorId: string },
  duration: Remember["for"],
): void {
  requireAllowed(caller, audience, { ...effectOfDeciding("approval"), guest: false });
  if (duration !== "session") requireWholeWorkspace(caller.actor);
  if (duration === "always") requireManager(caller.actor, agent);
}

/** The decisions that the ask's state leaves open to this person. */
function openDecisions(ask: AskRecord, { actor }: Caller): AskAction[] {
  if (!isPending(ask) || ask.withheld || isAnswerHeld(ask) || ask.undoable) return [];
  const voted = ask.votes?.some(({ by }) => by.id === actor.id);
  return actionsFor(ask.content).filter((action) => !(voted && action === "approve"));
}

export function mayDecide(ask: AskRecord, caller: Caller): boolean {
  const allowed = !denialOf(caller, audienceOfAsk(ask), effectOfDeciding(ask.content.kind));
  return allowed && openDecisions(ask, caller).length > 0;
}

/** What the caller may do to the ask now, through their door. */
export function allowedActions(ask: AskRecord, caller: Caller): AskAction[] {
  const { kind } = ask.content;
  const only = (action: AskAction, when: boolean): AskAction[] => (when ? [action] : []);
  const offered: [AskAction[], Effect][] = isPending(ask)
    ? [
        [openDecisions(ask, caller), effectOfDeciding(kind)],
        [only("undo", ask.undoable?.by.id === caller.actor.id), effects.takeBack],
        [["cancel"], effects.cancel],
        [only("steer", isSteerable(ask)), effects.steer],
        [only("review", ask.withheld || isAnswerHeld(ask)), effects.review],
        [only("reassign", ask.route !== undefined && !ask.undoable), effectOfReassigning(kind)],
      ]
    : [[only("revoke", isUnclaimedApproval(ask)), effects.takeBack]];
  const audience = audienceOfAsk(ask);
  return offered.flatMap(([actions, effect]) => (denialOf(caller, audience, effect) ? [] : actions));
}
