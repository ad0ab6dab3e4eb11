// Apart from `errors.ts`, so that a command which only throws a problem need not load the schema library.
import { z } from "zod";
import { Ask } from "./ask.ts";
import { type ErrorCode, errorTable } from "./errors.ts";

export const FieldError = z.object({ path: z.string(), message: z.string() });
export type FieldError = z.infer<typeof FieldError>;

export const ProblemBody = z
  .object({
    status: z.number().int(),
    code: z.enum(Object.keys(errorTable) as [ErrorCode, ...ErrorCode[]]),
    title: z.string(),
    detail: z.string().meta({ description: "What to do next." }),
    reason: z.string().optional().meta({ description: "For programs, where one code has several causes." }),
    errors: z.array(FieldError).optional(),
    ask: Ask.optional().meta({ description: "With `already_settled`: the ask as it was settled." }),
    asks: z.array(Ask).optional().meta({ description: "With `task_blocked`: the open blockers." }),
  })
  .meta({ id: "Problem" });
export type ProblemBody = z.infer<typeof ProblemBody>;
