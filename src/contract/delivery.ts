import { z } from "zod";
import { Time } from "./values.ts";

/** How a webhook, a device or a chat is doing. */
export const healthFields = {
  failingSince: Time.nullable().meta({
    description: "Null if the last attempt succeeded, or none was made.",
  }),
  lastError: z.string().nullable(),
};

export const DeliveryAttempt = z
  .object({
    id: z.string(),
    eventId: z.string().meta({ description: "The `webhook-id`, shared by all attempts at one event." }),
    type: z.string(),
    at: Time,
    durationMs: z.number().int(),
    ok: z.boolean(),
    status: z.number().int().nullable().meta({ description: "The HTTP status, if there was a reply." }),
    error: z.string().nullable(),
    retryAt: Time.nullable().meta({ description: "When the event is next tried, if it still waits." }),
    redeliverable: z.boolean().meta({ description: "Whether the event is still kept." }),
  })
  .meta({ id: "DeliveryAttempt" });
export type DeliveryAttempt = z.infer<typeof DeliveryAttempt>;
