import { z } from "zod";
import { healthFields } from "./delivery.ts";
import { Time } from "./values.ts";

const Pasted = z
  .string()
  .trim()
  .regex(/^[\w.:-]{1,500}$/, "Paste it exactly as Slack shows it.");

export const SlackInput = z
  .strictObject({
    botToken: Pasted.refine(
      (token) => !token.startsWith("xapp-"),
      "That is an app-level token. The bot token starts with xoxb-.",
    ),
    signingSecret: Pasted.optional().meta({ description: "To connect by HTTP." }),
    appToken: Pasted.optional().meta({ description: "To connect by Socket Mode." }),
  })
  .refine(({ signingSecret, appToken }) => (signingSecret === undefined) !== (appToken === undefined), {
    path: ["signingSecret"],
    error: "Give either `signingSecret`, for HTTP, or `appToken`, for Socket Mode.",
  });
export type SlackInput = z.infer<typeof SlackInput>;

export const SlackMode = z.enum(["http", "socket"]);
export type SlackMode = z.infer<typeof SlackMode>;

export const SlackStatus = z
  .object({
    connected: z.boolean(),
    team: z.string().nullable().meta({ description: "The Slack workspace's name." }),
    mode: SlackMode.nullable().meta({ description: "How presses and commands reach the server." }),
    lastError: z
      .string()
      .nullable()
      .meta({ description: "What keeps the socket from opening, if anything." }),
  })
  .meta({ id: "SlackStatus" });
export type SlackStatus = z.infer<typeof SlackStatus>;

export const SlackManifestQuery = z.object({
  mode: SlackMode.optional().meta({ description: "By default, the one that suits this server." }),
});

export const SlackManifest = z.object({ mode: SlackMode, manifest: z.record(z.string(), z.unknown()) });
export type SlackManifest = z.infer<typeof SlackManifest>;

export const SlackPairingCommand = z.object({
  command: z.string().meta({ description: "Send this anywhere in Slack. It works once." }),
  expiresAt: Time,
});
export type SlackPairingCommand = z.infer<typeof SlackPairingCommand>;

export const SlackPairing = z
  .object({
    id: z.string(),
    memberId: z.string(),
    user: z.string().meta({ description: "The Slack account that may answer." }),
    ...healthFields,
    createdAt: Time,
  })
  .meta({ id: "SlackPairing" });
export type SlackPairing = z.infer<typeof SlackPairing>;

export const SlackChannelInput = z.strictObject({
  groupId: z.string(),
  channel: z
    .string()
    .trim()
    .regex(/^#?[^\s#@]{1,80}$/, "Give a channel's name, such as #refunds, or its id.")
    .meta({ description: "Its name or its id. All of its readers will see the group's cards." }),
});
export type SlackChannelInput = z.infer<typeof SlackChannelInput>;

export const SlackChannel = z
  .object({ id: z.string(), groupId: z.string(), channel: z.string(), ...healthFields, createdAt: Time })
  .meta({ id: "SlackChannel" });
export type SlackChannel = z.infer<typeof SlackChannel>;
