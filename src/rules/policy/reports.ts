// What the pages and the CLI both say of a replay, a tried call and the statistics.
import type { RejectedCall, Replay } from "../../contract/policy-editing.ts";
import type { PieceVerdict, ToolVerdict } from "../../contract/tool-policy.ts";
import type { CallCounts } from "../../contract/tool-statistics.ts";
import { nameOf } from "../card/headline.ts";
import { ruleTitle } from "./sentence.ts";

export const VERDICT_LABELS: Record<ToolVerdict, string> = { allow: "Allow", ask: "Ask", deny: "Deny" };

export const CALL_KINDS = ["asked", "remembered", "allowed", "denied"] as const;

export function describeReplay({ replayed, truncated, redacted, saved, proposed }: Replay): string {
  const spared = proposed.allow + proposed.deny;
  const before = saved.allow + saved.deny;
  const approvals = replayed === 1 ? "1 approval" : `${replayed} approvals`;
  const split = proposed.deny > 0 ? `: ${proposed.allow} allowed and ${proposed.deny} denied` : "";
  return [
    replayed === 0
      ? "No approval from the last week could be replayed."
      : `Of ${approvals} in the last week, ${spared} would not have been asked${split}.`,
    before > 0 && `The policy before this change spares ${before}.`,
    truncated && "There were too many to replay them all: rejections were taken first, then the newest.",
    redacted > 0 && `${redacted} more cannot be replayed, being redacted.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The calls that a person refused, and that only the change would let run. */
export const newlyAllowed = ({ rejectedButAllowed }: Replay): RejectedCall[] =>
  rejectedButAllowed.filter(({ alreadyAllowed }) => !alreadyAllowed);

export function describeRejected({ decision, by, tool, alreadyAllowed }: RejectedCall): string {
  const did = { rejected: "rejected", edited: "edited before approving", revoked: "took back" }[decision];
  return `It ${alreadyAllowed ? "still allows" : "would allow"} a ${tool} call that ${by ? nameOf(by) : "a person"} ${did}:`;
}

export function describePiece({ rule, source, index, note }: PieceVerdict): string {
  const whose = source === "workspace" ? "The workspace's rule" : "Rule";
  const decided = rule ? `${whose} ${(index ?? 0) + 1}: ${ruleTitle(rule).replace(/\.?$/, ".")}` : null;
  const reason = rule?.verdict === "deny" ? rule.reason : null;
  return [decided ?? (note ? "No rule allows it." : "No rule matches it."), note, reason]
    .filter(Boolean)
    .join(" ");
}

export function describeSeconds(seconds: number): string {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}

export function describeCounts(counts: CallCounts): string {
  const kinds = CALL_KINDS.map((kind) => `${counts[kind]} ${kind}`).join(", ");
  const seconds = counts.medianAnswerSeconds;
  const answered = seconds === null ? "" : `; median answer ${describeSeconds(seconds)}`;
  return `${counts.partial ? "at least " : ""}${kinds}${answered}`;
}
