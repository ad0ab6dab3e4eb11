import { and, eq, sql } from "drizzle-orm";
import { defaultSettings, type Settings } from "../contract/workspace.ts";
import type { Records, Write } from "./database.ts";
import { settings } from "./schema/access.ts";

const WORKSPACE = "workspace";

const withKey = (area: string, key: string) => and(eq(settings.area, area), eq(settings.key, key));

/** In any query: the workspace's changed settings, as a JSON object. */
export const settingsColumn = sql<string>`(select json_group_object(key, json(value)) from settings where area = 'workspace')`;

export function settingsFrom(column: string): Settings {
  return { ...defaultSettings, ...JSON.parse(column) };
}

export async function storedSettings(db: Records): Promise<Settings> {
  const row = await db.get<{ changed: string }>(sql`select ${settingsColumn} as changed`);
  return settingsFrom(row.changed);
}

export function writeValue(db: Records, area: string, key: string, value: unknown): Write {
  const stored = { value: JSON.stringify(value) };
  return db
    .insert(settings)
    .values({ area, key, ...stored })
    .onConflictDoUpdate({ target: [settings.area, settings.key], set: stored });
}

export function writeOrDeleteValue(db: Records, area: string, key: string, value: object | null): Write {
  return value ? writeValue(db, area, key, value) : db.delete(settings).where(withKey(area, key));
}

/** A workspace that has chosen its doors keeps them. */
export function writeDoorsIfUnset(db: Records, doors: Settings["doors"]): Write {
  return db
    .insert(settings)
    .values({ area: WORKSPACE, key: "doors", value: JSON.stringify(doors) })
    .onConflictDoNothing();
}

export async function readValue<Value>(db: Records, area: string, key: string): Promise<Value | null> {
  const row = await db.select().from(settings).where(withKey(area, key)).get();
  return row ? JSON.parse(row.value) : null;
}

export function writeSettings(db: Records, changes: Partial<Settings>): Write[] {
  return Object.entries(changes).map(([key, value]) => writeValue(db, WORKSPACE, key, value));
}

/** A value that is made on first need. If two requests race to make it, both get the one that was stored first. */
export async function valueOrFirst<Value>(
  db: Records,
  area: string,
  key: string,
  make: () => Promise<Value>,
): Promise<Value> {
  const known = await readValue<Value>(db, area, key);
  if (known) return known;
  await db
    .insert(settings)
    .values({ area, key, value: JSON.stringify(await make()) })
    .onConflictDoNothing();
  return valueOrFirst(db, area, key, make);
}
