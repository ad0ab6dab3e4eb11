import { PersonalChannel, type Preferences, type PreferencesChange } from "../contract/notifications.ts";
import { dismissCouriers } from "../delivery/courier/stub.ts";
import { recordsOf } from "../records/database.ts";
import { destinationsOf } from "../records/destinations.ts";
import { preferencesOf, writePreferences } from "../records/preferences.ts";
import { administer, type Context } from "./context.ts";
import { requireKeeper } from "./destinations.ts";

const ownDestinations = (context: Context) =>
  destinationsOf(recordsOf(context.env), requireKeeper(context).id, PersonalChannel.options);

export function readPreferences(context: Context): Promise<Preferences> {
  return preferencesOf(recordsOf(context.env), requireKeeper(context).id);
}

/** The channels on which the caller has a device, a chat or an address. */
export async function channelsInUse(context: Context): Promise<PersonalChannel[]> {
  const own = await ownDestinations(context);
  return PersonalChannel.options.filter((name) => own.some(({ channel }) => channel === name));
}

export async function changePreferences(context: Context, change: PreferencesChange): Promise<Preferences> {
  const { env, actor } = context;
  const stored = await readPreferences(context);
  const preferences = { ...stored, ...change, channels: { ...stored.channels, ...change.channels } };
  await administer(context, { type: "notifications.changed", subject: actor.id }, [
    writePreferences(recordsOf(env), actor.id, preferences),
  ]);
  // What was held back under the old preferences is judged again.
  await dismissCouriers(env, await ownDestinations(context));
  return preferences;
}
