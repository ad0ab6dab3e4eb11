import { z } from "zod";
import { ListWarnings, Name, WaitQuery } from "./values.ts";

export const NewsItem = z.object({
  seq: z.number().int(),
  type: z.enum(["message", "mention", "child_question", "outcome"]),
  askId: z.string().optional(),
  text: z.string().meta({ description: "Plain text, ready to hand to a model." }),
});
export type NewsItem = z.infer<typeof NewsItem>;

export const News = z
  .object({
    items: z.array(NewsItem),
    through: z.number().int().meta({ description: "Send this to /v1/news/heard once the model has them." }),
    warnings: ListWarnings,
  })
  .meta({ id: "News" });
export type News = z.infer<typeof News>;

export const NewsQuery = WaitQuery.extend({ session: Name });

export const HeardInput = z.strictObject({ session: Name, through: z.number().int().min(0) });
export type HeardInput = z.infer<typeof HeardInput>;
