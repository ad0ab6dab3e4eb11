import { and, asc, count, eq, lte, min, sql } from "drizzle-orm";
import { prepared } from "../storage/prepared.ts";
import { outbox } from "./schema.ts";

const { placeholder } = sql;
const toDestination = eq(outbox.destination, placeholder("destination"));

export const append = prepared((db) =>
  db.insert(outbox).values({
    destination: placeholder("destination"),
    message: placeholder("message"),
    weight: placeholder("weight"),
    dueAt: placeholder("dueAt"),
  }),
);

export const firstLetters = prepared((db) =>
  db.select().from(outbox).where(toDestination).orderBy(asc(outbox.id)).limit(placeholder("limit")),
);

export const countLetters = prepared((db) =>
  db.select({ letters: count() }).from(outbox).where(toDestination),
);

export const removeThrough = prepared((db) =>
  db.delete(outbox).where(and(toDestination, lte(outbox.id, placeholder("id")))),
);

export const waitingLanes = prepared((db) =>
  db
    .select({ destination: outbox.destination, dueAt: min(outbox.dueAt) })
    .from(outbox)
    .groupBy(outbox.destination),
);
