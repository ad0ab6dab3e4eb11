import { z } from "zod";
import { ToolCall } from "./ask-request.ts";
import { Folder, PieceVerdict, ToolPolicy, ToolRule, ToolVerdict } from "./tool-policy.ts";
import { Author, Named, Time } from "./values.ts";

export const StarterSetName = z.enum(["read", "test", "git"]);

export const Policy = z
  .object({
    agent: Named.nullable().meta({ description: "Null for the workspace's policy." }),
    rules: ToolPolicy,
    version: z.string().meta({ description: "Changes whenever the rules do." }),
    warnings: z.array(z.string()).meta({ description: "What in the rules is probably not meant." }),
  })
  .meta({ id: "Policy" });
export type Policy = z.infer<typeof Policy>;

export const PolicyChange = z
  .strictObject({
    rules: ToolPolicy.optional().meta({ description: "In place of the saved rules." }),
    add: ToolPolicy.optional().meta({ description: "After the others, unless they are there already." }),
    starterSets: z.array(StarterSetName).optional().meta({ description: "Added last." }),
    folder: Folder.optional().meta({ description: "The starter sets allow no file outside it." }),
    version: z.string().optional().meta({ description: "409 `policy_changed` unless it is the saved one." }),
  })
  .meta({ id: "PolicyChange" });
export type PolicyChange = z.infer<typeof PolicyChange>;

const count = z.number().int();
const Verdicts = z.object({ allow: count, ask: count, deny: count });

export const RejectedCall = z.object({
  askId: z.string(),
  tool: z.string(),
  preview: z.string(),
  decision: z.enum(["rejected", "edited", "revoked"]).meta({ description: "How it was kept from running." }),
  by: Author.nullable(),
  at: Time,
  alreadyAllowed: z.boolean().meta({ description: "The saved policy allows it too." }),
});
export type RejectedCall = z.infer<typeof RejectedCall>;

export const Replay = z
  .object({
    replayed: count.meta({ description: "How many of the last week's approvals were judged again." }),
    truncated: z.boolean().meta({ description: "There were more than a replay takes." }),
    redacted: count.meta({ description: "Left out, since their arguments are erased." }),
    saved: Verdicts.meta({ description: "Their verdicts under the saved policy." }),
    proposed: Verdicts,
    changed: count.meta({ description: "How many get another verdict than under the saved policy." }),
    rejectedButAllowed: z.array(RejectedCall),
  })
  .meta({ id: "Replay" });
export type Replay = z.infer<typeof Replay>;

export const PolicyPreview = Policy.extend({
  version: z.string().meta({ description: "Of the saved policy. Send it with the change." }),
  replay: Replay,
});
export type PolicyPreview = z.infer<typeof PolicyPreview>;

export const TrialInput = ToolCall.extend({
  rules: ToolPolicy.optional().meta({ description: "To try in place of the saved rules." }),
});
export type TrialInput = z.infer<typeof TrialInput>;

export const Trial = z.object({
  verdict: ToolVerdict,
  rule: ToolRule.nullable(),
  pieces: z.array(PieceVerdict),
});
export type Trial = z.infer<typeof Trial>;
