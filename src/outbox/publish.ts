import { guestTopic, ringInbox } from "../delivery/inbox.ts";
import type { Env } from "../env.ts";
import { recordsOf } from "../records/database.ts";
import { type Changes, project } from "../records/projection.ts";
import { disabledDestinationIds } from "../records/subscriptions.ts";
import { audiencesOf, type Notice } from "../rules/notice.ts";
import { wants } from "../rules/subscription.ts";
import type { OutboxMessage } from "./messages.ts";

/** A notice, with the sender's event that it is made from, and about how long it will be. */
export interface Announcement {
  notice: Notice;
  seq: number;
  weight: number;
}

export interface Published {
  /** One for each courier that wants any of the notices, so that none waits for another. */
  messages: OutboxMessage<"courier">[];
  agentRevoked: boolean;
}

/** Writes a sender's changes to the records, and finds out who should be told of them. */
export async function publish(
  env: Env,
  changes: Changes,
  announcements: Announcement[],
  inboxTopics: string[] = [],
): Promise<Published> {
  const { subscriptions, agentRevoked } = await project(env, changes, announcements.length > 0);
  const guestTopics = (changes.asks ?? []).flatMap(({ agent, content: { guest } }) =>
    guest === undefined ? [] : guestTopic(agent.id, guest),
  );
  await ringInbox(env, [...inboxTopics, ...guestTopics]);
  const topics = announcements.map((each) => ({
    ...each,
    type: each.notice.type,
    audiences: audiencesOf(each.notice),
  }));
  const erasures = topics.filter(({ type }) => type === "ask.erased");
  // A disabled destination is told nothing new, but its courier may still hold copies to erase.
  const disabled = erasures.length > 0 ? await disabledDestinationIds(recordsOf(env)) : [];
  const messages = [
    ...subscriptions.map((each) => ({ id: each.id, wanted: topics.filter((topic) => wants(each, topic)) })),
    ...disabled.map((id) => ({ id, wanted: erasures })),
  ].flatMap(({ id, wanted }): OutboxMessage<"courier">[] => {
    const weight = wanted.reduce((sum, topic) => sum + topic.weight, 0);
    return wanted.length > 0
      ? [{ to: "courier", id, body: { events: wanted.map(({ seq }) => seq) }, weight }]
      : [];
  });
  return { messages, agentRevoked };
}
