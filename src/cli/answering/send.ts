import { type Ask, type Decision, type Holdpoint, HoldpointError } from "../../client/index.ts";
import { randomKey } from "../../client/options.ts";
import { voteCounted } from "../../rules/card/routing.ts";
import type { JsonFlag } from "../flags.ts";
import { oneLine, print, printJson, progress } from "../terminal.ts";

export interface SendFlags extends JsonFlag {
  key?: string;
  comment?: string;
}

/** Why an ask is still open after a decision was taken. */
export const whyPending = (ask: Ask): string =>
  ask.held ? "Your answer is held for an admin's review." : voteCounted(ask);

/** The key is printed first, so that a lost reply can be retried exactly. */
export async function sendDecision(
  client: Holdpoint,
  id: string,
  decision: Decision,
  flags: SendFlags,
): Promise<void> {
  const { key = randomKey(), comment = decision.comment } = flags;
  progress(`Idempotency key: ${key}`);
  const ask = await client.asks.answer(id, { ...decision, comment }, { key }).catch((error: unknown) => {
    if (error instanceof HoldpointError && (error.status ?? 500) >= 500) {
      progress(`It may have been recorded. Send the same again with --key ${key} to find out.`);
    }
    const winner = error instanceof HoldpointError ? error.problem?.ask?.outcome : null;
    if (winner && error instanceof Error) error.message += `\n\n${winner.summary}`;
    throw error;
  });
  await (flags.json ? printJson(ask) : print(ask.outcome?.summary ?? whyPending(ask)));
  const { remembered, grounds = "" } = ask.outcome ?? {};
  if (remembered)
    progress(`No longer asked: ${oneLine(grounds)}\nTo undo: holdpoint standing revoke ${remembered}`);
}
