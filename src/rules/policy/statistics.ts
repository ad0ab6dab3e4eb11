import type { AskStatus } from "../../contract/ask.ts";
import type { CallCounts } from "../../contract/tool-statistics.ts";
import { SECOND } from "../time.ts";

/** What is known of an approval without reading its call. */
export interface ApprovalRow {
  status: AskStatus;
  createdAt: number;
  settledAt: number | null;
}

/** The calls that rules settled on the agent's side, with no approval raised. */
export type RuledCounts = Pick<CallCounts, "allowed" | "denied" | "partial">;

const isDecided = ({ status }: ApprovalRow) => status === "approved" || status === "rejected";

/** A rule or a standing approval settles an ask in the step that makes it, and so at the same instant. */
export const wasAsked = (row: ApprovalRow): boolean => !isDecided(row) || row.settledAt !== row.createdAt;

function median(values: number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

export function countCalls(approvals: ApprovalRow[], ruled: RuledCounts[]): CallCounts {
  const asked = approvals.filter(wasAsked);
  const unasked = (status: AskStatus) =>
    approvals.filter((row) => row.status === status && !wasAsked(row)).length;
  const sum = (kind: "allowed" | "denied") => ruled.reduce((total, day) => total + day[kind], 0);
  const waits = asked
    .filter(isDecided)
    .map(({ createdAt, settledAt }) => ((settledAt ?? createdAt) - createdAt) / SECOND);
  return {
    asked: asked.length,
    remembered: unasked("approved"),
    allowed: sum("allowed"),
    denied: sum("denied") + unasked("rejected"),
    medianAnswerSeconds: median(waits),
    partial: ruled.some(({ partial }) => partial),
  };
}
