import { z } from "zod";
import { healthFields } from "./delivery.ts";
import { Time } from "./values.ts";

/** The channels that reach one person, and so follow their preferences. */
export const PersonalChannel = z.enum(["push", "telegram", "slack", "email"]);
export type PersonalChannel = z.infer<typeof PersonalChannel>;

const MINUTES_IN_A_WEEK = 7 * 24 * 60;

const ClockTime = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, 'Give a 24-hour time, such as "07:30".');

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    // A bare offset would not follow daylight saving.
    return /^[a-z]/i.test(timeZone);
  } catch {
    return false;
  }
}

const QuietHours = z
  .strictObject({
    from: ClockTime,
    to: ClockTime,
    timeZone: z.string().max(64).refine(isTimeZone, 'Give a time zone by name, such as "Europe/Berlin".'),
    allowEscalations: z.boolean().default(false),
  })
  .refine(({ from, to }) => from !== to, { path: ["to"], error: "Must differ from the start." });
export type QuietHours = z.infer<typeof QuietHours>;

export const Preferences = z
  .strictObject({
    channels: z.record(PersonalChannel, z.boolean()),
    emailAfterMinutes: z.number().int().min(0).max(MINUTES_IN_A_WEEK),
    quietHours: QuietHours.nullable(),
  })
  .meta({ id: "NotificationPreferences" });
export type Preferences = z.infer<typeof Preferences>;

export const PreferencesChange = z
  .strictObject({ ...Preferences.shape, channels: z.partialRecord(PersonalChannel, z.boolean()) })
  .partial();
export type PreferencesChange = z.infer<typeof PreferencesChange>;

export const defaultPreferences: Preferences = {
  channels: { push: true, telegram: true, slack: true, email: true },
  emailAfterMinutes: 0,
  quietHours: null,
};

export const MailAddress = z
  .string()
  .trim()
  .max(254)
  .regex(z.regexes.html5Email, "Give one email address, such as ada@example.com.");

export const EmailServerInput = z.strictObject({
  url: z
    .string()
    .trim()
    .max(2048)
    .meta({ examples: ["smtps://USER:PASSWORD@smtp.example.com"] }),
  from: z
    .string()
    .trim()
    .max(320)
    .meta({ examples: ["Holdpoint <holdpoint@example.com>"] }),
});
export type EmailServerInput = z.infer<typeof EmailServerInput>;

export const EmailServer = z
  .object({ connected: z.boolean(), from: z.string().nullable(), ...healthFields })
  .meta({ id: "EmailServer" });
export type EmailServer = z.infer<typeof EmailServer>;

export const OwnEmailInput = z.strictObject({ address: MailAddress });
export type OwnEmailInput = z.infer<typeof OwnEmailInput>;

export const EmailConfirmation = z.strictObject({
  code: z.string().trim().max(200).meta({ description: "The last part of the link in the mail." }),
});

export const OwnEmail = z
  .object({ address: z.string().nullable(), confirmedAt: Time.nullable(), ...healthFields })
  .meta({ id: "OwnEmail" });
export type OwnEmail = z.infer<typeof OwnEmail>;
