import { z } from "zod";
import { Ask } from "./ask.ts";
import { Decision } from "./decision.ts";
import { limits } from "./limits.ts";
import { ProblemBody } from "./problem-body.ts";

export const DecisionsInput = z.strictObject({
  items: z
    // A decision that is not valid is refused on its own, and does not stop the others.
    .array(z.strictObject({ askId: z.string(), decision: z.union([Decision, z.unknown()]) }))
    .min(1)
    .max(limits.decisions),
});
export type DecisionsInput = z.infer<typeof DecisionsInput>;

export const DecisionResult = z.object({
  askId: z.string(),
  status: z.number().int().meta({ description: "The HTTP status that deciding it alone would have had." }),
  ask: Ask.optional(),
  problem: ProblemBody.optional(),
});
export type DecisionResult = z.infer<typeof DecisionResult>;

export const DecisionResults = z.object({ items: z.array(DecisionResult) });
