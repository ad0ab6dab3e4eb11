import { z } from "zod";
import { ToolCall } from "./ask-request.ts";
import { limits } from "./limits.ts";
import { Route } from "./route.ts";
import { AnyJson, DisplayName, filled, Name } from "./values.ts";

export const ToolVerdict = z.enum(["allow", "ask", "deny"]);
export type ToolVerdict = z.infer<typeof ToolVerdict>;

export const Risk = z.enum(["secrets", "options", "settings"]);
export type Risk = z.infer<typeof Risk>;

const path = Name.meta({ description: "An argument's name. Dots lead into objects and lists." });
export const Folder = filled(limits.questionChars).refine(
  (folder) => /^(\/|[A-Za-z]:[\\/])/.test(folder),
  "Must be an absolute path, such as /repo/src.",
);
const Pattern = filled(limits.questionChars);
const Value = AnyJson.refine((value) => value !== undefined, "Required.");

export const Condition = z
  .discriminatedUnion("op", [
    z.strictObject({ path, op: z.literal("eq"), value: Value }),
    z.strictObject({ path, op: z.literal("in"), value: z.array(AnyJson) }),
    z.strictObject({ path, op: z.literal("glob"), value: z.string() }),
    z.strictObject({ path, op: z.enum(["lt", "lte", "gt", "gte"]), value: z.number() }),
    z.strictObject({ path, op: z.enum(["under", "within"]), value: Folder }),
    z.strictObject({ path, op: z.literal("command"), value: z.union([Pattern, z.array(Pattern).min(1)]) }),
    z.strictObject({ path, op: z.literal("risk"), value: Risk }),
  ])
  .meta({ id: "Condition" });
export type Condition = z.infer<typeof Condition>;

export const ToolRule = z
  .strictObject({
    name: DisplayName.optional().meta({ description: "What people call this rule." }),
    tool: Name.meta({
      description:
        "A tool's name. `*` stands for any run of characters. With `when`, `@shell`, `@read` and `@edit` stand for those tools of every known coding agent.",
    }),
    arguments: z
      .record(z.string(), AnyJson)
      .optional()
      .meta({ description: "Arguments that must have exactly these values for the rule to match." }),
    when: z.array(Condition).max(limits.ruleConditions).optional().meta({ description: "All must hold." }),
    verdict: ToolVerdict,
    route: Route.optional(),
    reason: filled(limits.descriptionChars)
      .optional()
      .meta({ description: "Told to the model on a denial." }),
  })
  .meta({ id: "ToolRule" });
export type ToolRule = z.infer<typeof ToolRule>;

export const ToolPolicy = z
  .array(ToolRule)
  .max(limits.toolRules)
  .refine((rules) => JSON.stringify(rules).length <= limits.contextBytes, "Too large: the limit is 64 KiB.")
  .superRefine((rules, context) => {
    for (const [index, { route, verdict }] of rules.entries()) {
      const message = 'Only a rule whose verdict is "ask" takes a route.';
      if (route && verdict !== "ask") context.addIssue({ code: "custom", path: [index, "route"], message });
    }
  })
  .meta({ description: "The first rule that matches decides. With no match, the verdict is `ask`." });
export type ToolPolicy = z.infer<typeof ToolPolicy>;

export const PolicySource = z.enum(["workspace", "agent"]);
export type PolicySource = z.infer<typeof PolicySource>;

export const PieceVerdict = z
  .object({
    text: z.string().nullable().meta({ description: "One simple command, or null for the whole call." }),
    verdict: ToolVerdict,
    rule: ToolRule.nullable().meta({ description: "Null if no rule matched." }),
    source: PolicySource.nullable(),
    index: z.number().int().nullable().meta({ description: "The rule's place in its policy, from 0." }),
    doubt: z.boolean().meta({ description: "It is asked because it could not be judged." }),
    note: z.string().nullable().meta({ description: "What was in doubt, or why no rule could allow it." }),
  })
  .meta({ id: "PieceVerdict" });
export type PieceVerdict = z.infer<typeof PieceVerdict>;

export const ClassifyInput = ToolCall.extend({
  session: Name.optional().meta({ description: "The name of the session that makes the call." }),
  record: z.boolean().optional().meta({ description: "Record the call if it is allowed or denied." }),
  explain: z.boolean().optional().meta({ description: "Say how each piece was judged." }),
});
export type ClassifyInput = z.infer<typeof ClassifyInput>;

export const ToolClassification = z.object({
  verdict: ToolVerdict,
  rule: ToolRule.nullable(),
  pieces: z.array(PieceVerdict).optional().meta({ description: "With `explain`." }),
});
export type ToolClassification = z.infer<typeof ToolClassification>;

/** A call that a rule allowed or denied, as its session's timeline shows it. */
export const JudgedCall = z
  .object({
    tool: z.string(),
    rule: ToolRule,
    source: PolicySource,
    argumentsSha256: z.string().meta({ description: "In hex, of the arguments in RFC 8785 form." }),
    preview: z
      .string()
      .meta({ description: "The start of its command, path or arguments, with credentials masked." }),
  })
  .meta({ id: "JudgedCall" });
export type JudgedCall = z.infer<typeof JudgedCall>;

export const PolicyWarnings = z
  .array(z.string())
  .optional()
  .meta({ description: "When a `toolPolicy` is saved: what in it is probably not meant." });
