// A client's prompt can end without its hook: a person answers in the terminal, or Esc kills the hook. So each
// card is on record in the conversation's state, and a later event closes the ones that it shows to be over.
import { hasCode } from "../../client/errors.ts";
import { limits } from "../../contract/limits.ts";
import type { HookEvent } from "./clients/client.ts";
import { briefly, type Conversation } from "./conversation.ts";
import type { Prompt } from "./state.ts";

/** The client changes these tools' input between the prompt and the result, and prompts for one at a time. */
const KNOWN_BY_NAME = new Set(["AskUserQuestion", "ExitPlanMode"]);

/** A permission request has no call id, so a call is known by its tool and its input. */
export function callOf(
  { tool_name: name = "", tool_input: given }: HookEvent,
  input: unknown = given,
): string {
  const fields = KNOWN_BY_NAME.has(name) ? [] : Object.entries(input ?? {});
  // Codex adds a description to the request alone.
  const compared = fields.filter(([key]) => key !== "description").sort(([a], [b]) => (a < b ? -1 : 1));
  // Most runs of the hook hash nothing, and so need not load the module.
  return process
    .getBuiltinModule("node:crypto")
    .createHash("sha256")
    .update(JSON.stringify([name, compared]))
    .digest("hex");
}

export const newPromptKey = () => `prompt-${Date.now()}-${process.pid}` as const;

type Entry = [key: `prompt-${string}`, prompt: Prompt];

async function close({ holdpoint, state }: Conversation, [key, { kind, askId }]: Entry, comment: string) {
  if (askId && kind !== "allowed") {
    const reached = await holdpoint.asks.cancel(askId, { comment, ...briefly() }).then(
      () => true,
      (error) => hasCode(error, "already_settled") || hasCode(error, "not_found"),
    );
    // The record stays, so that a later event tries again.
    if (!reached) return;
  }
  // A hook that has yet to store its card's id sees the record go, and withdraws the card itself.
  state.delete(key);
}

/** Withdraws the cards of the prompts that `isOver` picks, and says how many there were. */
export async function closePrompts(
  of: Conversation,
  comment: string,
  isOver: (prompt: Prompt) => boolean,
): Promise<number> {
  const over = of.state.prompts().filter(([, prompt]) => isOver(prompt));
  await Promise.all(over.map((entry) => close(of, entry, comment)));
  return over.length;
}

/** One try: the call is over, and the client is waiting for this hook. */
async function reportResult(
  { client, event, holdpoint }: Conversation,
  { askId, claim }: Prompt,
): Promise<void> {
  const result = askId && claim && client.resultOf(event);
  if (!result) return;
  // An error is masked here, so that no credential leaves the machine.
  const summary =
    result.summary &&
    (await import("../../rules/credentials/mask.ts")).maskedHead(result.summary, limits.resultChars);
  await holdpoint.asks.report(askId, { claim, ok: result.ok, summary }, briefly()).catch(() => null);
}

/** A call has run. Unless a card allowed it, the person said yes in the terminal. */
export async function closePromptOfCall(of: Conversation): Promise<void> {
  const prompts = of.state.prompts();
  if (prompts.length === 0) return;
  const call = callOf(of.event);
  const same = prompts.filter(([, prompt]) => prompt.call === call && prompt.subagent === of.event.agent_id);
  const answered = same.find(([, { kind }]) => kind === "allowed") ?? same[0];
  const comment = "Answered in the terminal.";
  if (answered) await Promise.all([close(of, answered, comment), reportResult(of, answered[1])]);
  await closePrompts(of, comment, ({ kind }) => kind === "terminal");
}
