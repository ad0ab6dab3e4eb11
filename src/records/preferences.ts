import { defaultPreferences, type Preferences } from "../contract/notifications.ts";
import type { Records, Write } from "./database.ts";
import { readValue, writeValue } from "./settings.ts";

const AREA = "preferences";

export async function preferencesOf(db: Records, memberId: string): Promise<Preferences> {
  const stored = await readValue<Preferences>(db, AREA, memberId);
  return {
    ...defaultPreferences,
    ...stored,
    channels: { ...defaultPreferences.channels, ...stored?.channels },
  };
}

export function writePreferences(db: Records, memberId: string, preferences: Preferences): Write {
  return writeValue(db, AREA, memberId, preferences);
}
