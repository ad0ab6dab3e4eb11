import { z } from "zod";

export const OfferId = z.enum(["exact", "command", "folder", "tool"]);
export type OfferId = z.infer<typeof OfferId>;

export const Offer = z
  .object({ id: OfferId, label: z.string().meta({ description: "What would be covered, in plain words." }) })
  .meta({ id: "Offer" });
export type Offer = z.infer<typeof Offer>;
