import { invalid, Problem } from "../../contract/errors.ts";
import { limits } from "../../contract/limits.ts";
import type { Remember } from "../../contract/standing-approval.ts";
import type { Author } from "../../contract/values.ts";
import type { Caller } from "../access.ts";
import { settle } from "../ask/lifecycle.ts";
import type { AskContent, AskRecord, AskState, Remembered } from "../ask/state.ts";
import { audienceOfAsk } from "../audience.ts";
import { requireMayRemember } from "../authority.ts";
import { fingerprint } from "../ids.ts";
import { canonicalJson } from "../json.ts";
import { SECOND } from "../time.ts";
import { routeOfCall } from "./guest-calls.ts";
import { type Examination, examine, judge, type Policies, routingRules } from "./judge.ts";
import { type Coverage, coveragesOf, covering, type Gap, gapOf, labelOf, offerOf } from "./offers.ts";
import { ruleTitle } from "./sentence.ts";

/** A standing approval whose maker is still entitled, and that nobody has revoked. */
export interface Standing extends Remembered {
  by: Author;
}

/** What deciding an approval needs to know of its agent, read just before. */
export interface AgentRules {
  policies: Policies;
  agent: { name: string; operatorId: string };
  /** How many live standing approvals it has. */
  standing: number;
}

type Approval = Extract<AskContent, { kind: "approval" }>;

/** The part of an approval that a standing approval may fill, or null if it must go to a person. */
export function gapIn({ content, route }: AskRecord, examination: Examination): Gap | null {
  return content.kind !== "approval" ||
    content.allowRemember === false ||
    route ||
    content.guest !== undefined
    ? null
    : gapOf(content.tool, examination);
}

function cover(ask: AskState, gap: Gap, standing: readonly Standing[], now: number): AskState {
  const live = standing.filter(
    ({ sessionId, expiresAt }) =>
      (sessionId ?? ask.session.id) === ask.session.id && (expiresAt === null || now < expiresAt),
  );
  const used = covering(gap, live);
  const [first] = used;
  if (!first) return ask;
  const coveredBy = used.map(({ id, coverage }) => ({ id, label: labelOf(coverage) }));
  return settle(ask, { status: "approved", coveredBy }, { by: first.by, via: null }, now);
}

/** A new approval: rejected if the policy denies it, approved if it is covered, and else open, with its offers. */
export function screen(
  ask: AskState,
  policies: Policies,
  standing: readonly Standing[],
  now: number,
): AskState {
  if (ask.content.kind !== "approval") return ask;
  const examination = examine(policies, ask.content.tool);
  const { verdict, rule } = examination.judgement;
  const unasked = { ...ask, unasked: true as const };
  if (verdict === "deny" && rule)
    return settle(unasked, { status: "rejected", rule }, { by: null, via: null }, now);
  if (verdict === "ask" && rule && !ask.route)
    return { ...ask, internal: { ...ask.internal, askedBy: rule } };
  const gap = gapIn(ask, examination);
  if (!gap) return ask;
  const covered = cover(unasked, gap, standing, now);
  return covered.settlement ? covered : { ...ask, offers: coveragesOf(gap).map(offerOf) };
}

/** An open approval, approved if this standing approval covers it. */
export function coverOpen(ask: AskState, policies: Policies, standing: Standing, now: number): AskState {
  if (ask.content.kind !== "approval" || ask.undoable) return ask;
  const gap = gapIn(ask, examine(policies, ask.content.tool));
  return gap ? cover(ask, gap, [standing], now) : ask;
}

/** The policy may have changed since the agent asked, and an edit is a call that it has not seen. */
export function requireNotDenied(
  content: Approval,
  edited: Approval["tool"]["arguments"] | undefined,
  policies: Policies,
  { actor }: Caller,
): void {
  const call = edited === undefined ? content.tool : { ...content.tool, arguments: edited };
  const { verdict, rule } = judge(policies, call);
  if (verdict !== "deny" || !rule) return;
  if (actor.type === "guest")
    throw new Problem("denied_by_policy", "This call is not allowed, so nobody can approve it.");
  const reason = rule.reason ? ` ${rule.reason}` : "";
  throw new Problem(
    "denied_by_policy",
    `The tool policy denies this call, so nobody can approve it. Reject it, or change the rule: ${ruleTitle(rule)}${reason}`,
  );
}

/** An edit must not carry a call past the people whom the policy sends it to, nor to others. */
export function requireSameRoute(
  content: Approval,
  edited: Approval["tool"]["arguments"],
  policies: Policies,
): void {
  const routeOf = (call: Approval["tool"]) =>
    canonicalJson(
      routingRules(policies, call).map(({ route }) => route && routeOfCall(route, policies, call)),
    );
  if (routeOf(content.tool) === routeOf({ ...content.tool, arguments: edited })) return;
  throw new Problem(
    "forbidden",
    "With that edit, the policy would send the call to other people. Reject it, and tell the agent what to ask for.",
    { reason: "other_route" },
  );
}

/** An ask is approved once, so a standing approval that is written twice is still one. */
export const standingIdOf = ({ id, createdAt }: AskRecord): string =>
  `sta_${fingerprint(`${id}:${createdAt}`, 20)}`;

/** The standing approval that a person makes as they approve, or the reason why they cannot. */
export function remember(
  ask: AskState,
  choice: Remember,
  edited: boolean,
  rules: AgentRules,
  caller: Caller,
  now: number,
): Remembered {
  if (edited)
    throw invalid("remember", "An edited call cannot be remembered. Approve the edit just this once.");
  requireMayRemember(caller, audienceOfAsk(ask), rules.agent, choice.for);
  const { content } = ask;
  const gap = content.kind === "approval" ? gapIn(ask, examine(rules.policies, content.tool)) : null;
  // The policy may have changed since the card was drawn, and nothing is remembered that its label did not say.
  const wasShown = (coverage: Coverage) => ask.offers?.some(({ label }) => label === labelOf(coverage));
  const offered = gap ? coveragesOf(gap).filter(wasShown) : [];
  const coverage = offered.find(({ offer }) => offer === choice.offer);
  if (!coverage) {
    const others = offered.map(({ offer }) => `"${offer}"`).join(" or ");
    throw invalid(
      "remember.offer",
      others
        ? `This call has no such offer. Choose ${others}.`
        : "This call cannot be remembered. Approve it just this once.",
    );
  }
  if (rules.standing >= limits.standingApprovals) {
    throw invalid(
      "remember",
      `${rules.agent.name} has ${limits.standingApprovals} standing approvals, which is the limit. Revoke some, or make them rules.`,
    );
  }
  return {
    id: standingIdOf(ask),
    coverage,
    sessionId: choice.for === "session" ? ask.session.id : null,
    expiresAt: typeof choice.for === "number" ? now + Math.round(choice.for * SECOND) : null,
  };
}
