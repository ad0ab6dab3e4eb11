import { and, eq, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import type { Page, PageQuery } from "../contract/values.ts";
import type { Records, Write } from "./database.ts";
import { newestFirst, olderThan, paged } from "./paging.ts";
import { destinations } from "./schema/destinations.ts";

export type Destination = typeof destinations.$inferSelect;

export const healthy = { disabledAt: null, failingSince: null, lastError: null };

export function findDestination(db: Records, id: string): Promise<Destination | undefined> {
  return db.select().from(destinations).where(eq(destinations.id, id)).get();
}

export function destinationsAt(db: Records, channel: string, address: string): Promise<Destination[]> {
  return db
    .select()
    .from(destinations)
    .where(and(eq(destinations.channel, channel), eq(destinations.address, address)));
}

export function destinationsOf(db: Records, memberId: string, channels: string[]): Promise<Destination[]> {
  return db
    .select()
    .from(destinations)
    .where(and(eq(destinations.memberId, memberId), inArray(destinations.channel, channels)));
}

/** A channel's destinations: one member's, or with null everyone's. */
export async function pageOfDestinations<Item>(
  db: Records,
  { channel, memberId }: { channel: string; memberId: string | null },
  { cursor, limit }: PageQuery,
  view: (destination: Destination) => Item,
): Promise<Page<Item>> {
  const rows = await db
    .select()
    .from(destinations)
    .where(
      and(
        eq(destinations.channel, channel),
        memberId === null ? undefined : eq(destinations.memberId, memberId),
        olderThan(destinations, cursor),
      ),
    )
    .orderBy(...newestFirst(destinations))
    .limit(limit + 1);
  return paged(rows, limit, view);
}

export function failingDestinations(db: Records): Promise<Destination[]> {
  return db
    .select()
    .from(destinations)
    .where(and(isNull(destinations.disabledAt), isNotNull(destinations.failingSince)))
    .limit(100);
}

export function addDestination(db: Records, destination: Destination): Write {
  return db.insert(destinations).values(destination);
}

export function changeDestination(db: Records, id: string, change: Partial<Destination>): Write {
  return db.update(destinations).set(change).where(eq(destinations.id, id));
}

/** Sets these keys of its `config`, or with null removes them, and undoes no other request's change to the rest. */
export function patchDestinationConfig(db: Records, id: string, patch: object): Write {
  const config = sql`json_patch(${destinations.config}, ${JSON.stringify(patch)})`;
  return db.update(destinations).set({ config }).where(eq(destinations.id, id));
}

export function deleteDestination(db: Records, id: string): Write {
  return db.delete(destinations).where(eq(destinations.id, id));
}
