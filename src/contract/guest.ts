import { z } from "zod";
import { limits } from "./limits.ts";
import { DisplayName, Name, Time } from "./values.ts";

/** Votes, decisions and the audit log know their authors by id, so a guest's must not pass for anyone else's. */
export const GuestId = Name.refine(
  (id) => !/^((mem|agt)_[a-z2-7]{16}$|group:)/i.test(id),
  "This looks like one of Holdpoint's members, agents or groups. Give the id that your product has for the guest.",
).meta({ maxLength: limits.nameChars, examples: ["cust_42"] });

export const GuestLinkInput = z.strictObject({
  guest: GuestId,
  name: DisplayName.optional().meta({ description: "Goes on their answers. By default, their id." }),
  expiresIn: z.number().min(1).max(limits.deadlineSeconds).default(3600).meta({ description: "Seconds." }),
});
export type GuestLinkInput = z.infer<typeof GuestLinkInput>;

export const GuestLink = z
  .object({
    url: z.string().meta({ description: "A page with the guest's cards." }),
    token: z.string().meta({ description: "The same access as a bearer token." }),
    expiresAt: Time,
  })
  .meta({ id: "GuestLink" });
export type GuestLink = z.infer<typeof GuestLink>;
