import { ringInbox } from "../delivery/inbox.ts";
import type { Env } from "../env.ts";
import { restingListeners } from "../records/audience.ts";
import { recordsOf } from "../records/database.ts";
import { type Changes, project } from "../records/projection.ts";
import { type Headline, wants } from "../rules/audience.ts";
import { addressOf } from "./destinations.ts";
import type { Letter } from "./outbox.ts";

/** Tells a courier which of the sender's events to fetch as notices. */
export interface ForCourier {
  events: number[];
}

export interface Published {
  /** One for each courier that wants any of the news, so that none waits for another. */
  letters: Letter<ForCourier>[];
  agentRevoked: boolean;
}

/** Writes a sender's changes to the records, and finds out who should hear of them. */
export async function publish(
  env: Env,
  changes: Changes,
  news: (Headline & { seq: number; weight: number })[],
  topics: string[] = [],
): Promise<Published> {
  const { audience, agentRevoked } = await project(env, changes, news.length > 0);
  await ringInbox(env, topics);
  const erasing = news.some(({ type }) => type === "ask.erased");
  const resting = erasing ? await restingListeners(recordsOf(env)) : [];
  const letters = [...audience, ...resting].flatMap((listener) => {
    const wanted = news.filter((headline) => wants(listener, headline));
    if (wanted.length === 0) return [];
    const weight = wanted.reduce((sum, headline) => sum + headline.weight, 0);
    return {
      destination: addressOf("courier", listener.id),
      message: { events: wanted.map(({ seq }) => seq) },
      weight,
    };
  });
  return { letters, agentRevoked };
}
