import { encryptNotification } from "@block65/webcrypto-web-push";
import { findCredential } from "../../auth/credentials.ts";
import type { PushPayload, PushSubscriptionInput } from "../../contract/push.ts";
import { recordsOf } from "../../records/database.ts";
import { fingerprint } from "../../rules/ids.ts";
import { DAY, MINUTE, SECOND } from "../../rules/time.ts";
import type { Channel, Recipient, Result } from "../channel.ts";
import { postTo } from "../post.ts";
import { alertFor, noteBuzz, testAlert } from "./alert.ts";
import { vapidAuthorization } from "./vapid.ts";

/** A device's `config`. */
export interface Device {
  keys: PushSubscriptionInput["keys"];
  label: string | null;
  /** The signed-in browser that subscribed, if one did. */
  browserId?: string;
}

/** A sign-in that has lapsed is no longer listed, so nobody could sign it out to end its notifications. */
async function isSignedOut({ env, destination }: Recipient): Promise<boolean> {
  const { browserId } = destination.config as Device;
  if (!browserId) return false;
  const browser = await findCredential(recordsOf(env), destination.memberId, browserId);
  return !browser || (browser.expiresAt !== null && Date.parse(browser.expiresAt) <= Date.now());
}

async function push({ env, destination, origin }: Recipient, payload: PushPayload): Promise<Result> {
  // The library takes only https, which a receiver allowed by --allow-private-webhooks may lack.
  const endpoint = destination.address.replace(/^http:/, "https:");
  const subscription = { endpoint, expirationTime: null, keys: (destination.config as Device).keys };
  const plain = new TextEncoder().encode(JSON.stringify(payload));
  const result = await postTo(env, destination.address, {
    headers: {
      authorization: await vapidAuthorization(env, origin, subscription),
      "content-encoding": "aes128gcm",
      "content-type": "application/octet-stream",
      ttl: String(DAY / SECOND),
      urgency: payload.silent ? "normal" : "high",
      // A phone that was offline gets only the newest push of each topic.
      topic: fingerprint(payload.tag),
    },
    body: await encryptNotification(subscription, plain, { pad: false }),
  });
  if (result.kind !== "failed") return result;
  if (result.status === 404) return { ...result, kind: "gone" };
  return result.status === 400 || result.status === 413 ? { ...result, kind: "refused" } : result;
}

export const pushChannel: Channel = {
  name: "push",
  lanes: 1,
  retryPolicy: { longestDelay: 15 * MINUTE, giveUpAfter: DAY },
  keepsCopies: false,
  whenGone: "delete",
  pace: () => ({ burst: 30, interval: SECOND }),

  async deliver(recipient, message) {
    if (await isSignedOut(recipient)) return { kind: "gone", error: "The browser is no longer signed in." };
    if (message.type === "test") return push(recipient, await testAlert(recipient));
    if (!("ask" in message)) return { kind: "skipped" };
    const payload = await alertFor(recipient, message);
    if (!payload) return { kind: "skipped" };
    const result = await push(recipient, payload);
    if (result.kind === "sent" && !payload.silent) noteBuzz(recipient, message.ask.id);
    return result;
  },
};
