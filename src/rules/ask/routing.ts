import type { Agent, Role } from "../../contract/access.ts";
import { invalid } from "../../contract/errors.ts";
import { GROUP_PREFIX, GUEST, type Route } from "../../contract/route.ts";
import type { ToolRule } from "../../contract/tool-policy.ts";
import { isOnRoute } from "../audience.ts";
import { SECOND } from "../time.ts";
import { type AskRecord, type AskState, isPending, type StoredRoute } from "./state.ts";

const FORMER_KEPT = 1000;

/** Those of a route's addressees that exist, and how many people the route comes to. */
export interface Directory {
  members: { id: string; name: string; role: Role }[];
  groups: { id: string; name: string; handle: string }[];
  people: number;
  /** The ask's guest is one of those people. */
  guest?: boolean;
}

/** A route's "guest" is a person only on an ask that names one. */
export function withGuest(directory: Directory, route: Route, guest: string | undefined): Directory {
  const named = isOnRoute({ id: GUEST }, { to: everyAddressee(route), except: normalized(route.except) });
  return named && guest !== undefined
    ? { ...directory, people: directory.people + 1, guest: true }
    : directory;
}

/** Someone whom a route can name. The `id` of a group is its handle, such as "group:finance". */
export interface Addressee {
  id: string;
  name: string;
  isGroup: boolean;
}

export const GUEST_ADDRESSEE: Addressee = { id: GUEST, name: "the guest", isGroup: false };

export const namesOf = (addressees: Addressee[]): Record<string, string> =>
  Object.fromEntries(addressees.map(({ id, name }) => [id, name]));

/** Members' groups as they are now, by member id. Null for a member who has been removed. */
export type Memberships = Record<string, string[] | null>;

export const handleOf = (groupName: string): string => GROUP_PREFIX + groupName.trim().toLowerCase();

/** Addressees as they are stored and compared: once each, in lower case. */
export const normalized = (addressees: string[] = []): string[] => [
  ...new Set(addressees.map((addressee) => addressee.trim().toLowerCase())),
];

/** Everyone whom a route names to decide, at first or by escalation. */
export const everyAddressee = ({ to, escalate = [] }: Route): string[] =>
  normalized([...to, ...escalate.flatMap((step) => step.to)]);

/** Refuses a command whose parts have different routes. If one won, an agent could pick its approvers by adding a part. */
export function onlyRoutingRule([rule, ...others]: ToolRule[]): ToolRule | undefined {
  if (others.length === 0) return rule;
  throw invalid(
    "tool.arguments",
    "Different people approve different parts of this command. Ask for each part on its own.",
  );
}

/** A rule's route takes the place of the ask's own, but whoever either of them excepts stays excepted. */
export function combinedRoute(own: Route | undefined, rule: Route | undefined): Required<Route> | null {
  const chosen = rule ?? own;
  if (!chosen) return null;
  const escalate = (chosen.escalate ?? []).map(({ after, to }) => ({ after, to: normalized(to) }));
  return {
    to: normalized(chosen.to),
    except: normalized([...(own?.except ?? []), ...(rule?.except ?? [])]),
    quorum: chosen.quorum ?? 1,
    escalate: escalate.toSorted((a, b) => a.after - b.after),
  };
}

function namesIn({ members, groups, guest }: Directory): Record<string, string> {
  return Object.fromEntries([
    ...members.map(({ id, name }) => [id, name]),
    ...groups.map(({ handle, name }) => [handle, name]),
    ...(guest ? [[GUEST, GUEST_ADDRESSEE.name]] : []),
  ]);
}

export function storedRoute(route: Required<Route>, directory: Directory, rule?: string): StoredRoute {
  const unreachable = directory.people < route.quorum;
  return { ...route, escalated: 0, names: namesIn(directory), unreachable, ...(rule && { rule }) };
}

function requireReachable(path: string, quorum: number, { people }: Directory): void {
  if (people >= quorum) return;
  const reached = people === 1 ? "1 person" : `${people} people`;
  throw invalid(path, `This comes to ${reached}, and the ask needs ${quorum}. Name more people.`);
}

/** An agent's `groups` may give a group by its name, its handle or its id. */
export function grantsGroup(granted: string[], { id, handle }: { id: string; handle: string }): boolean {
  return normalized(granted.flatMap((one) => [one, handleOf(one)])).some(
    (one) => one === id || one === handle,
  );
}

