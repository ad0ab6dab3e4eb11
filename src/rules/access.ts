import { type Role, Scope } from "../contract/access.ts";
import { Problem } from "../contract/errors.ts";
import type { Author, Door, Named } from "../contract/values.ts";
import type { Settings } from "../contract/workspace.ts";

export interface MemberActor extends Named {
  type: "member";
  role: Role;
  scope: Scope;
  /** The agents that the member operates or responds for. */
  agentIds: string[];
  /** The groups that the member is in, as a route names them. */
  groups?: string[];
  /** Set by an embed link, which reaches one session and nothing else. */
  onlySession?: string;
}

export interface AgentActor extends Named {
  type: "agent";
}

/** A customer of the product that embeds Holdpoint. Their id is that product's, and holds for one agent. */
export interface GuestActor extends Named {
  type: "guest";
  agentId: string;
}

export type Actor = MemberActor | AgentActor | GuestActor;

/** Who is calling, by which door, and what the workspace's settings say of that. */
export interface Caller {
  actor: Actor;
  via: Door;
  /** For the links in the reply. */
  origin: string;
  settings: Pick<Settings, "doors">;
  /** The agents whose answers an admin reviews. */
  reviewedAgentIds: string[];
  /** The request has been parked, so its client may have gone without the server seeing it. */
  parked?: boolean;
  /** It is made for a socket that has long been silent, and so is no sign that the agent is there. */
  silent?: boolean;
}

/** Who caused a change. Both are null when the clock or the server did. */
export interface Act {
  by: Author | null;
  via: Door | null;
}

export const nobody: Act = { by: null, via: null };

export function actOf({ actor, via }: Pick<Caller, "actor" | "via">): { by: Author; via: Door } {
  return { by: { type: actor.type, id: actor.id, name: actor.name }, via };
}

export function isAdmin(actor: Actor): boolean {
  return actor.type === "member" && actor.role !== "member";
}

/** Whether a member may see, answer and steer what this agent does. */
export function isEntitled(actor: Actor, agentId: string): boolean {
  return actor.type === "member" && (isAdmin(actor) || actor.agentIds.includes(agentId));
}

/** The agents whose every session the actor may see, unless they are an admin. */
export function agentIdsOf(actor: Actor): string[] {
  if (actor.type === "guest") return [];
  return actor.type === "agent" ? [actor.id] : actor.agentIds;
}

export function isAgent(actor: Actor, agentId: string): boolean {
  return actor.type === "agent" && actor.id === agentId;
}

export function reachesSession(actor: Actor, sessionId: string | undefined): boolean {
  return actor.type !== "member" || actor.onlySession === undefined || actor.onlySession === sessionId;
}

export function hasScope(person: MemberActor | GuestActor, needed: Scope): boolean {
  const scope = person.type === "guest" ? "approve" : person.scope;
  return Scope.options.indexOf(scope) >= Scope.options.indexOf(needed);
}

export function missingScope(actor: Actor, needed: Scope): string {
  const has = actor.type === "member" ? `, and this one has "${actor.scope}"` : "";
  return `This needs a token with the "${needed}" scope${has}. Use the web page, or sign in again with that scope.`;
}

/** Agents have no scope, and pass. */
export function requireScope(actor: Actor, needed: Scope): void {
  if (actor.type === "agent" || hasScope(actor, needed)) return;
  throw new Problem("forbidden", missingScope(actor, needed), { reason: "scope_too_low" });
}

export const notForGuests = (): Problem =>
  new Problem("forbidden", "A guest's token only lists, reads and answers that guest's asks.");

export function requireGuest(actor: Actor): GuestActor {
  if (actor.type === "guest") return actor;
  throw new Problem("forbidden", "This is for a guest's token (hpt_).");
}

export function requireMember(actor: Actor, scope: Scope): MemberActor {
  if (actor.type === "guest") throw notForGuests();
  if (actor.type === "agent") {
    throw new Problem("forbidden", "Only a person may do this. Use a member token (hpm_), not an agent key.");
  }
  requireScope(actor, scope);
  return actor;
}

export function requireAdmin(actor: Actor, scope: Scope): MemberActor {
  const member = requireMember(actor, scope);
  if (!isAdmin(member)) throw new Problem("forbidden", "Only an owner or an admin may do this. Ask one.");
  return member;
}

export function requireAgent(actor: Actor): AgentActor {
  if (actor.type === "agent") return actor;
  throw new Problem("forbidden", "Only an agent may do this. Use an agent key (hpa_), not a member token.");
}

/** For whatever is not about one session. */
export function requireWholeWorkspace(actor: Actor): void {
  if (actor.type === "guest") throw notForGuests();
  if (actor.type === "member" && actor.onlySession !== undefined) {
    throw new Problem("forbidden", "An embed link reaches only its own session. Sign in to see more.");
  }
}

export function mayManage(actor: Actor, agent: { operatorId: string }): boolean {
  return isAdmin(actor) || agent.operatorId === actor.id;
}

export function requireManager(actor: Actor, agent: { name: string; operatorId: string }): MemberActor {
  const member = requireMember(actor, "admin");
  if (mayManage(member, agent)) return member;
  throw new Problem("forbidden", `Only an admin or the operator of ${agent.name} may change it.`);
}

export function notFound(what: string): Problem {
  return new Problem("not_found", `There is no such ${what}, or you may not see it. Check the id.`);
}
