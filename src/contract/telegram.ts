import { z } from "zod";
import { healthFields } from "./delivery.ts";
import { Time } from "./values.ts";

export const TelegramInput = z.strictObject({
  botToken: z
    .string()
    .trim()
    .regex(/^[\w:-]{1,200}$/, "Paste the token exactly as @BotFather gave it."),
});
export type TelegramInput = z.infer<typeof TelegramInput>;

export const TelegramStatus = z
  .object({
    connected: z.boolean(),
    username: z.string().nullable().meta({ description: "The bot's, without the @." }),
    mode: z.enum(["webhook", "polling"]).nullable().meta({ description: "How updates reach the server." }),
    lastError: z.string().nullable().meta({ description: "What keeps them from it, if anything does." }),
  })
  .meta({ id: "TelegramStatus" });
export type TelegramStatus = z.infer<typeof TelegramStatus>;

export const PairingLink = z.object({
  url: z.string().meta({ description: "Opens a private chat with the bot, and pairs it. It works once." }),
  command: z.string().meta({ description: "Send this in a forum topic to pair that instead." }),
  expiresAt: Time,
});
export type PairingLink = z.infer<typeof PairingLink>;

export const Pairing = z
  .object({
    id: z.string(),
    memberId: z.string(),
    user: z.string().meta({ description: "The Telegram account that may answer." }),
    group: z.string().nullable().meta({ description: "The group's title, or null for a private chat." }),
    topicId: z.number().int().nullable(),
    ...healthFields,
    createdAt: Time,
  })
  .meta({ id: "Pairing" });
export type Pairing = z.infer<typeof Pairing>;
