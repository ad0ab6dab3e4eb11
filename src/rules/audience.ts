import { GUEST } from "../contract/route.ts";
import { type Actor, isAdmin, isAgent, isEntitled, reachesSession } from "./access.ts";
import { type AskRecord, isAnswerHeld, isInTaskRecord, type StoredRoute } from "./ask/state.ts";

/** Whom an ask, a session or an agent's work on a task is for. */
export interface Audience {
  agentId: string;
  sessionId?: string;
  /** Who may read it, besides its agent. Unless it says otherwise, the members entitled to that agent. */
  readers?: "admins" | "everyone";
  /** With a route, only its people decide, and they need no other entitlement. */
  route?: Pick<StoredRoute, "to" | "except" | "unreachable" | "former">;
  /** The guest whom it is for. */
  guest?: string;
}

export function isOnRoute(
  { id, groups = [] }: { id: string; groups?: string[] },
  route: Pick<StoredRoute, "to" | "except">,
): boolean {
  const namesThem = (addressee: string) => addressee === id || groups.includes(addressee);
  return route.to.some(namesThem) && !route.except.some(namesThem);
}

/** A question is for the guest whom it names. An approval is theirs only while its route says so. */
export function guestOf({ content, route }: Pick<AskRecord, "content" | "route">): string | undefined {
  const isTheirs = route ? isOnRoute({ id: GUEST }, route) : content.kind === "question";
  return isTheirs ? content.guest : undefined;
}

/** A guest's question waits for no member, as if its route named none. */
export function membersRouteOf({ route, guest }: Pick<Audience, "route" | "guest">): Audience["route"] {
  return route ?? (guest === undefined ? undefined : { to: [], except: [], unreachable: false });
}

/** Whether an open ask needs nothing of any member. */
export function waitsOnlyForGuest(ask: AskRecord): boolean {
  if (guestOf(ask) === undefined || ask.withheld || isAnswerHeld(ask)) return false;
  return !ask.route || (!ask.route.unreachable && ask.route.to.every((addressee) => addressee === GUEST));
}

export function audienceOfAsk(ask: AskRecord): Audience {
  const readers = ask.withheld ? "admins" : isInTaskRecord(ask) ? "everyone" : undefined;
  return { agentId: ask.agent.id, sessionId: ask.session.id, readers, route: ask.route, guest: guestOf(ask) };
}

export function audienceOfSession({ id, agent }: { id: string; agent: { id: string } }): Audience {
  return { agentId: agent.id, sessionId: id };
}

/**
 * `own` is the agent itself, `entitled` a member with a right to all that the agent does, `routed` a member
 * or a guest with a right to this ask alone, and `reader` anyone who may only look.
 */
export type Access = "own" | "entitled" | "routed" | "reader" | "none";

/** Lists state this again in SQL, as `readableBy`. A property test holds the two together. */
export function accessOf(actor: Actor, { agentId, sessionId, readers, route, guest }: Audience): Access {
  if (!reachesSession(actor, sessionId)) return "none";
  if (isAgent(actor, agentId)) return "own";
  if (readers === "admins") return isAdmin(actor) ? "entitled" : "none";
  if (actor.type === "guest") return actor.agentId === agentId && actor.id === guest ? "routed" : "none";
  if (isEntitled(actor, agentId)) return "entitled";
  if (route && actor.type === "member" && isOnRoute(actor, route)) return "routed";
  return readers === "everyone" ? "reader" : "none";
}

export function mayRead(ask: AskRecord, actor: Actor): boolean {
  return accessOf(actor, audienceOfAsk(ask)) !== "none";
}

export function maySeeSession(session: { id: string; agent: { id: string } }, actor: Actor): boolean {
  return accessOf(actor, audienceOfSession(session)) !== "none";
}
