import { type Ask, type AskResult, type Holdpoint, hasCode } from "../../client/index.ts";
import { deliver } from "../../client/result.ts";
import { untilSettled } from "../../client/waiting.ts";
import { EXIT, exitCodeOf } from "../exit.ts";
import type { JsonFlag } from "../flags.ts";
import { messageOf, print, printJson, progress } from "../terminal.ts";

export interface WaitFlags extends JsonFlag {
  timeout?: number;
  claim?: string;
}

/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A person's answer to one question comes first and bare, for `$(holdpoint ask …)`. The rest is a summary. */
function plainText(result: AskResult): string {
  if (result.kind !== "question" || result.status !== "answered") return result.summary;
  const [given, another] = Object.values(result.answers);
  if (another || !result.answer || !result.by || result.by.type === "agent") return result.summary;
  const remark = given?.labels?.length && given.text ? [`Remark: ${given.text}`] : [];
  return [result.answer, ...remark, ...(result.comment ? [`Comment: ${result.comment}`] : [])].join("\n");
}

/** Waits, prints the outcome, sends its receipt, and gives the exit code. */
export async function awaitOutcome(
  client: Holdpoint,
  first: Ask,
  flags: WaitFlags,
  asAgent = true,
): Promise<number> {
  const timeoutMs = flags.timeout && Math.min(LONGEST_TIMER_MS, Math.ceil(flags.timeout * 1000));
  const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined;
  let ask = first;
  try {
    ask = await untilSettled(client.asks, ask, { signal });
  } catch (error) {
    if (!signal?.aborted) throw error;
    progress(`Nobody has answered yet. To go on waiting: holdpoint wait ${ask.id}`);
    if (flags.json) await printJson(ask);
    return EXIT.waiting;
  }
  const result = client.asks.resultOf(ask, flags.claim);
  let printed = false;
  const show = async () => {
    await (flags.json ? printJson(ask) : print(plainText(result)));
    printed = true;
  };
  try {
    // Exit code 0 lets a script run the call, so an approval is claimed before it is printed.
    await (asAgent ? deliver(result, show) : show());
  } catch (error) {
    if (hasCode(error, "approval_revoked")) {
      await (flags.json ? printJson(await client.asks.get(ask.id)) : print(error.message));
      return EXIT.undecided;
    }
    if (!printed) throw error;
    // Another agent may read a task's answers, but only the one that asked confirms them.
    if (!hasCode(error, "forbidden", "not_found"))
      progress(`holdpoint: The receipt was not sent. ${messageOf(error)}`);
  }
  return ask.revokedAt ? EXIT.undecided : exitCodeOf(ask.status);
}
