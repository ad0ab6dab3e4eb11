import { limits } from "../../contract/limits.ts";
import type { Conversation, Workplace } from "../../contract/workplace.ts";
import { maskedTail } from "../credentials/mask.ts";

function masked<Texts extends Record<string, string | undefined>>(texts: Texts, chars: number): Texts {
  const entries = Object.entries(texts).map(([name, text]) => [name, text && maskedTail(text, chars)]);
  return { ...texts, ...Object.fromEntries(entries) };
}

/** A repository's address may hold a token. */
export const maskWorkplace = (workplace: Workplace): Workplace => masked(workplace, limits.titleChars);

export const maskConversation = (conversation: Conversation): Conversation =>
  masked(conversation, limits.conversationChars);
