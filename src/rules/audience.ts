import { type Actor, isAdmin, isAgent, isEntitled, reachesSession } from "./access.ts";
import { type AskRecord, isInTaskRecord } from "./ask/state.ts";

/** Whom an ask, a session or an agent's work on a task is for. */
export interface Audience {
  agentId: string;
  sessionId?: string;
  /** Who may read it, besides its agent. Unless it says otherwise, the members entitled to that agent. */
  readers?: "admins" | "everyone";
}

export function audienceOfAsk(ask: AskRecord): Audience {
  const readers = ask.withheld ? "admins" : isInTaskRecord(ask) ? "everyone" : undefined;
  return { agentId: ask.agent.id, sessionId: ask.session.id, readers };
}

export function audienceOfSession({ id, agent }: { id: string; agent: { id: string } }): Audience {
  return { agentId: agent.id, sessionId: id };
}

/** `own` is the agent itself, `entitled` a member who may act, and `reader` anyone who may only look. */
export type Access = "own" | "entitled" | "reader" | "none";

/** Lists state this again in SQL, as `readableBy`. A property test holds the two together. */
export function accessOf(actor: Actor, { agentId, sessionId, readers }: Audience): Access {
  if (!reachesSession(actor, sessionId)) return "none";
  if (isAgent(actor, agentId)) return "own";
  if (readers === "admins") return isAdmin(actor) ? "entitled" : "none";
  if (isEntitled(actor, agentId)) return "entitled";
  return readers === "everyone" ? "reader" : "none";
}

export function mayRead(ask: AskRecord, actor: Actor): boolean {
  return accessOf(actor, audienceOfAsk(ask)) !== "none";
}

export function maySeeSession(session: { id: string; agent: { id: string } }, actor: Actor): boolean {
  return accessOf(actor, audienceOfSession(session)) !== "none";
}
