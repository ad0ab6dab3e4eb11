import { z } from "zod";
import { healthFields } from "./delivery.ts";
import { DisplayName, Time } from "./values.ts";

/** What the service worker receives, as JSON of under 3 KB. */
export interface PushPayload {
  title: string;
  body: string;
  /** What a tap opens. */
  url: string;
  /** A notification replaces the one with the same tag. */
  tag: string;
  /** No sound and no vibration. Never true together with `renotify`. */
  silent: boolean;
  renotify: boolean;
  /** How many asks are open for this member, for the app's icon. */
  open: number;
}

export const PushKey = z.object({
  publicKey: z.string().meta({ description: "The `applicationServerKey`, in base64url." }),
});
export type PushKey = z.infer<typeof PushKey>;

const base64Of = (bytes: number) =>
  z
    .string()
    .regex(
      new RegExp(`^[\\w+/-]{${Math.ceil((bytes * 4) / 3)}}={0,2}$`),
      `Must be ${bytes} bytes in base64url, as the browser gave it.`,
    );

/** A browser's `PushSubscription.toJSON()`, and a name for the device. */
export const PushSubscriptionInput = z.object({
  endpoint: z.string(),
  keys: z.object({ p256dh: base64Of(65), auth: base64Of(16) }),
  label: DisplayName.optional(),
});
export type PushSubscriptionInput = z.infer<typeof PushSubscriptionInput>;

export const PushDevice = z
  .object({
    id: z.string(),
    memberId: z.string(),
    endpoint: z.string().meta({ description: "By this a browser can tell which subscription is its own." }),
    label: z.string().nullable(),
    ...healthFields,
    createdAt: Time,
  })
  .meta({ id: "PushDevice" });
export type PushDevice = z.infer<typeof PushDevice>;
