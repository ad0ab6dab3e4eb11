import { z } from "zod";
import { Ask } from "./ask.ts";
import { healthFields } from "./delivery.ts";
import { Session } from "./session.ts";
import { DueResume, Task } from "./task.ts";
import { Time } from "./values.ts";

export const WebhookType = z.enum([
  "ask.created",
  "ask.settled",
  "ask.consumed",
  "ask.executed",
  "session.ended",
  "task.blocked",
  "task.unblocked",
  "task.resume",
  "task.completed",
  "task.cancelled",
]);
export type WebhookType = z.infer<typeof WebhookType>;

const event = <const Type extends string, Data extends z.ZodType>(types: Type[], data: Data) =>
  z.object({ type: z.enum(types), timestamp: Time, data });

export const WebhookEvent = z.discriminatedUnion("type", [
  event(["ask.created", "ask.settled", "ask.consumed", "ask.executed"], Ask),
  event(["session.ended"], Session),
  event(["task.blocked", "task.unblocked", "task.completed", "task.cancelled"], Task),
  event(["task.resume"], DueResume.extend({ brief: z.string() })),
  event(["webhook.test"], z.object({ webhookId: z.string() })),
]);
export type WebhookEvent = z.infer<typeof WebhookEvent>;

export const WebhookFormat = z.enum(["standard", "github"]);
export type WebhookFormat = z.infer<typeof WebhookFormat>;

export const Webhook = z
  .object({
    id: z.string(),
    url: z.string(),
    events: z.array(WebhookType),
    agentId: z.string().nullable().meta({ description: "Null for every agent." }),
    memberId: z.string().meta({ description: "It hears only what this member may see." }),
    enabled: z.boolean(),
    format: WebhookFormat,
    headerNames: z
      .array(z.string())
      .meta({ description: "Of its own headers. Their values are never shown." }),
    ...healthFields,
    warning: z
      .string()
      .nullable()
      .meta({ description: "Why it hears less than it was made to, or nothing." }),
    previousSecretUntil: Time.nullable().meta({ description: "Until then, the old secret signs too." }),
    createdAt: Time,
  })
  .meta({ id: "Webhook" });
export type Webhook = z.infer<typeof Webhook>;

export const WebhookDetail = Webhook.extend({
  waiting: z
    .number()
    .int()
    .meta({ description: "Events not yet delivered. Disabling or deleting drops them." }),
});
export type WebhookDetail = z.infer<typeof WebhookDetail>;

export const WebhookWithSecret = z.object({ webhook: Webhook, secret: z.string() });
export type WebhookWithSecret = z.infer<typeof WebhookWithSecret>;

const Events = z.array(WebhookType).min(1, "Name at least one event, or leave it out for all.").max(100);

const OwnHeaders = z
  .record(z.string(), z.string())
  .meta({ description: "Sent with every request, such as a token. A change replaces them all." });

export const WebhookInput = z.strictObject({
  url: z.string(),
  events: Events.nullish().meta({ description: "Default: all." }),
  agentId: z.string().nullish().meta({ description: "Only an admin may leave it out." }),
  headers: OwnHeaders.nullish(),
  format: WebhookFormat.nullish().meta({
    description: "`github` shapes the body for `repository_dispatch`.",
  }),
});
export type WebhookInput = z.infer<typeof WebhookInput>;

export const WebhookChange = z
  .strictObject({
    url: z.string(),
    events: Events,
    enabled: z.boolean(),
    headers: OwnHeaders,
    format: WebhookFormat,
  })
  .partial();
export type WebhookChange = z.infer<typeof WebhookChange>;

export const RotationInput = z.strictObject({
  overlapSeconds: z
    .number()
    .int()
    .min(0)
    .max(7 * 86_400)
    .default(86_400)
    .meta({ description: "How long the old secret goes on signing beside the new one." }),
});
export type RotationInput = z.infer<typeof RotationInput>;
