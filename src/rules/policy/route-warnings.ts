import { GUEST, type Route } from "../../contract/route.ts";
import type { ToolPolicy } from "../../contract/tool-policy.ts";
import { everyAddressee, normalized } from "../ask/routing.ts";

/** The member ids that each addressee stands for. One that does not exist has no entry. */
export type Roster = Map<string, string[]>;

export const namedBy = (route: Route): string[] => [...everyAddressee(route), ...normalized(route.except)];

function faultsOf(route: Route, members: Roster): string[] {
  const roster: Roster = new Map([...members, [GUEST, [GUEST]]]);
  const people = (addressees: string[]) => new Set(addressees.flatMap((one) => roster.get(one) ?? []));
  const excepted = people(normalized(route.except));
  const count = [...people(everyAddressee(route))].filter((id) => !excepted.has(id)).length;
  const { quorum = 1 } = route;
  const missing = [...new Set(namedBy(route))].filter((one) => !roster.has(one));
  const short =
    count === 0
      ? "routes to nobody"
      : `needs ${quorum} approvals, but routes to only ${count === 1 ? "1 person" : `${count} people`}`;
  return [
    ...missing.map(
      (one) => `names ${JSON.stringify(one)} in its route, and there is no such member or group.`,
    ),
    ...(count < quorum ? [`${short}. An admin would have to reassign each of its asks.`] : []),
  ];
}

export function routeWarnings(policy: ToolPolicy, roster: Roster): string[] {
  return policy.flatMap(({ name, route }, index) =>
    (route ? faultsOf(route, roster) : []).map(
      (fault) => `Rule ${index + 1}${name ? ` (${name})` : ""} ${fault}`,
    ),
  );
}
