import { z } from "zod";
import { limits } from "./limits.ts";
import { Remember } from "./standing-approval.ts";
import { bytes, chars, jsonWithin, Name, PersonText } from "./values.ts";

const Remark = chars(limits.personTextChars).nullish();

export const AnswerInput = z.strictObject({
  selected: z.array(z.string()).max(limits.options).nullish().meta({ description: "Option ids." }),
  text: Remark.meta({ description: "The answer itself, or a remark beside a selection." }),
  skipped: z.boolean().nullish(),
});
export type AnswerInput = z.infer<typeof AnswerInput>;

const shared = {
  comment: Remark.meta({ description: "Always reaches the agent." }),
  sessionId: z.string().optional().meta({ description: "A parent agent's own session." }),
  undoSeconds: z
    .number()
    .min(0)
    .max(limits.undoSeconds)
    .optional()
    .meta({ description: "It takes effect after this long, and until then its author can undo it." }),
};

export const Decision = z
  .discriminatedUnion("action", [
    z.strictObject({
      action: z.literal("answer"),
      answers: z.record(z.string(), AnswerInput).optional().meta({ description: "By question id." }),
      text: Remark.meta({ description: "The answer to an assist." }),
      ...shared,
    }),
    z.strictObject({ action: z.literal("skip"), ...shared }),
    z.strictObject({
      action: z.literal("approve"),
      arguments: jsonWithin(limits.argumentsBytes).optional(),
      remember: Remember.optional(),
      ...shared,
    }),
    z.strictObject({ action: z.literal("reject"), ...shared }),
    z.strictObject({ action: z.literal("provide"), value: bytes(limits.secretBytes), ...shared }),
    z.strictObject({ action: z.literal("acknowledge"), ...shared }),
  ])
  .meta({ id: "Decision" });
export type Decision = z.infer<typeof Decision>;

export const CancelInput = z.strictObject({ comment: Remark });
export type CancelInput = z.infer<typeof CancelInput>;

export const AskBackInput = z.strictObject({ text: PersonText });

export const Receipt = z.strictObject({
  digest: Name,
  claim: Name.optional().meta({ description: "A fresh random value. Required to run an approved call." }),
});
export type Receipt = z.infer<typeof Receipt>;

export const ResultInput = z.strictObject({
  claim: Name.meta({ description: "The one that took the approval." }),
  ok: z.boolean(),
  summary: z
    .string()
    .nullish()
    .meta({ description: `Cut to ${limits.resultChars} characters, with credentials masked.` }),
});
export type ResultInput = z.infer<typeof ResultInput>;

export const ReviewInput = z.strictObject({
  action: z.enum(["pass", "refuse"]),
  version: z.number().int().optional().meta({ description: "The version reviewed. Any other is refused." }),
});
export type ReviewInput = z.infer<typeof ReviewInput>;

export const ReleaseInput = z.strictObject({ sessionId: z.string() });

export const ReleasedSecret = z.object({ name: z.string(), value: z.string() });
export type ReleasedSecret = z.infer<typeof ReleasedSecret>;
