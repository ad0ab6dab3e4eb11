import type { AuditEvent } from "../contract/audit.ts";
import type { ToolRule } from "../contract/tool-policy.ts";
import type { Author } from "../contract/values.ts";
import { nameOf } from "./card/headline.ts";
import { describeRoute, ruleTitle } from "./policy/sentence.ts";

/** What the events of calls and asks say of how they were decided. 0.1.0 wrote none of it. */
interface DecisionFacts {
  tool?: string;
  rule?: ToolRule;
  standing?: string;
  route?: { to: string[]; except: string[]; quorum: number; rule?: string };
  from?: string[];
  to?: string[];
  votes?: { by: Author; at: string; via: string }[];
}

/** A guest may have chosen their own name, so it is marked. */
export const loggedName = (by: Author): string => (by.type === "guest" ? nameOf(by) : by.name);

export type Grounds = Record<"tool" | "rule" | "standing" | "route" | "votes", string>;

/** What stands behind an event, in words. `names` are by id. Whatever does not apply is empty. */
export function groundsOf({ type, data }: AuditEvent, names: Record<string, string>): Grounds {
  const facts: DecisionFacts = /^(ask|tool|standing)\./.test(type) ? data : {};
  const { tool = "", rule, standing = "", route, to, votes = [] } = facts;
  const routed = route ?? (to && { to });
  return {
    tool,
    rule: rule ? ruleTitle(rule) : (route?.rule ?? ""),
    standing,
    route: routed ? describeRoute(routed, names) : "",
    votes: votes
      .map(({ by, at, via }) => `${loggedName(by)}, via ${via}, at ${at.slice(0, 19).replace("T", " ")} UTC`)
      .join("\n"),
  };
}

/** The facts of an ask's events that anyone may know. Tools, rules and routes are for its own readers. */
const PUBLIC_FACTS = ["kind", "held", "status", "reason", "edited", "authorId"];

/** An event as a task's activity has it, which every member and agent reads. */
export function inActivity(event: AuditEvent): AuditEvent {
  if (!/^(ask|answer)\./.test(event.type)) return event;
  const facts = Object.entries(event.data).filter(([name]) => PUBLIC_FACTS.includes(name));
  return { ...event, data: Object.fromEntries(facts) };
}
