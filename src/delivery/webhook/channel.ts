import { DAY, HOUR } from "../../rules/time.ts";
import type { Channel } from "../channel.ts";
import { postTo } from "../post.ts";
import { eventOf } from "./events.ts";
import { type SigningKeys, signedHeaders } from "./signing.ts";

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
    const body = JSON.stringify(event);
    const signed = await signedHeaders(env, destination.id, destination.config as SigningKeys, {
      id: message.id,
      body,
    });
    return postTo(env, destination.address, {
      headers: { "content-type": "application/json", ...signed },
      body,
    });
  },
};
