import type { ToolPolicy } from "../contract/tool-policy.ts";
import { recordsOf } from "../records/database.ts";
import { rosterOf } from "../records/groups.ts";
import { namedBy, routeWarnings } from "../rules/policy/route-warnings.ts";
import { policyWarnings } from "../rules/policy/warnings.ts";
import type { Context } from "./context.ts";

/** What is probably a mistake in a policy. One with no route costs no query. */
export async function warningsFor({ env }: Context, policy: ToolPolicy): Promise<string[]> {
  const named = [...new Set(policy.flatMap(({ route }) => (route ? namedBy(route) : [])))];
  const ofRoutes = named.length > 0 ? routeWarnings(policy, await rosterOf(recordsOf(env), named)) : [];
  return [...policyWarnings(policy), ...ofRoutes];
}

/** For the reply to a change of settings, which may or may not hold a policy. */
export async function warningsOn(
  context: Context,
  { toolPolicy }: { toolPolicy?: ToolPolicy },
): Promise<{ warnings?: string[] }> {
  return toolPolicy ? { warnings: await warningsFor(context, toolPolicy) } : {};
}
