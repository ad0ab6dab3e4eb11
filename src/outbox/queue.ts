import { and, asc, count, eq, lte, min, sql } from "drizzle-orm";
import type { ObjectDatabase } from "../storage/database.ts";
import { prepared } from "../storage/prepared.ts";
import type { Batch, Destination, DestinationKind } from "./messages.ts";
import { outbox } from "./schema.ts";

/** These keep one batch within D1's 50 queries an invocation, and far from the Worker's memory. */
const BATCH_MESSAGES = 40;
const BATCH_WEIGHT = 1_000_000;

const { placeholder } = sql;
const toAddress = eq(outbox.destination, placeholder("address"));

/** A destination as it is stored, and as admins are shown it. */
export const addressOf = ({ to, id }: Destination): string => (id ? `${to}:${id}` : to);

export const append = prepared((db) =>
  db.insert(outbox).values({
    destination: placeholder("address"),
    message: placeholder("body"),
    weight: placeholder("weight"),
    dueAt: placeholder("dueAt"),
  }),
);

export const oldest = prepared((db) =>
  db.select().from(outbox).where(toAddress).orderBy(asc(outbox.id)).limit(placeholder("limit")),
);

export const countQueued = prepared((db) => db.select({ queued: count() }).from(outbox).where(toAddress));

export const removeThrough = prepared((db) =>
  db.delete(outbox).where(and(toAddress, lte(outbox.id, placeholder("id")))),
);

export const waitingLanes = prepared((db) =>
  db
    .select({ address: outbox.destination, dueAt: min(outbox.dueAt) })
    .from(outbox)
    .groupBy(outbox.destination),
);

export function nextBatch<Kind extends DestinationKind>(database: ObjectDatabase, address: string) {
  let weight = 0;
  const rows = oldest(database)
    .all({ address, limit: BATCH_MESSAGES })
    .filter((row, index) => {
      weight += row.weight;
      return index === 0 || weight <= BATCH_WEIGHT;
    });
  const [to, id = ""] = address.split(":");
  // Only `append` writes these rows, and it is given typed messages.
  const batch = { to, id, bodies: rows.map(({ message }) => message) } as Batch<Kind>;
  return rows[0] && { batch, dueAt: rows[0].dueAt, lastId: rows.at(-1)?.id };
}

/** The oldest of the object's events that a queued message still names. */
export function oldestEventQueued({ db }: ObjectDatabase): number | null {
  const seq = sql<number | null>`min(value)`;
  return db.select({ seq }).from(sql`${outbox}, json_each(${outbox.message}, '$.events')`).get()?.seq ?? null;
}
