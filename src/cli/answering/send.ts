import type { Command } from "commander";
import { type Ask, type Decision, type Holdpoint, HoldpointError } from "../../client/index.ts";
import { randomKey } from "../../client/options.ts";
import { limits } from "../../contract/limits.ts";
import { voteCounted } from "../../rules/card/routing.ts";
import { EXIT } from "../exit.ts";
import { askId, type JsonFlag, wholeNumberUpTo } from "../flags.ts";
import { oneLine, print, printJson, progress } from "../terminal.ts";
import { requireAlike, resultLine, sendToOthers } from "./alike.ts";

export interface SendFlags extends JsonFlag {
  key?: string;
  comment?: string;
  undoSeconds?: number;
  also?: string[];
}

export function withSendOptions(command: Command): Command {
  const ids = (text: string, earlier: string[] = []) => [
    ...earlier,
    ...text
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(askId),
  ];
  return command
    .option(
      "--undo-seconds <n>",
      "let it take effect only after this long, so that you can `undo` it",
      wholeNumberUpTo(limits.undoSeconds),
    )
    .option("--also <ids>", "send the same to these asks, which `alike` lists", ids);
}

export const ASKED_BACK = "Nothing is decided. The agent is told to explain, and to ask again.";

/** Why an ask is still open after a decision was taken. */
export const whyPending = (ask: Ask): string =>
  ask.held ? "Your answer is held for an admin's review." : voteCounted(ask);

function stateOf(ask: Ask): string {
  const { id, outcome, undoable } = ask;
  if (undoable) return `It takes effect at ${undoable.until}. Until then: holdpoint undo ${id}`;
  return outcome?.summary ?? whyPending(ask);
}

/** The key is printed first, so that a lost reply can be retried exactly. */
export async function sendDecision(
  client: Holdpoint,
  id: string,
  decision: Decision,
  flags: SendFlags,
): Promise<void> {
  const {
    key = randomKey(),
    comment = decision.comment,
    undoSeconds = decision.undoSeconds,
    also = [],
  } = flags;
  const others = await requireAlike(client, id, also);
  const sent = { ...decision, comment, undoSeconds };
  progress(`Idempotency key: ${key}`);
  const ask = await client.asks.answer(id, sent, { key }).catch((error: unknown) => {
    if (error instanceof HoldpointError && (error.status ?? 500) >= 500) {
      progress(`It may have been recorded. Send the same again with --key ${key} to find out.`);
    }
    const winner = error instanceof HoldpointError ? error.problem?.ask?.outcome : null;
    if (winner && error instanceof Error) error.message += `\n\n${winner.summary}`;
    throw error;
  });
  const results = await sendToOthers(client, others, sent, key);
  const own = { askId: id, status: ask.outcome ? 200 : 202, ask };
  if (flags.json) await printJson(also.length > 0 ? { items: [own, ...results] } : ask);
  else await print([stateOf(ask), ...results.map(resultLine)].join("\n"));
  if (results.some(({ problem }) => problem)) process.exitCode = EXIT.error;
  const { remembered, grounds = "" } = ask.outcome ?? {};
  if (remembered)
    progress(`No longer asked: ${oneLine(grounds)}\nTo undo: holdpoint standing revoke ${remembered}`);
}
