import { z } from "zod";
import { limits } from "./limits.ts";
import { ToolPolicy } from "./tool-policy.ts";
import { Door, Named, Time } from "./values.ts";

export const DefaultDeadline = z
  .number()
  .min(1)
  .max(limits.deadlineSeconds)
  .nullable()
  .meta({ description: "Seconds, for questions and approvals that set no deadline." });

const Origin = z
  .string()
  .max(limits.nameChars)
  .regex(
    /^https?:\/\/[a-z0-9.-]+(:\d{1,5})?$/,
    "Give an origin with no path, such as https://app.example.com.",
  );

export const Settings = z
  .strictObject({
    questionsEnabled: z.boolean(),
    defaultExpiresIn: DefaultDeadline,
    doors: z.array(Door).min(1).meta({ description: "The doors through which an ask may be settled." }),
    retentionDays: z.number().positive().max(36_500).nullable(),
    toolPolicy: ToolPolicy,
    embedOrigins: z
      .array(Origin)
      .max(20)
      .meta({ description: "The origins whose pages may frame an embed link, and call the API." }),
  })
  .meta({ id: "Settings" });
export type Settings = z.infer<typeof Settings>;

export const SettingsInput = Settings.partial();
export type SettingsInput = z.infer<typeof SettingsInput>;

export const SettingsPreview = z.object({
  erases: z
    .object({ asks: z.number().int(), sessions: z.number().int() })
    .nullable()
    .meta({ description: "What is already past a shorter retention. Null if it is no shorter." }),
  lockedOut: z.array(Named).meta({ description: "The members who could use none of the new doors." }),
});
export type SettingsPreview = z.infer<typeof SettingsPreview>;

export const defaultSettings: Settings = {
  questionsEnabled: true,
  defaultExpiresIn: null,
  // Connecting Slack adds it, unless a list is stored.
  doors: Door.options.filter((door) => door !== "slack"),
  retentionDays: null,
  toolPolicy: [],
  embedOrigins: [],
};

export const Lag = z.object({
  source: z.string().meta({ description: "The session or task whose outbox is behind, or `courier`." }),
  destination: z.string(),
  since: Time,
  error: z.string(),
});
export type Lag = z.infer<typeof Lag>;

export const ExportQuery = z.object({
  limit: z.coerce.number().int().min(1).max(limits.pageSize).optional().meta({
    description:
      "Asks for one part, of at most this many records. Its last line has the type `next` or `end`.",
  }),
  cursor: z.string().max(4096).optional().meta({ description: "The `data.cursor` of a `next` line." }),
});
export type ExportQuery = z.infer<typeof ExportQuery>;
