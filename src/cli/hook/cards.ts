import { hasCode, nullOn } from "../../client/errors.ts";
import type { Ask, AskInput } from "../../client/index.ts";
import { limits } from "../../contract/limits.ts";
import { oneLine, progress } from "../terminal.ts";
import type { Conversation } from "./conversation.ts";
import { POLL_MS } from "./deadline.ts";
import { newPromptKey } from "./prompts.ts";
import type { Prompt } from "./state.ts";
import { lastIn } from "./transcript.ts";

/** The last prompt and the last message. They are masked here, so that no credential leaves the machine. */
async function excerpt({ client, event, state }: Conversation) {
  const { maskedTail } = await import("../../rules/credentials/mask.ts");
  const shown = (text: string | undefined) =>
    maskedTail(text ?? "", limits.conversationChars).trim() || undefined;
  return {
    lastPrompt: shown(state.get("lastPrompt")),
    lastMessage: shown(event.last_assistant_message ?? lastIn(event.transcript_path, client.messageIn)),
  };
}

async function create(of: Conversation, input: AskInput): Promise<Ask> {
  const { title: sessionTitle, workplace } = of.describe();
  const card = { ...input, sessionTitle, workplace, conversation: await excerpt(of), bindToSession: true };
  // Each create has a fresh key, so two identical calls are two decisions.
  const send = () =>
    of.holdpoint.asks.create({ ...card, session: of.session }, { signal: of.deadline.requests });
  const created = await send().catch(nullOn("session_ended"));
  if (created) return created;
  const ended = of.session;
  await of.report("working");
  if (of.session === ended) of.renew();
  return send();
}

/** Gives the settled ask, whether it was withdrawn or someone decided at the last moment. */
async function withdraw({ holdpoint, deadline }: Conversation, { id }: Ask): Promise<Ask | undefined> {
  return holdpoint.asks
    .cancel(id, { signal: deadline.requests })
    .catch((error) => (hasCode(error, "already_settled") ? error.problem?.ask : undefined));
}

/**
 * Raises a card for a prompt, and gives the settled ask. It is withdrawn if the prompt ends some other way, or
 * once `until` resolves. If the hook itself must stop, this withdraws the ask and throws.
 */
export async function ask(
  of: Conversation,
  input: AskInput,
  prompt: Prompt,
  until?: (signal: AbortSignal) => Promise<void>,
): Promise<Ask> {
  const { deadline, holdpoint, state } = of;
  deadline.waiting.throwIfAborted();
  const key = newPromptKey();
  state.set(key, prompt);
  const over = new AbortController();
  const watch = setInterval(() => state.get(key) || over.abort(), POLL_MS).unref();
  try {
    const expiresIn = Math.min(Math.ceil(deadline.seconds), limits.deadlineSeconds);
    const created = await create(of, { ...input, expiresIn } as AskInput);
    if (created.status !== "pending") return created;
    if (state.get(key)) state.set(key, { ...prompt, askId: created.id });
    progress(`holdpoint: Waiting for a person: ${created.url}`);
    const signal = AbortSignal.any([deadline.waiting, over.signal]);
    until?.(signal).then(
      () => over.abort(),
      () => {},
    );
    return await holdpoint.asks.settled(created.id, { signal }).catch(async (error) => {
      const settled = await withdraw(of, created);
      const decided = settled?.outcome?.reason !== "withdrawn";
      // An interrupted client has stopped listening, so even a decision cannot reach it.
      if (settled && deadline.cause !== "interrupted" && (decided || over.signal.aborted)) return settled;
      throw error;
    });
  } finally {
    clearInterval(watch);
    over.abort();
    state.delete(key);
  }
}

/** For a prompt that no hook can carry: marks the run, and leaves a note until the conversation moves on. */
export async function tellTerminalWaits(of: Conversation, detail: string): Promise<void> {
  const { maskCredentials } = await import("../../rules/credentials/mask.ts");
  const text = oneLine(maskCredentials(detail), limits.titleChars / 2);
  await of.report("needs_you", { detail: text });
  if (of.state.prompts().some(([, { kind }]) => kind === "terminal")) return;
  const key = newPromptKey();
  of.state.set(key, { kind: "terminal" });
  const note = await create(of, { kind: "note", text, noteScope: "session" });
  if (of.state.get(key)) of.state.set(key, { kind: "terminal", askId: note.id });
  else await withdraw(of, note);
}
