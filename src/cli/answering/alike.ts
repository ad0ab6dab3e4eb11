import type { Ask, Decision, Holdpoint } from "../../client/index.ts";
import type { DecisionResult } from "../../contract/decisions.ts";
import { alikeTo, forOthers } from "../../rules/ask/alike.ts";
import { runLabel } from "../../rules/card/headline.ts";
import { UsageError } from "../exit.ts";
import { oneLine } from "../terminal.ts";

/** A mistyped id must not approve a call that nobody has read. One that has closed meanwhile is still alike. */
export async function requireAlike(client: Holdpoint, id: string, others: string[]): Promise<Ask[]> {
  if (others.length === 0) return [];
  const [ask, asks] = await Promise.all([
    client.asks.get(id),
    Promise.all([...new Set(others)].filter((other) => other !== id).map((other) => client.asks.get(other))),
  ]);
  const isAlike = alikeTo({ id, content: ask });
  const unlike = asks.find((other) => !isAlike({ id: other.id, content: other }));
  if (unlike)
    throw new UsageError(`${unlike.id} asks something else, so nothing was sent. See: holdpoint alike ${id}`);
  return asks;
}

export async function sendToOthers(
  client: Holdpoint,
  others: Ask[],
  decision: Decision,
  key: string,
): Promise<DecisionResult[]> {
  if (others.length === 0) return [];
  const items = others.map(({ id }) => ({ askId: id, decision: forOthers(decision) }));
  return client.asks.answerMany(items, { key });
}

export function resultLine({ askId, ask, problem }: DecisionResult): string {
  const known = ask ?? problem?.ask;
  const state = problem ? `not sent: ${problem.detail}` : ask?.outcome ? ask.status : "accepted";
  return oneLine(`${problem ? "✗" : "✓"} ${askId} ${known ? runLabel(known) : ""}: ${state}`);
}
