import { type Ask, type AskResult, type Holdpoint, hasCode } from "../../client/index.ts";
import { EXIT, exitCodeOf } from "../exit.ts";
import type { JsonFlag } from "../flags.ts";
import { messageOf, print, printJson, progress } from "../terminal.ts";

export interface WaitFlags extends JsonFlag {
  timeout?: number;
}

/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A person's answer to one question comes first and bare, for `$(holdpoint ask …)`. The rest is a summary. */
function plainText(result: AskResult): string {
  if (result.kind !== "question" || result.status !== "answered") return result.summary;
  const [given, another] = Object.values(result.answers);
  if (another || !result.answer || result.by?.type !== "member") return result.summary;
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
    if (ask.status === "pending") ask = await client.asks.settled(ask.id, { signal });
  } catch (error) {
    if (!signal?.aborted) throw error;
    progress(`Nobody has answered yet. To go on waiting: holdpoint wait ${ask.id}`);
    if (flags.json) await printJson(ask);
    return EXIT.waiting;
  }
  const result = client.asks.resultOf(ask);
  const approved = result.status === "approved";
  // Exit code 0 lets a script run the call, so the approval is claimed first.
  if (approved && asAgent) await result.confirm();
  await (flags.json ? printJson(ask) : print(plainText(result)));
  if (!approved && asAgent) {
    await result.confirm().catch((error) => {
      // Another agent may read a task's answers, but only the one that asked confirms them.
      if (!hasCode(error, "forbidden", "not_found"))
        progress(`holdpoint: The receipt was not sent. ${messageOf(error)}`);
    });
  }
  return exitCodeOf(ask.status);
}
