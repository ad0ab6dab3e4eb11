import { createHash } from "node:crypto";

const ALPHABET = "abcdefghijklmnopqrstuvwxyz234567";
const SESSION_CHARS = 24;
const ASK_CHARS = 16;

/** Five bits of each byte, as a character that is safe in a URL, a file name and a double click. */
function spell(bytes: Uint8Array, length: number): string {
  let text = "";
  for (let index = 0; index < length; index++) text += ALPHABET[(bytes[index] ?? 0) & 31];
  return text;
}

export function randomChars(length: number): string {
  return spell(crypto.getRandomValues(new Uint8Array(length)), length);
}

/** Up to 32 characters that stand for the text. */
export function fingerprint(text: string, length = 32): string {
  return spell(createHash("sha256").update(text).digest(), length);
}

export function newId(prefix: string): string {
  return `${prefix}_${randomChars(16)}`;
}

export function sessionIdOf(agentId: string, name: string): string {
  return `ses_${fingerprint(`${agentId}\n${name}`, SESSION_CHARS)}`;
}

/** The key is part of the id, so a replay finds its ask with no table of keys. */
export function askIdOf(sessionId: string, key: string): string {
  return `ask_${sessionId.slice(4)}${fingerprint(key, ASK_CHARS)}`;
}

const SESSION_ID = new RegExp(`^ses_[a-z2-7]{${SESSION_CHARS}}$`);
const ASK_ID = new RegExp(`^ask_[a-z2-7]{${SESSION_CHARS + ASK_CHARS}}$`);

export const isSessionId = (id: string): boolean => SESSION_ID.test(id);
export const isAskId = (id: string): boolean => ASK_ID.test(id);

export function sessionIdOfAsk(askId: string): string {
  return `ses_${askId.slice(4, 4 + SESSION_CHARS)}`;
}
