import type { Ask, AskQuery } from "../contract/ask.ts";
import type { Page } from "../contract/values.ts";
import { pageOfAsks } from "../records/asks.ts";
import { recordsOf } from "../records/database.ts";
import { mapPage } from "../records/paging.ts";
import { viewAsk } from "../rules/ask/view.ts";
import { parsePrinted } from "../rules/large-calls.ts";
import { homeOfAsk, parkOnSession, sessionOfAsk } from "../stubs.ts";
import { type Context, callerOf } from "./context.ts";
import { longPoll } from "./waiting.ts";

/** The ask, as soon as it is settled or after `wait` seconds. */
export function readAsk(context: Context, id: string, wait = 0): Promise<Ask> {
  return longPoll<Ask>(context, wait, {
    park: () => parkOnSession(context.env, homeOfAsk(id), { askId: id, caller: callerOf(context) }),
    read: (current) => sessionOfAsk(current.env, id).read(id, callerOf(current)),
    done: (ask) => ask.status !== "pending",
    fromMessage: (text) => parsePrinted(text) as Ask,
  });
}

/** A function is called only for an ask that is pending. */
export type WaitSeconds = number | ((pending: Ask) => Promise<number>);

/** An ask that the caller already holds, once it is settled or the time is up. */
export async function awaitOutcome(context: Context, ask: Ask, wait: WaitSeconds): Promise<Ask> {
  if (ask.status !== "pending") return ask;
  const seconds = typeof wait === "number" ? wait : await wait(ask);
  return seconds > 0 ? readAsk(context, ask.id, seconds) : ask;
}

export async function listAsks(context: Context, query: AskQuery): Promise<Page<Ask>> {
  const page = await pageOfAsks(recordsOf(context.env), context.actor, query);
  return mapPage(page, (ask) => viewAsk(ask, context));
}
