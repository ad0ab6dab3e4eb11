import { z } from "zod";
import { limits } from "./limits.ts";
import { AnyJson, Name } from "./values.ts";

export const ToolVerdict = z.enum(["allow", "ask", "deny"]);
export type ToolVerdict = z.infer<typeof ToolVerdict>;

export const ToolRule = z
  .strictObject({
    tool: Name.meta({ description: "A tool's name. `*` stands for any run of characters." }),
    arguments: z
      .record(z.string(), AnyJson)
      .optional()
      .meta({ description: "Arguments that must have exactly these values for the rule to match." }),
    verdict: ToolVerdict,
  })
  .meta({ id: "ToolRule" });
export type ToolRule = z.infer<typeof ToolRule>;

export const ToolPolicy = z
  .array(ToolRule)
  .max(limits.toolRules)
  .refine((rules) => JSON.stringify(rules).length <= limits.contextBytes, "Too large: the limit is 64 KiB.")
  .meta({ description: "The first rule that matches decides. With no match, the verdict is `ask`." });
export type ToolPolicy = z.infer<typeof ToolPolicy>;

export const ToolClassification = z.object({ verdict: ToolVerdict, rule: ToolRule.nullable() });
export type ToolClassification = z.infer<typeof ToolClassification>;
