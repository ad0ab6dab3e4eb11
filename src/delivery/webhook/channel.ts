import { DAY, HOUR } from "../../rules/time.ts";
import type { Channel } from "../channel.ts";
import { postTo } from "../post.ts";
import { unsealHeaders, type WebhookConfig } from "./config.ts";
import { eventOf } from "./events.ts";
import { dispatchOf } from "./github.ts";
import { signedHeaders } from "./signing.ts";

export const webhookChannel: Channel = {
  name: "webhook",
  lanes: 5,
  retryPolicy: { longestDelay: 12 * HOUR, giveUpAfter: 3 * DAY },
  keepsCopies: true,
  whenGone: "disable",
  pace: () => ({ burst: 100, interval: 20 }),

  async deliver(recipient, message) {
    const event = eventOf(recipient, message);
    if (!event) return { kind: "skipped" };
    const { env, destination } = recipient;
    const config = destination.config as WebhookConfig;
    const body = JSON.stringify(config.format === "github" ? dispatchOf(message.id, event) : event);
    const own = await unsealHeaders(env, destination.id, config);
    const signed = await signedHeaders(env, destination.id, config, { id: message.id, body });
    return postTo(env, destination.address, {
      headers: { ...own, "content-type": "application/json", ...signed },
      body,
    });
  },
};
