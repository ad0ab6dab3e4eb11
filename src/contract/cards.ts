import { z } from "zod";
import { Ask } from "./ask.ts";
import { ListWarnings, Time, WaitQuery } from "./values.ts";

export const CardsQuery = WaitQuery.extend({
  seen: z.string().optional().meta({ description: "The last `revision`. The wait is for another." }),
});
export type CardsQuery = z.infer<typeof CardsQuery>;

export const Cards = z
  .object({
    items: z.array(Ask).meta({ description: "The pending asks and the last settled ones, oldest first." }),
    revision: z.string(),
    now: Time,
    readerId: z.string(),
    session: z
      .object({ id: z.string(), lastSeq: z.number().int() })
      .nullable()
      .meta({ description: "Of an embed link: the session whose timeline it reads." }),
    undoSeconds: z.number().meta({ description: "How long the reader likes to have for an undo." }),
    withoutRemarks: z.boolean().meta({ description: "The reader's comment or edit would be refused." }),
    warnings: ListWarnings,
  })
  .meta({ id: "Cards" });
export type Cards = z.infer<typeof Cards>;
