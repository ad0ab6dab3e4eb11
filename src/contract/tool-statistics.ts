import { z } from "zod";
import { limits } from "./limits.ts";
import { ToolPolicy } from "./tool-policy.ts";
import { Named } from "./values.ts";

export const StatisticsQuery = z.object({
  agentId: z.string().optional(),
  days: z.coerce.number().int().min(1).max(limits.statisticsDays).default(14),
});
export type StatisticsQuery = z.infer<typeof StatisticsQuery>;

const count = (description: string) => z.number().int().meta({ description });

export const CallCounts = z.object({
  asked: count("Went to a person."),
  remembered: count("Covered by a standing approval."),
  allowed: count("Allowed by a rule."),
  denied: count("Denied by a rule."),
  medianAnswerSeconds: z.number().nullable().meta({ description: "Of those approved or rejected." }),
  partial: z
    .boolean()
    .meta({ description: "Some calls are not counted: a bound was met, or they are erased." }),
});
export type CallCounts = z.infer<typeof CallCounts>;

export const OftenApproved = z.object({
  agent: Named,
  label: z.string(),
  count: count("How many times a person approved such a call."),
  askId: z.string().meta({ description: "The latest of them." }),
  rules: ToolPolicy.meta({
    description: "To `add` to the agent's policy: guards, then the rule that allows. Empty if none is safe.",
  }),
});
export type OftenApproved = z.infer<typeof OftenApproved>;

export const ToolStatistics = z
  .object({
    days: z.array(CallCounts.extend({ date: z.iso.date() })).meta({ description: "In UTC, oldest first." }),
    total: CallCounts,
    oftenApproved: z.array(OftenApproved),
    oftenApprovedTruncated: z.boolean().meta({ description: "Only the newest approvals were looked at." }),
  })
  .meta({ id: "ToolStatistics" });
export type ToolStatistics = z.infer<typeof ToolStatistics>;
