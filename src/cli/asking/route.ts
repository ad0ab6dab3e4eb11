import { type Command, InvalidArgumentError } from "commander";
import { limits } from "../../contract/limits.ts";
import type { Route } from "../../contract/route.ts";
import { UsageError } from "../exit.ts";
import { duration, repeated, wholeNumberUpTo } from "../flags.ts";

export type RouteFlags = Partial<Route>;

function escalation(text: string, earlier: Route["escalate"] = []): Route["escalate"] {
  const [, time, who] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!time || !who) throw new InvalidArgumentError("Give a time and whom to add, as in 15m=group:leads.");
  return [...earlier, { after: duration(time.trim()), to: [who] }];
}

export const withRouteOptions = (command: Command): Command =>
  command
    .option("--to <who>", "only they decide: a member's id, or group:NAME; repeat it for each", repeated)
    .option("--except <who>", "someone who never counts; repeat it for each", repeated)
    .option("--quorum <n>", "how many people must approve", wholeNumberUpTo(limits.routeNames, 1))
    .option("--escalate <time=who>", "add someone after a time, as in 15m=group:leads", escalation);

export function routeFrom({ to, except, quorum, escalate }: RouteFlags): Route | undefined {
  if (to) return { to, except, quorum, escalate };
  if (except || quorum || escalate) throw new UsageError("--except, --quorum and --escalate go with --to.");
  return undefined;
}