/** An agent may send an ask only to those whom its operator has already let it reach. */
export function requireOwnRoute(route: Route, kind: string, agent: Agent, directory: Directory): void {
  if (kind !== "approval" && (route.quorum ?? 1) > 1)
    throw invalid("route.quorum", "Only an approval takes a quorum. Leave it out.");
  const entitled = [agent.operatorId, ...agent.responders];
  const allowed = new Set([
    ...directory.members.flatMap(({ id, role }) => (role !== "member" || entitled.includes(id) ? id : [])),
    ...directory.groups.flatMap((group) => (grantsGroup(agent.groups, group) ? group.handle : [])),
  ]);
  const refused = everyAddressee(route).find((addressee) => !allowed.has(addressee));
  if (refused === GUEST)
    throw invalid(
      "route.to",
      "Only a rule of the tool policy can route a call to a guest. Ask the agent's operator for one.",
    );
  if (refused !== undefined) {
    throw invalid(
      "route.to",
      `This agent cannot route to ${JSON.stringify(refused)}. It may name the members who are entitled to it, ` +
        "and the groups in its `groups` setting.",
    );
  }
  const names = namesIn(directory);
  const unknown = normalized(route.except).find(
    (addressee) => addressee.startsWith(GROUP_PREFIX) && !Object.hasOwn(names, addressee),
  );
  if (unknown !== undefined)
    throw invalid("route.except", `There is no ${JSON.stringify(unknown)}. Check its spelling.`);
  requireReachable("route.quorum", route.quorum ?? 1, directory);
}

export function nextEscalationAt({ route, createdAt }: AskRecord): number | null {
  const next = route?.escalate[route.escalated];
  return next ? createdAt + Math.round(next.after * SECOND) : null;
}

/** Adds the people of each escalation that has fallen due. It never decides. */
export function escalateIfDue(ask: AskState, now: number): AskState {
  const { route } = ask;
  const step = route?.escalate[route.escalated];
  if (!route || !step || !isPending(ask) || now < (nextEscalationAt(ask) ?? now)) return ask;
  const next = { ...route, to: normalized([...route.to, ...step.to]), escalated: route.escalated + 1 };
  return escalateIfDue({ ...ask, version: ask.version + 1, route: next }, now);
}

/** Drops the votes of those who have left the route. A voter who is not in `memberships` has only just voted. */
export function withCurrentVotes(ask: AskState, memberships: Memberships): AskState {
  const { route, votes } = ask;
  if (!route || !votes) return ask;
  const counted = votes.filter(({ by: { id, type } }) => {
    if (type === "guest") return isOnRoute({ id: GUEST }, route);
    const groups = memberships[id];
    return groups === undefined || (groups !== null && isOnRoute({ id, groups }, route));
  });
  return counted.length === votes.length ? ask : { ...ask, version: ask.version + 1, votes: counted };
}

/** The route that reassigning would give, before its people are looked up. */
export function reassignedRoute({ route }: AskRecord, to: string[]): Required<Route> {
  const { except = [], quorum = 1, escalate = [], escalated = 0 } = route ?? {};
  return { to: normalized(to), except, quorum, escalate: escalate.slice(escalated) };
}

export function reassign(
  ask: AskState,
  to: string[],
  members: Directory,
  memberships: Memberships,
): AskState {
  const next = reassignedRoute(ask, to);
  // Only a rule shows a call to a guest, so reassigning can keep one and cannot add one.
  const mayKeep = ask.route && [...everyAddressee(ask.route), ...(ask.route.former ?? [])].includes(GUEST);
  const directory = withGuest(members, next, mayKeep ? ask.content.guest : undefined);
  const names = namesIn(directory);
  for (const [index, addressee] of next.to.entries()) {
    if (!Object.hasOwn(names, addressee)) throw invalid(`to.${index}`, "There is no such member or group.");
    if (next.except.includes(addressee))
      throw invalid(
        `to.${index}`,
        `${names[addressee]} is excepted from this ask, and reassigning cannot undo that.`,
      );
  }
  requireReachable("to", next.quorum, directory);
  const former = normalized([...(ask.route?.former ?? []), ...(ask.route?.to ?? [])])
    .filter((addressee) => !next.to.includes(addressee))
    .slice(-FORMER_KEPT);
  const route = { ...storedRoute(next, directory, ask.route?.rule), former };
  // Whoever lost the reply may send it again.
  if (JSON.stringify(route) === JSON.stringify(ask.route)) return ask;
  return withCurrentVotes({ ...ask, version: ask.version + 1, route, offers: undefined }, memberships);
}
