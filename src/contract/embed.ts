import { z } from "zod";
import { Scope } from "./access.ts";
import { Time } from "./values.ts";

export const EmbedInput = z.strictObject({
  memberId: z.string().optional().meta({ description: "Who will see and answer. The caller, if left out." }),
  scope: Scope.exclude(["admin"]).default("approve"),
  expiresIn: z.number().min(1).max(3600).default(900).meta({ description: "Seconds." }),
});
export type EmbedInput = z.infer<typeof EmbedInput>;

export const EmbedLink = z
  .object({
    id: z.string().meta({ description: "The member can revoke it by this id, like a token." }),
    url: z.string().meta({ description: "The `src` of an iframe." }),
    token: z
      .string()
      .meta({ description: "The same access as a bearer token, for a front end of your own." }),
    expiresAt: Time,
  })
  .meta({ id: "EmbedLink" });
export type EmbedLink = z.infer<typeof EmbedLink>;
