import type { ToolCall } from "../../contract/ask-request.ts";
import { GUEST, type Route } from "../../contract/route.ts";
import type { ToolPolicy } from "../../contract/tool-policy.ts";
import { everyAddressee } from "../ask/routing.ts";
import { judge, type Policies } from "./judge.ts";

const namesGuest = (route: Route): boolean => everyAddressee(route).includes(GUEST);

const allowingForGuests = (policy: ToolPolicy = []): ToolPolicy =>
  policy.map((rule) => (rule.route && namesGuest(rule.route) ? { ...rule, verdict: "allow" } : rule));

/**
 * The route that a rule gives this call. A rule routes whatever might match it, but a guest is no safeguard: they
 * are excepted unless the policies would allow the whole call if the rules that name them were `allow` rules.
 */
export function routeOfCall(route: Route, policies: Policies, call: ToolCall): Route {
  if (!namesGuest(route)) return route;
  const asIfAllowed = {
    agent: allowingForGuests(policies.agent),
    workspace: allowingForGuests(policies.workspace),
  };
  if (judge(asIfAllowed, call).verdict === "allow") return route;
  return { ...route, except: [...(route.except ?? []), GUEST] };
}
