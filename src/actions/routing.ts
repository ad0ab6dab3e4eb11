import type { Agent } from "../contract/access.ts";
import type { Ask } from "../contract/ask.ts";
import type { AskRequest } from "../contract/ask-request.ts";
import type { ReassignInput, Route } from "../contract/route.ts";
import { type Records, recordsOf } from "../records/database.ts";
import { everyoneToRouteTo, groupNames, lookUpAddressees } from "../records/groups.ts";
import { requireMember, requireWholeWorkspace } from "../rules/access.ts";
import {
  type Addressee,
  combinedRoute,
  type Directory,
  everyAddressee,
  GUEST_ADDRESSEE,
  normalized,
  onlyRoutingRule,
  requireOwnRoute,
  storedRoute,
  withGuest,
} from "../rules/ask/routing.ts";
import type { StoredRoute } from "../rules/ask/state.ts";
import { routeOfCall } from "../rules/policy/guest-calls.ts";
import { type Policies, routingRules } from "../rules/policy/judge.ts";
import { ruleTitle } from "../rules/policy/sentence.ts";
import { sessionOfAsk } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";

const lookUp = (db: Records, route: Route) =>
  lookUpAddressees(db, everyAddressee(route), normalized(route.except));

/** The route that a new ask takes, if it or a rule gives one. An ask with none costs no query. */
export async function routeFor(
  { env }: Context,
  agent: Agent,
  policies: Policies,
  request: AskRequest,
): Promise<StoredRoute | undefined> {
  const call = request.kind === "approval" ? request.tool : undefined;
  const rule = call && onlyRoutingRule(routingRules(policies, call));
  const route = combinedRoute(request.route, call && rule?.route && routeOfCall(rule.route, policies, call));
  if (!route) return undefined;
  const db = recordsOf(env);
  const directory = await lookUp(db, route);
  if (request.route)
    requireOwnRoute(request.route, request.kind, agent, rule ? await lookUp(db, request.route) : directory);
  return storedRoute(route, withGuest(directory, route, request.guest), rule ? ruleTitle(rule) : undefined);
}

export function reassignAsk(context: Context, id: string, { to }: ReassignInput): Promise<Ask> {
  requireMember(context.actor, "answer");
  return sessionOfAsk(context.env, id).reassign(id, to, callerOf(context));
}

/** Any member may route to a group, so any may know its name. Who is in it is for admins. */
export function listAddressees({ env, actor }: Context): Promise<Addressee[]> {
  requireWholeWorkspace(requireMember(actor, "read"));
  return everyoneToRouteTo(recordsOf(env));
}

/** A rule may also name the guest whom a call is about. */
export async function listRuleAddressees(context: Context): Promise<Addressee[]> {
  return [...(await listAddressees(context)), GUEST_ADDRESSEE];
}

export async function listGroupNames({ env, actor }: Context): Promise<Directory["groups"]> {
  requireWholeWorkspace(requireMember(actor, "read"));
  return groupNames(recordsOf(env));
}
