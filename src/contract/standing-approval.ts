import { z } from "zod";
import { limits } from "./limits.ts";
import { Author, Named, PageQuery, Time } from "./values.ts";

export const OfferId = z.enum(["exact", "command", "folder", "tool"]);
export type OfferId = z.infer<typeof OfferId>;

export const Offer = z
  .object({ id: OfferId, label: z.string().meta({ description: "What would be covered, in plain words." }) })
  .meta({ id: "Offer" });
export type Offer = z.infer<typeof Offer>;

export const Remember = z
  .strictObject({
    offer: OfferId,
    for: z
      .union([z.enum(["session", "always"]), z.number().min(1).max(limits.deadlineSeconds)], {
        error: `Give "session", "always", or a number of seconds up to ${limits.deadlineSeconds} (30 days).`,
      })
      .meta({ description: "This session, seconds for all of the agent's sessions, or `always`." }),
  })
  .meta({ id: "Remember" });
export type Remember = z.infer<typeof Remember>;

export const StandingApproval = z
  .object({
    id: z.string(),
    agent: Named,
    tool: z.string(),
    offer: OfferId,
    label: z.string().meta({ description: "What it covers, in plain words." }),
    by: Author,
    askId: z.string().meta({ description: "The approval with which it was made." }),
    sessionId: z.string().nullable().meta({ description: "Null if it covers all of the agent's sessions." }),
    uses: z.number().int(),
    createdAt: Time,
    expiresAt: Time.nullable(),
    revokedAt: Time.nullable(),
  })
  .meta({ id: "StandingApproval" });
export type StandingApproval = z.infer<typeof StandingApproval>;

export const StandingApprovalQuery = PageQuery.extend({ agentId: z.string().optional() });
export type StandingApprovalQuery = z.infer<typeof StandingApprovalQuery>;
