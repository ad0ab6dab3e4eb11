import { PersonalChannel } from "../../contract/notifications.ts";
import { recordsOf } from "../../records/database.ts";
import { preferencesOf } from "../../records/preferences.ts";
import type { AskNotice } from "../../rules/notice.ts";
import { alertAt } from "../../rules/preferences.ts";
import type { Channel, Message, Recipient } from "../channel.ts";
import { mayDeliver } from "./messages.ts";
import type { Queue } from "./queue.ts";

/** Go now, with these others; or wait until then, which with null is for good. */
export type Schedule = { others: AskNotice[] } | { until: number | null };

/** Applies a person's preferences. They are read each time that a notice is about to leave, retries included. */
export async function scheduleOf(
  { name, burst, refresh }: Channel,
  recipient: Recipient,
  message: Message,
  queue: Queue,
): Promise<Schedule> {
  const channel = PersonalChannel.options.find((personal) => personal === name);
  if (!channel || !("ask" in message)) return { others: [] };
  const preferences = await preferencesOf(recordsOf(recipient.env), recipient.destination.memberId);
  const now = Date.now();
  const dueAt = (notice: AskNotice, gatherFor = 0) => {
    const escalated = notice.type === "ask.rerouted" && notice.escalated;
    const since = (escalated ? notice.ask.createdAt : notice.at) + gatherFor;
    return alertAt(preferences, { channel, since, escalated }, now);
  };

  const allowedAt = dueAt(message, burst?.gatherFor);
  // An escalation may be past its delay as it arrives, and still waits for the rest of its burst.
  const until = allowedAt && burst ? Math.max(allowedAt, message.at + burst.gatherFor) : allowedAt;
  if (until === null || until > now) {
    refresh?.(recipient, message.ask.id);
    return { until };
  }
  const waiting = burst ? queue.waitingBesides(message.id, burst.most - 1) : [];
  return {
    others: waiting.flatMap((other) =>
      "ask" in other && mayDeliver(recipient, other) && dueAt(other) === now ? other : [],
    ),
  };
}
