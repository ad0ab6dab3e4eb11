import type { Wire } from "../chat/service.ts";
import type { Failure } from "../delivery/channel.ts";
import type { Destination } from "../records/destinations.ts";
import type { SlackApi, SlackFailure } from "./api.ts";
import { type Message, messageOf } from "./card/blocks.ts";
import { LIMITS, openMessages, settledMessage } from "./card/messages.ts";

/** A destination's `config`. */
export interface Place {
  /** A user, for direct messages, or a channel. */
  id: string;
  name: string;
  /** Whose cards a channel gets. */
  groupId?: string;
}

export const placeOf = ({ config }: Destination): Place => config as Place;

const ABOUT_THE_MESSAGE =
  /^(invalid_(blocks|arguments)|msg_(blocks_)?too_long|message_not_found|cant_update_message|edit_window_closed)/;

function failureOf({ code, error, retryAfter }: SlackFailure): Failure {
  if (code !== null && ABOUT_THE_MESSAGE.test(code)) return { kind: "refused", error };
  return { kind: "failed", error, pauseFor: retryAfter, holdsAll: true };
}

export function wireOf(destination: Destination, api: SlackApi): Wire<Message> {
  const place = placeOf(destination).id;
  return {
    place,
    limits: LIMITS,
    openMessages,
    settledMessage,
    textMessage: messageOf,
    async send(message) {
      const reply = await api("chat.postMessage", { channel: place, ...message });
      // A message to a user lands in a conversation with an id of its own, which an edit must name.
      return reply.ok ? { messageId: `${reply.result.channel} ${reply.result.ts}` } : failureOf(reply);
    },
    async edit(messageId, message) {
      const [channel, ts] = String(messageId).split(" ");
      const reply = await api("chat.update", { channel, ts, ...message });
      return reply.ok ? { kind: "sent" } : failureOf(reply);
    },
  };
}
